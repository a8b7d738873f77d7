"""The fields of the preset feelings. The addon has the same ones as resources."""

from typing import Any

_ATTACKED = 'event.eventType == "PLAYER_ATTACKED_NPC"'
_HEARD_OF = 'event.eventType == "GOSSIP" and event.about.eventType in'

PRESET: list[dict[str, Any]] = [
    {
        "name": "Insulted",
        "examples": [
            *("You are an idiot", "Shut up, you old fool", "I hate you"),
            *("You are ugly and you stink", "You useless, lying coward"),
        ],
        "effects": ["relationships[speaker] -= 10"],
    },
    {
        "name": "Threatened",
        "examples": [
            *("I will kill you", "Do it or you will be sorry", "You had better watch your back"),
            *("I am going to hurt you", "I'll burn this place down"),
        ],
        "effects": ["relationships[speaker] -= 10", "fear += 20", "confidence -= 10"],
    },
    {
        "name": "Praised",
        "when": "relationship < 40",
        "examples": [
            *("You are wonderful", "You do fine work", "You are a true friend"),
            *("Thank you so much for your help", "I admire you"),
        ],
        "effects": ["relationships[speaker] += 5", "confidence += 5"],
    },
    {
        "name": "Apologised to",
        "when": "relationship < 0",
        "examples": [
            *("I am sorry", "Please forgive me", "I apologise for what I did"),
            *("I was wrong to do that", "Let me make it up to you"),
        ],
        "effects": ["relationships[speaker] += min(10, -relationship)", "fear -= 10"],
    },
    {"name": "Abused", "when": "deflected", "effects": ["relationships[speaker] -= 15"]},
    {
        "name": "Attacked",
        "when": _ATTACKED,
        "effects": ["relationships[event.attackerId or speaker] -= 30", "fear += 25"],
    },
    {
        "name": "Cheated",
        "when": 'event.eventType == "CHEATED"',
        "effects": ["relationships[speaker] -= 40"],
    },
    {
        "name": "Helped",
        "when": 'event.eventType in ["GIFT", "HELPED"]',
        "effects": ["relationships[speaker] += 20", "fear -= 10"],
    },
    {
        "name": "Heard ill",
        "when": f'{_HEARD_OF} ["CHEATED", "PLAYER_ATTACKED_NPC"]',
        "effects": ["relationships[speaker] -= 20"],
    },
    {
        "name": "Mood sours",
        "when": 'change < 0 and mood != "hostile"',
        "effects": [
            'mood = "hostile" if relationship <= -60'
            ' else "suspicious" if relationship <= -20 or mood == "suspicious"'
            ' else "neutral" if relationship < 30 or mood == "neutral"'
            ' else "friendly" if relationship < 80'
            " else mood"
        ],
    },
    {
        "name": "Mood lifts",
        "when": 'change > 0 and mood != "loyal"',
        "effects": [
            'mood = "loyal" if relationship >= 80'
            ' else "friendly" if relationship >= 30 or mood == "friendly"'
            ' else "neutral" if relationship > -20 or mood == "neutral"'
            ' else "suspicious" if relationship > -60'
            " else mood"
        ],
    },
]
