import json
import os

import base58
import pytest
import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st
from nacl.signing import VerifyKey

from forbocai_py import Agent, ForbocError, SoulPolicy, inspect_soul
from forbocai_py.soul import signing

FLOATS = st.floats(allow_nan=False, allow_infinity=False)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.text()
    | st.lists(FLOATS | st.floats(-1, 1)),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(JSON)
@example([0.0, -0.0, 1.0, 1e-4, 9.9e-5, 1e-5, 1e-6, 1e-7, 1e16, 1e21, 0.1 + 0.2])
@example({"\U0001f600": 1, "\ufb33": 2, "\x1f\x7f\u2028": 3})
def test_our_canonical_json_is_the_librarys(value):
    assert signing.canonical(value) == rfc8785.dumps(value)


def test_anyone_can_verify_it_however_the_file_is_laid_out(wren):
    soul = wren.export_soul(sign=True)
    pair = bytes(json.loads(signing.own_key_file().read_text()))
    assert base58.b58decode(soul["signer"]) == pair[32:]
    message = rfc8785.dumps({key: value for key, value in soul.items() if key != "signature"})
    VerifyKey(pair[32:]).verify(message, base58.b58decode(soul["signature"]))
    for content in (
        json.dumps(soul, indent=2, sort_keys=True).encode("utf-16"),
        rfc8785.dumps(soul),
    ):
        report = inspect_soul(content)
        assert (report.signature, report.signer) == ("valid", soul["signer"])


@pytest.mark.parametrize(
    "change",
    [
        lambda soul: soul["state"].update(hp=41),
        lambda soul: soul["memories"].pop(),
        lambda soul: soul["memories"][0]["embedding"].__setitem__(0, 0.5),
        lambda soul: soul.update(extra=None),
        lambda soul: soul.update(extra=2**60),
        lambda soul: soul.update(signer="1" * 32),
        lambda soul: soul.update(signature="not base 58"),
        lambda soul: soul.update(signature="z" * 100_000),
    ],
)
def test_any_change_is_tampering(wren, change):
    change(soul := wren.export_soul(sign=True))
    assert inspect_soul(soul).signature == "tampered"
    with pytest.raises(ForbocError, match="tampered_soul"):
        Agent.from_soul(soul)


def test_a_game_can_demand_its_signers(wren, tmp_path):
    signing.make_key(tmp_path / "studio.json")
    ours = wren.export_soul(sign=tmp_path / "studio.json")
    policy = SoulPolicy(trusted_signers=[ours["signer"]])
    assert wren.import_soul(ours, policy).signature == "valid"
    stripped = {key: value for key, value in ours.items() if key != "signature"}
    assert (inspect_soul(stripped).signature, inspect_soul(stripped).signer) == ("unsigned", "")
    for other in (stripped, wren.export_soul(), wren.export_soul(sign=True)):
        with pytest.raises(ForbocError, match="untrusted_soul"):
            wren.merge_soul(other, policy)


def test_a_key_is_private_never_replaced_and_outside_any_project(wren, tmp_path):
    signing.make_key(key := tmp_path / "game" / "keys" / "id.json")
    assert os.name == "nt" or key.stat().st_mode & 0o077 == 0
    with pytest.raises(ForbocError, match="file_error"):
        signing.make_key(key)
    (tmp_path / "game" / "project.godot").touch()
    with pytest.raises(ForbocError, match="inside a Godot project"):
        wren.export_soul(sign=key)


@pytest.mark.parametrize("content", ["", "64", "[1]", str(list(range(64))), "[" * 3000, '"abc"'])
def test_a_file_that_is_no_keypair_is_refused(wren, tmp_path, content):
    (tmp_path / "key.json").write_text(content)
    with pytest.raises(ForbocError, match="not a Solana keypair"):
        wren.export_soul(sign=tmp_path / "key.json")
