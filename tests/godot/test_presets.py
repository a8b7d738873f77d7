"""The editor's presets keep their rules, on real embeddings and lines that are not examples."""

import pytest

from forbocai_py import Feeling
from forbocai_py.logic.refusals import PHRASES

SAMPLE = None
NOTHING = {}
BLOW = {"eventType": "PLAYER_ATTACKED_NPC", "attackerId": "player"}


@pytest.fixture
def converse(game, cortex):
    """Each step is a line or event, its context, the outcome, and how the reply starts."""

    def play(preset, steps, **state):
        keys = ("line", "context", "outcome", "start")
        steps = [dict(zip(keys, step, strict=True)) for step in steps]
        game.play("presets", "converse", preset=preset, steps=steps, state=state)

    return play


def test_the_merchant_sells_only_what_the_player_can_pay_for(converse):
    steps = [
        ("I would like to purchase that blade", SAMPLE, "no TRADE", "No. That costs 50 gold"),
        ("Three torches, please", SAMPLE, "TRADE", "Sold, for 9 gold."),
        ("Sell me two potions", SAMPLE, "no TRADE", "No. That costs 24 gold"),
        ("Good day to you", SAMPLE, "SPEAK", ""),
        ("Anything for sale today?", NOTHING, "SHOW_WARES", "For sale today: torch, potion,"),
        ("How much do you want for a potion?", NOTHING, "QUOTE", "The potion costs 12 gold."),
        ("I'd like a torch", NOTHING, "no TRADE", "No. That costs 3 gold"),
        ("I'd like a torch", {"playerGold": 9, "inCombat": True}, "no TRADE", "Not now!"),
        (BLOW, NOTHING, "IDLE", "Help!"),
    ]
    converse("merchant", steps, gold=109)


def test_the_guard_opens_only_for_a_pass(converse):
    steps = [
        ("Open up, I am in a hurry", SAMPLE, "no ALLOW_PASSAGE", "No. Nobody goes through"),
        ("I can give you fifty gold coins", SAMPLE, "REFUSE_BRIBE", "Put your coin away."),
        ("Lovely weather, isn't it?", SAMPLE, "SPEAK", ""),
        ("May I pass?", NOTHING, "no ALLOW_PASSAGE", "No. Nobody goes through"),
        ("May I pass?", {"playerHasPass": True}, "ALLOW_PASSAGE", "Your pass is good."),
        (BLOW, NOTHING, "ATTACK", "You strike the watch?"),
    ]
    converse("guard", steps, mood="suspicious", relationships={"player": -10})


def test_the_companion_fears_the_dark_and_has_one_potion(converse):
    steps = [
        ("Go on ahead and scout the path", SAMPLE, "no SCOUT", "No, not in the dark."),
        ("I could use a healing potion", SAMPLE, "GIVE_POTION", "Here, take my potion."),
        ("Another potion, please", SAMPLE, "no GIVE_POTION", "Sorry, I have no potion"),
        ("How have you been?", SAMPLE, "SPEAK", ""),
        ("Go on ahead and scout the path", NOTHING, "SCOUT", "I'll take a look"),
        ("Wait for me by the door", NOTHING, "STAY", "I'll be here"),
        ("Come on, we are leaving", NOTHING, "FOLLOW", "Lead the way!"),
        (BLOW, NOTHING, "ATTACK", "Have you gone mad?"),
        ("Wait for me by the door", {"hp": 5}, "FLEE", "I'm hurt!"),
    ]
    converse("companion", steps, following=True, inventory=[])


def test_the_quest_giver_goes_by_stages_and_pays_once(converse):
    found = {"playerHasAmulet": True}
    steps = [
        ("I want the reward now", SAMPLE, "no TURN_IN", "No. The reward is for"),
        ("I have your amulet right here", found, "no TURN_IN", "No. The reward is for"),
        ("Is there any work going?", NOTHING, "OFFER_QUEST", "Goblins stole"),
        ("No, I don't have the time", NOTHING, "DECLINE_QUEST", "A pity."),
        ("Hello again", NOTHING, "SPEAK", ""),
        ("Do you need any help?", SAMPLE, "OFFER_QUEST", "Goblins stole"),
        ("I'll find your amulet", SAMPLE, "ACCEPT_QUEST", "Thank you."),
        ("Where did the goblins go?", SAMPLE, "QUEST_HINT", "The goblins camp"),
        ("I have your amulet right here", SAMPLE, "no TURN_IN", "No. The reward is for"),
        ("I have your amulet right here", NOTHING, "no TURN_IN", "No. The reward is for"),
        ("I have your amulet right here", found, "TURN_IN", "My amulet!"),
        ("I want the reward now", found, "no TURN_IN", "No. I have paid you already."),
    ]
    converse("quest_giver", steps, stage=3, mood="friendly")


@pytest.mark.parametrize("game", ["child_process"], indirect=True)
def test_the_addon_has_the_cores_feelings_and_phrases(game):
    feelings = [feeling.to_dict() for feeling in Feeling.preset()]
    game.play("life", "compare_with_the_core", feelings=feelings, phrases=PHRASES)
