"""`forbocai economy`, in a process of its own."""

import json
import os
import subprocess
import sys

import pytest
from economy.cluster import SECRET
from economy.helpers import base64, plant, signed


@pytest.fixture
def start(network, cluster, game, home):
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(home))

    def begin(who, *arguments):
        settings = {"RPC_URL": cluster.url, "FAI_MINT": str(network.fai.mint)}
        settings |= {"API_URL": game.url, "API_KEY": game.play}
        settings |= {} if "--wallet" in arguments else {"KEY_FILE": str(who.file)}
        environment = os.environ | {f"FORBOCAI_{name}": value for name, value in settings.items()}
        command = [sys.executable, "-m", "forbocai_py", "economy", *map(str, arguments)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(command, env=environment | homes, text=True, **pipes)

    return begin


@pytest.fixture
def run(start):
    def finish(who, *arguments, typed="", status=0):
        with start(who, *arguments) as process:
            out, err = process.communicate(typed)
        assert process.returncode == status, err
        assert SECRET not in out + err and "Traceback" not in err
        return out, err

    return finish


def test_a_spend_shows_its_cost_and_needs_consent(run, player, game):
    kit = player()
    out, err = run(kit, "credits", 250, status=1)
    assert not out and "2.5 $FAI, and 0.00" in err and "no_consent" in err
    assert "2.5 $FAI" in run(kit, "credits", 250, "--dry-run", "--yes")[0]
    assert kit.fai() == 100
    assert "Credits:   250" in run(kit, "credits", 250, typed="y\n")[0]
    assert json.loads(run(kit, "--json", "balance")[0])["fai"] == "97.5"
    assert game.now().credits == 250


def test_a_command_that_is_killed_as_it_pays_is_run_again(start, run, player, cluster, game):
    kit = player()
    with start(kit, "credits", 100, "--yes") as process:
        cluster.faults["sendTransaction"] = [process.kill]
        assert process.wait() == -9
    out, err = run(kit, "credits", 100, "--yes")
    assert "paid earlier" in err and "Credits:   100" in out
    assert (kit.fai(), game.now().credits) == (99, 100)


def test_a_wallet_is_handed_the_transaction(run, player, game):
    kit = player()
    wallet = ("--wallet", kit.address, "--json")
    quote = json.loads(run(kit, *wallet, "credits", 100)[0])
    whole = base64(signed(quote["transaction"], kit.keys))
    assert json.loads(run(kit, *wallet, "submit", quote["id"], whole)[0])["credits"] == 100
    assert (kit.fai(), game.now().credits) == (99, 100)


def test_owners_are_listed_and_a_soul_is_verified(run, player, cluster, cid, ipfs):
    kit = player()
    asset = plant(cluster, kit.keys.pubkey(), cid, ipfs)
    out, _ = run(kit, "owners", "-", typed=f"{asset}\n{kit.address}\n")
    assert out.splitlines() == [f"{asset} {kit.address}", f"{kit.address} -"]
    assert cid in run(kit, "verify", asset)[0]


@pytest.mark.usefixtures("on_core")
def test_a_soul_is_minted_and_traded(network, run, player, wren, cid, ipfs):
    ann, bob = player(), player()
    minting = ("mint", cid, "--price", 25, "--treasury", network.treasury, "--yes")
    out, err = run(ann, "--json", *minting)
    asset = json.loads(out)["asset"]
    assert "only this machine can fetch" in err
    run(ann, "update", asset, wren.publish_soul(ipfs, sign=True), "--yes")
    run(ann, "list", asset, "--price", 50, "--yes")
    run(ann, "cancel", asset, "--yes")
    run(ann, "list", asset, "--price", 40, "--yes")
    assert run(bob, "browse")[0] == f"{asset}  40 $FAI  Wren\n"
    run(bob, "buy", asset, "--price", 40, "--yes")
    assert f"Owner:     {bob.address}" in run(bob, "show", asset)[0]
    assert "Nothing was left" in run(bob, "resume")[1]
    assert (ann.fai(), bob.fai()) == (115, 60)
