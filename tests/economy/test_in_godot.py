"""ForbocEconomy in a real headless Godot, with a real core."""

import shutil
import threading
from decimal import Decimal
from pathlib import Path

import pytest
from economy.helpers import base64, plant, plant_listing, signed
from godot.conftest import HERE, PROJECT, ROOT, Game


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    project = tmp_path_factory.mktemp("economy") / "mon jeu à 2 €"
    addon, built = Path("addons", "forbocai"), shutil.ignore_patterns("runtime")
    shutil.copytree(ROOT / addon, project / addon, ignore=built)
    for name in ("case.gd", "runner.gd", "runner.tscn"):
        shutil.copy(HERE / "cases" / name, project)
    shutil.copy(Path(__file__).with_name("cases") / "economy.gd", project)
    (project / "project.godot").write_text(PROJECT, encoding="utf-8")
    output = Game(project, project.parent / "home").run("--import")
    assert "ERROR" not in output, output
    return project


@pytest.fixture
def play(folder, home, network, game):
    def run(function, who, **given):
        settings = {
            "economy/rpc_url": network.cluster.url,
            "economy/fai_mint": str(network.fai.mint),
        }
        settings |= {"cloud/api_url": game.url, "cloud/api_key": game.play}
        given |= {"key": str(who.file), "address": who.address, "treasury": str(network.treasury)}
        Game(folder, home).play("economy", function, settings=settings, **given)

    return run


def test_credits_are_paid_once_though_the_core_dies(play, player, game, cluster, tmp_path):
    kit, sending, restarted = player(), tmp_path / "sending", threading.Event()

    def land_but_never_answer():
        cluster.faults["getGenesisHash"] = [restarted.set]
        sending.touch()
        restarted.wait(60)

    cluster.faults["sendTransaction"] = [land_but_never_answer]
    play("credits_and_a_core_that_dies_as_it_pays", kit, sending=str(sending))
    assert restarted.is_set() and (kit.fai(), game.now().credits) == (Decimal("87.5"), 1250)


def test_a_wallet_pays_and_an_agent_is_loaded(play, network, player, game, cluster, cid, ipfs):
    kit = player()
    asset = plant(cluster, kit.keys.pubkey(), cid, ipfs)
    plant_listing(network, kit, asset, 1)
    cluster.land(signed(kit.open(wallet=True).quote_credits(7).transaction, kit.keys))
    unsigned = kit.open(wallet=True).quote_credits(100).transaction
    whole = base64(signed(unsigned, kit.keys))
    play("a_wallet_owners_and_loading", kit, asset=asset, unsigned=unsigned, signed=whole)
    assert game.now().credits == 107


@pytest.mark.usefixtures("on_core")
def test_a_soul_is_minted_and_traded(play, player):
    ann, bob = player(), player()
    play("mint_update_and_sale", ann, buyer=str(bob.file))
    assert (ann.fai(), bob.fai()) == (115, 60)
