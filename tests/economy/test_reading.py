"""The token, owners and Souls, read from a node that may misbehave. Assets here are planted."""

import json
import logging
import subprocess
import sys
from decimal import Decimal

import pytest
from economy.cluster import SECRET, Cluster
from economy.helpers import asset_bytes, plant, refused
from hypothesis import given
from hypothesis import strategies as st
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from forbocai_py import Economy, SoulPolicy
from forbocai_py.economy import core, rpc
from forbocai_py.economy.token import MAINNET_FAI, MOST_UNITS, TOKEN, TOKEN_2022, Token

TRANSFER_FEE = (bytes([26, 0, 0, 0, 50, 0]) + bytes(8), 108)


@given(st.integers(1, MOST_UNITS), st.integers(0, 18))
def test_amounts_are_exact(units, decimals):
    token = Token(TOKEN, TOKEN, decimals)
    assert token.units(token.amount(units)) == token.units(f"{token.amount(units):f}") == units


@pytest.mark.parametrize(
    "amount", [0, "-1", 0.5, "0.0000001", "1e3", "1,5", "", "٣", Decimal("NaN"), 2**64, True]
)
def test_an_amount_is_never_rounded_or_guessed(amount):
    with refused("invalid_amount"):
        Token(TOKEN, TOKEN, 6).units(amount)


def test_no_cluster_or_mint_is_assumed(network, cluster, player, monkeypatch):
    for url in ("", "mainnet"):
        with refused("no_cluster"):
            Economy(url)
    kit = player()
    with refused("wrong_mint", "only on mainnet"):
        kit.open(fai_mint="").balance()
    fees = cluster.new_token(TOKEN_2022, extension=TRANSFER_FEE).mint
    for mint in (kit.address, network.fai.holding(kit.keys.pubkey()), MAINNET_FAI, fees):
        with refused("wrong_mint"):
            kit.open(fai_mint=str(mint)).balance()
    monkeypatch.setattr(cluster, "genesis", rpc.MAINNET)
    real = Token(Pubkey.from_string(MAINNET_FAI), TOKEN, 6)
    cluster.put(real.mint, cluster.account(network.fai.mint).data, TOKEN)
    cluster.give(real, kit.keys.pubkey(), 1_500_000)
    balance = kit.open(fai_mint="").balance()
    assert (balance.cluster, balance.fai) == ("mainnet", Decimal("1.5"))


@pytest.mark.parametrize(
    ("most", "faults", "calls"), [(100, [], 10), (100, [429, 502], 12), (30, [], 42)]
)
def test_a_thousand_owners_are_read_in_batches(cluster, player, most, faults, calls):
    owners = {str(Pubkey.new_unique()): Pubkey.new_unique() for _ in range(997)}
    for address, owner in owners.items():
        cluster.put(Pubkey.from_string(address), asset_bytes(owner, owner, "", []))
    kit, burnt = player(), Keypair().pubkey()
    cluster.put(burnt, b"\0")
    others = dict.fromkeys([kit.address, str(burnt), str(Keypair().pubkey())], "")
    expected = {address: str(owner) for address, owner in owners.items()} | others
    cluster.most_accounts, cluster.faults["getMultipleAccounts"] = most, list(faults)
    assert kit.economy.owners(expected) == expected
    assert cluster.calls == {"getMultipleAccounts": calls}


@pytest.mark.parametrize(
    "fault",
    [500, 429, 401, b"<html>", b"[]", b'{"result": {"value": []}}', b'{"result": {"value": [7]}}']
    + [{"code": code, "message": f"Bad key {SECRET}"} for code in (-32005, -32602)],
)
def test_a_node_that_fails_gives_one_error_without_its_url(cluster, player, caplog, fault):
    caplog.set_level(logging.DEBUG)
    kit = player()
    cluster.faults["getMultipleAccounts"] = [fault] * 4
    with refused("rpc_unavailable") as caught:
        kit.economy.owners([kit.address])
    assert SECRET not in str(caught.value) + caplog.text


def test_a_node_that_is_gone_or_lacks_core_says_so(cid, network, player, ipfs):
    bare, kit = Cluster(), player()
    token = bare.new_token()
    bare.svm.airdrop(kit.keys.pubkey(), 10**9)
    bare.give(token, kit.keys.pubkey(), 10**6)
    options = {"fai_mint": str(token.mint), "key": kit.file, "policy": SoulPolicy(ipfs=ipfs)}
    with Economy(bare.url, **options) as economy:
        with refused("program_missing"):
            economy.quote_mint(cid, 1, str(network.treasury))
        bare.close()
        with refused("rpc_unavailable", "could not be reached"):
            economy.balance()


def test_an_agent_is_loaded_for_its_owner_alone(cluster, player, cid, ipfs):
    ann, bob = player(), player()
    asset = plant(cluster, ann.keys.pubkey(), cid, ipfs)
    own = ann.economy.load_agent(asset, policy={"accept_state": ["hp"]})
    for agent, hp in ((own, 40), (bob.economy.load_agent(asset, owner=ann.address), None)):
        assert (agent.get_state().get("hp"), agent.soul_report.signature) == (hp, "valid")
        assert "river" in agent.memory.recall("river")[0].text
    with refused("not_owner", ann.address):
        bob.economy.load_agent(asset)


def test_an_asset_that_does_not_fit_its_soul_is_not_loaded(cluster, player, wren, cid, ipfs):
    kit = player()
    owner, bare = kit.keys.pubkey(), Keypair().pubkey()
    cluster.put(bare, asset_bytes(owner, owner, "https://example.invalid", []))
    forged = ipfs._add(json.dumps(wren.export_soul(sign=True) | {"persona": "A king."}).encode())
    swapped = ipfs._add(b"{}")
    ipfs._file(swapped).write_bytes(ipfs._file(cid).read_bytes())
    souls = {
        "hash_mismatch": cid,
        "unsigned_soul": wren.publish_soul(ipfs),
        "tampered_soul": forged,
        "cid_mismatch": swapped,
        "invalid_cid": str(kit.file),
    }
    assets = {code: plant(cluster, owner, it, ipfs, memory_hash="0") for code, it in souls.items()}
    assets |= {"not_a_soul": str(bare), "asset_not_found": kit.address, "invalid_address": "wren"}
    for code, asset in assets.items():
        with refused(code):
            kit.economy.load_agent(asset)
    picky = kit.open(policy=SoulPolicy(ipfs=ipfs, trusted_signers=[kit.address]))
    with refused("untrusted_soul"):
        picky.load_agent(plant(cluster, owner, cid, ipfs))


def test_an_asset_that_its_owner_cannot_change_says_why(cluster, player, cid, ipfs):
    kit, other = player(), Keypair().pubkey()
    owner = kit.keys.pubkey()
    assets = {
        "asset_frozen": plant(cluster, owner, cid, ipfs, more=[(core.freeze(True), other)]),
        "not_updater": plant(cluster, owner, cid, ipfs, updater=other),
        "not_owner": plant(cluster, other, cid, ipfs),
    }
    for code, asset in assets.items():
        with refused(code):
            kit.economy.quote_update(asset, cid)
        with refused(code):
            kit.economy.quote_listing(asset, 1)
    assert "right to update" in kit.economy.asset(assets["not_updater"]).warnings[0]
    assert not cluster.calls["simulateTransaction"]


def test_a_mint_needs_a_signed_soul_and_a_wallet_to_pay(network, player, wren, cid, ipfs):
    economy = player().economy
    with refused("unsigned_soul"):
        economy.quote_mint(wren.publish_soul(ipfs), 1, str(network.treasury))
    with refused("invalid_address", "token account"):
        economy.quote_mint(cid, 1, str(network.fai.mint))


def test_a_key_is_neither_taken_from_a_project_nor_repeated(player, tmp_path):
    kit = player()
    with refused("invalid_address") as caught:
        kit.open(wallet=False, fai_mint=str(kit.keys)).balance()
    assert str(kit.keys)[:20] not in str(caught.value)
    (tmp_path / "project.godot").touch()
    with refused("invalid_key", "inside a Godot project"):
        kit.open().balance()


def test_nothing_else_needs_solders():
    script = """
import sys
sys.modules["solders"] = None
from forbocai_py import *
import forbocai_py.cli.main, forbocai_py.host.session, forbocai_py.server.app
assert "forbocai_py.economy" not in sys.modules
try:
    from forbocai_py import Economy
except ForbocError as error:
    print(error.code)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"economy_unavailable"
