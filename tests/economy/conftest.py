"""One cluster and one server for all tests. Each test has payers and a game of its own."""

import os
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from economy.cluster import Cluster
from serving import serving
from solders.keypair import Keypair

from forbocai_py import Agent, Economy, Ipfs, Persona, SoulPolicy
from forbocai_py.economy import cashier, rpc
from forbocai_py.soul import signing

PROGRAM = os.environ.get("FORBOCAI_CORE_PROGRAM")


@pytest.fixture(scope="session")
def network(tmp_path_factory):
    folder, cluster = tmp_path_factory.mktemp("economy"), Cluster(PROGRAM)
    fai, treasury = cluster.new_token(), Keypair().pubkey()
    signing.make_key(folder / "market.json")
    options = ["--fai-mint", fai.mint, "--treasury", treasury, "--credit-price", "0.01"]
    options += ["--market-key", folder / "market.json"]
    with serving(folder, *options, FORBOCAI_RPC_URL=cluster.url) as server:
        secret = bytes(signing.read_key(folder / "market.json"))
        yield SimpleNamespace(
            cluster=cluster, fai=fai, treasury=treasury, server=server, market_secret=secret
        )
    cluster.close()


@pytest.fixture
def cluster(network, monkeypatch, tmp_path):
    monkeypatch.setattr(rpc, "_PAUSES", (0, 0, 0))
    monkeypatch.setattr(cashier, "_POLL_SECONDS", 0.01)
    for kind in ("config", "data"):
        monkeypatch.setattr(f"platformdirs.user_{kind}_path", lambda *_, k=kind: tmp_path / k)
    network.cluster.reset()
    return network.cluster


@pytest.fixture
def on_core():
    if not PROGRAM:
        pytest.skip("Set FORBOCAI_CORE_PROGRAM to the file of the Metaplex Core program.")


@pytest.fixture
def home(tmp_path):
    """A user's folder in which another process finds this one's journal and Souls."""
    if sys.platform != "linux":
        pytest.skip("Only on Linux can the user's folders be moved.")
    (tmp_path / "data").mkdir(exist_ok=True)
    (tmp_path / "forbocai").symlink_to(tmp_path / "data")
    return tmp_path


@pytest.fixture
def game(network):
    return network.server.add_game(credits=0)


@pytest.fixture
def ipfs(tmp_path):
    return Ipfs(folder=tmp_path / "data" / "souls")


@pytest.fixture
def player(network, cluster, game, ipfs, tmp_path):
    """Make a payer. `economy` pays with its key, and `open` makes another, as a new run would."""

    def make(fai=100, lamports=10**9, token=network.fai):
        keys = Keypair()
        file = tmp_path / f"{keys.pubkey()}.json"
        file.write_text(keys.to_json())
        if lamports:
            cluster.svm.airdrop(keys.pubkey(), lamports)
        if fai:
            cluster.give(token, keys.pubkey(), fai * 10**token.decimals)

        def open_economy(wallet=False, **options):
            payer = {"wallet": str(keys.pubkey())} if wallet else {"key": file}
            server = {"api_url": game.url, "api_key": game.play}
            rest = {"fai_mint": str(token.mint), "policy": SoulPolicy(ipfs=ipfs)}
            return opened.enter_context(Economy(cluster.url, **payer | server | rest | options))

        return SimpleNamespace(
            keys=keys,
            file=file,
            address=str(keys.pubkey()),
            open=open_economy,
            economy=open_economy(),
            fai=lambda: token.amount(cluster.held(token, keys.pubkey())),
        )

    with ExitStack() as opened:
        yield make


@pytest.fixture
def wren(cluster):
    persona = Persona(display_name="Wren", description="A ranger.")
    agent = Agent.create(persona=persona, initial_state={"hp": 40}, id="wren")
    agent.memory.store("The player pulled me out of the river")
    return agent


@pytest.fixture
def cid(wren, ipfs):
    return wren.publish_soul(ipfs, sign=True)
