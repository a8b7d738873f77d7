"""Which files give a card, and what is said of those that do not."""

import json

import pytest
from PIL import Image

from forbocai_py import ForbocError
from forbocai_py.cards import read_card

V1 = {"name": "Zoë", "description": "A ferrywoman.", "first_mes": "Hop in!", "scenario": None}
V2 = {"spec": "chara_card_v2", "spec_version": "2.0", "name": "Stale", "data": V1}
V3 = {"spec": "chara_card_v3", "spec_version": "3.0", "data": V1 | {"future": [1]}}


def refusal(path):
    with pytest.raises(ForbocError) as raised:
        read_card(path)
    assert raised.value.code == "invalid_card"
    assert raised.value.cause.startswith(path.name)
    return raised.value.cause


@pytest.mark.parametrize("card", [V1, V2, V3])
def test_each_version_reads_the_same_from_json_and_png(card, tmp_path, picture):
    path = tmp_path / "card.json"
    path.write_text(json.dumps(card, ensure_ascii=False), encoding="utf-8-sig")
    read = read_card(path)
    assert (read.persona.display_name, read.persona.description) == ("Zoë", "A ferrywoman.")
    assert (read.persona.sample_lines, read.notes) == (["Hop in!"], [])
    assert read_card(picture(chara=card)) == read
    assert read_card(picture(Chara=card, compressed=True)) == read


def test_ccv3_wins_over_chara(picture):
    old = V1 | {"name": "Old"}
    assert read_card(picture(chara=old, ccv3=V3)).persona.display_name == "Zoë"
    assert read_card(picture(ccv3=V3, chara=old)).persona.display_name == "Zoë"


def test_a_card_after_the_pixels_is_found(picture):
    path = picture(chara=V1)
    whole = path.read_bytes()
    text, pixels, end = (whole.index(kind) - 4 for kind in (b"tEXt", b"IDAT", b"IEND"))
    path.write_bytes(whole[:text] + whole[pixels:end] + whole[text:pixels] + whole[end:])
    assert read_card(path).persona.display_name == "Zoë"


def test_a_newer_card_is_read_with_a_note(picture):
    assert "newer than V3" in read_card(picture(ccv3=V3 | {"spec_version": "3.1"})).notes[0]


def test_a_picture_without_a_sound_card_says_so(picture, tmp_path):
    assert "no character card" in refusal(picture(Comment="holiday"))
    assert "not base64" in refusal(picture(chara="abcde"))
    assert "holds a damaged card" in refusal(picture(chara="eyJuYW1l"))
    Image.new("RGB", (4, 4)).save(tmp_path / "photo.png", "JPEG")
    assert "JPEG" in refusal(tmp_path / "photo.png")


def test_a_picture_that_is_cut_or_changed_is_damaged(picture):
    path = picture(chara=V1)
    whole = path.read_bytes()
    for length in range(8, len(whole) - 4):
        path.write_bytes(whole[:length])
        assert "damaged PNG" in refusal(path)
    path.write_bytes(whole.replace(b"eyJ", b"eyK", 1))
    assert "damaged PNG" in refusal(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" ", "is empty"),
        (b'{"name": "Zo', "line 1 column 10"),
        (b'{"name": "Zo\xeb"}', "byte 12 is not UTF-8"),
        (b"[]", "not a character card"),
        (b'{"name": "left-pad", "description": "A package"}', "not a character card"),
        (b'{"spec": "lorebook_v3", "data": {"entries": []}}', "is a lorebook"),
        (b'{"spec": "chara_card_v2"}', "'data' object is missing"),
        (b'{"spec": "chara_card_v2", "data": {}}', "nothing in it"),
        (b'{"first_mes": ["Hi"]}', "first_mes: Input should be a valid string"),
        (b'{"scenario": "", "character_book": {"entries": [3]}}', "entries.0: Input should be an"),
    ],
)
def test_what_is_not_a_card_is_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "card.json").write_bytes(content)
    assert cause in refusal(tmp_path / "card.json")


def test_the_limits_are_named(write, tmp_path):
    assert read_card(write(extensions=json.loads("[" * 62 + "]" * 62))).persona.description
    assert "64 levels" in refusal(write(extensions=json.loads("[" * 63 + "]" * 63)))
    assert "1,000,000 characters" in refusal(write(scenario="x" * 1_000_000))
    assert "10,000 lorebook" in refusal(write(character_book={"entries": [{}] * 10_001}))
    path = tmp_path / "odd.json"
    path.write_text("[" * 200_000)
    assert "64 levels" in refusal(path)
    with path.open("wb") as file:
        file.truncate((32 << 20) + 1)
    assert "32 MB" in refusal(path)


def test_a_missing_file_is_a_file_error(tmp_path):
    with pytest.raises(ForbocError, match=r"file_error.*nobody\.png"):
        read_card(tmp_path / "nobody.png")
