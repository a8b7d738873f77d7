"""Write cards as JSON and as pictures."""

import base64
import json

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from forbocai_py.cards import read_card


@pytest.fixture
def write(tmp_path):
    """Write a V3 card of a ferrywoman, with `fields` in place of her own."""

    def written(**fields):
        data = {"name": "Odile", "description": "{{char}} works the ferry."} | fields
        path = tmp_path / "card.json"
        path.write_text(json.dumps({"spec": "chara_card_v3", "spec_version": "3.0", "data": data}))
        return path

    return written


@pytest.fixture
def read(write):
    return lambda **fields: read_card(write(**fields))


@pytest.fixture
def picture(tmp_path):
    """Write a PNG with a text chunk for each keyword. A dictionary is encoded as a card is."""

    def written(*, compressed=False, **chunks):
        info = PngInfo()
        for keyword, value in chunks.items():
            encoded = base64.b64encode(json.dumps(value, ensure_ascii=False).encode()).decode()
            info.add_text(keyword, value if isinstance(value, str) else encoded, zip=compressed)
        path = tmp_path / "card.png"
        Image.new("RGB", (4, 4)).save(path, pnginfo=info)
        return path

    return written
