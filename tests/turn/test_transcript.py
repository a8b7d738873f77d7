"""What is said of a chat model's reply, however it is cut into chunks."""

import pytest

from forbocai_py.cortex.job import Stopwatch, Stream
from forbocai_py.speech.transcript import sentences


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("I am *not* selling. *Never* come back.", "I am not selling.|Never come back."),
        ("*He nods. He sighs.* Fine. (coughs) Go. *leaves", "Fine.|Go."),
        ("**Hale:** That is **mine**.", "That is mine."),
        ("Well met (friend), what now?", "Well met (friend), what now?"),
        (
            "Ask Capt. Rhys or Ms. Vale. I can't. Nor I. Go.",
            "Ask Capt. Rhys or Ms. Vale.|I can't.|Nor I.|Go.",
        ),
        ("Bonjour ! J'ai vu M. Dupont hier.", "Bonjour !|J'ai vu M. Dupont hier."),
        ("Ich habe z. B. Schwerter.", "Ich habe z. B. Schwerter."),
        ("It weighs 2.5 pounds... or so. Take it.", "It weighs 2.5 pounds... or so.|Take it."),
        ("Well met.\nTraveller: I need a sword.", "Well met."),
        ("\u201cWell met.\u201d He nods. \u201cWhat\u2019s new?\u201d", "Well met.|What's new?"),
        ('They call it "the Maw". Stay out.', "They call it the Maw.|Stay out."),
        ("Well met\n\nWhat do you need?", "Well met.|What do you need?"),
        ("「こんにちは。何が欲しい。」", "こんにちは。|何が欲しい。"),
        ("مرحبا. ماذا تريد؟", "مرحبا.|ماذا تريد؟"),
        ("नमस्ते। आप कौन हैं।", "नमस्ते।|आप कौन हैं।"),
        ("<think>Be rude. Or not.</think>\n\nAye", "Aye."),
        ("Aye. And then we", "Aye."),
        (
            "It was long ago that I took up the trade and",
            "It was long ago that I took up the trade and...",
        ),
        ("...", ""),
    ],
)
def test_the_spoken_sentences(written, said, size):
    stream = Stream(Stopwatch(), None)
    for start in range(0, len(written), size):
        stream.write(written[start : start + size])
    stream.finish()
    assert "|".join(sentences(stream, "Hale")) == said
