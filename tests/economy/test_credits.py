"""Credits are bought on the real token programs, and checked by a real server."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest
from economy.cluster import SECRET
from economy.helpers import refused
from serving import serving
from solders.instruction import Instruction
from solders.keypair import Keypair

from forbocai_py.cloud.link import Link
from forbocai_py.economy import envelope
from forbocai_py.economy.token import TOKEN_2022

CLOSE_AUTHORITY = (bytes([25, 1]) + bytes(range(32)), 32)


@pytest.fixture
def link(game):
    with closing(Link(game.url, game.play)) as opened:
        yield opened


@pytest.fixture
def pay(network, cluster, player, link):
    """Pay by hand, with whatever is wrong, and return the claim."""
    account = link.ask("GET", "/v1/economy")["account"]

    def send(units=10**6, token=network.fai, to=network.treasury, accounts=(account,), fails=False):
        keys = player(token=token).keys
        memos = [Instruction(envelope.MEMO, envelope.memo("x", a).encode(), []) for a in accounts]
        steps = [*token.pay(keys.pubkey(), to, units), *memos]
        return {"signature": cluster.run(steps, keys, fails=fails)}

    send.account = account
    return send


def test_a_quote_spends_nothing_and_shows_exactly_what_confirming_does(player, game, cluster):
    kit = player()
    before = kit.economy.balance()
    quote = kit.economy.quote_credits(1234)
    assert (quote.fai, quote.credits, quote.transaction) == (Decimal("12.34"), 1234, "")
    assert kit.economy.balance() == before and not cluster.calls["sendTransaction"]
    receipt = kit.economy.confirm(quote)
    after = kit.economy.balance()
    assert (before.fai - after.fai, before.sol - after.sol) == (quote.fai, quote.sol)
    assert quote.sol > 0 and receipt.credits == game.now().credits == 1234


def test_a_token_2022_mint_with_other_decimals_pays_too(cluster, player, tmp_path):
    token, treasury = cluster.new_token(TOKEN_2022, 9, CLOSE_AUTHORITY), Keypair().pubkey()
    options = ["--fai-mint", token.mint, "--treasury", treasury, "--credit-price", "0.000000001"]
    with serving(tmp_path / "server", "--rpc-url", cluster.url, *options) as server:
        game = server.add_game(credits=0)
        economy = player(token=token).open(api_url=game.url, api_key=game.play)
        quote = economy.quote_credits(7)
        assert quote.to_dict()["fai"] == "0.000000007"
        assert economy.confirm(quote).credits == game.now().credits == cluster.held(token, treasury)
        with refused("not_offered"):
            economy.browse()


def test_a_replayed_payment_is_credited_once_also_across_a_restart(network, game, link, pay):
    claim = pay()
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda _: link.ask("POST", "/v1/credits", claim), range(24)))
    assert [answer["repeated"] for answer in answers].count(False) == 1
    network.server.kill()
    network.server.start()
    with closing(Link(game.url, game.play)) as again:
        assert again.ask("POST", "/v1/credits", claim) == {"credits": 100, "repeated": True}
    assert game.now().credits == 100


def test_another_game_cannot_claim_a_payment_before_or_after(network, game, link, pay):
    claim, other = pay(), network.server.add_game(credits=0)
    with closing(Link(other.url, other.play)) as theirs:
        for _ in range(2):
            with refused("wrong_account"):
                theirs.ask("POST", "/v1/credits", claim)
            link.ask("POST", "/v1/credits", claim)
    assert (game.now().credits, other.now().credits) == (100, 0)


def test_a_payment_that_is_wrong_in_any_way_buys_nothing(cluster, game, link, pay):
    claims = [
        ("wrong_mint", pay(token=cluster.new_token())),
        ("wrong_recipient", pay(to=Keypair().pubkey())),
        ("wrong_account", pay(accounts=[])),
        ("wrong_account", pay(accounts=[game.name])),
        ("wrong_account", pay(accounts=[pay.account, "another/0"])),
        ("payment_too_small", pay(units=9999)),
        ("payment_failed", pay(units=10**12, fails=True)),
        ("payment_not_final", {"signature": str(Keypair().sign_message(b"never sent"))}),
        ("invalid_input", {"signature": "1" * 40}),
    ]
    for code, claim in claims:
        with refused(code):
            link.ask("POST", "/v1/credits", claim)
    assert game.now().credits == 0


def test_a_payment_counts_only_once_it_is_final(cluster, game, link, pay, player):
    cluster.level = "confirmed"
    with refused("payment_not_final"):
        link.ask("POST", "/v1/credits", pay())
    kit, seen = player(), []

    def finalise():
        seen.append(game.now().credits)
        cluster.level = "finalized"

    cluster.faults["getSignatureStatuses"] = [None] * 5 + [finalise]
    # The server's node is further behind.
    cluster.faults["getTransaction"] = [b'{"result": null}'] * 2
    assert kit.economy.confirm(kit.economy.quote_credits(50)).credits == 50
    assert (seen, game.now().credits) == ([0], 50)


def test_the_servers_node_may_fail_and_its_key_stays_secret(network, cluster, game, link, pay):
    claim = pay()
    cluster.faults["getTransaction"] = [{"code": -32000, "message": f"Key {SECRET} is over quota"}]
    with refused("rpc_unavailable", "over quota") as caught:
        link.ask("POST", "/v1/credits", claim)
    assert SECRET not in str(caught.value) + network.server.log()
    assert link.ask("POST", "/v1/credits", claim)["credits"] == game.now().credits == 100


def test_nothing_is_quoted_that_the_server_would_not_credit(network, cluster, player, monkeypatch):
    with refused("wrong_mint", str(network.fai.mint)):
        player(token=cluster.new_token()).economy.quote_credits(1)
    kit, free = player(), network.server.add_game()
    with refused("not_offered"):
        kit.open(api_key=free.play).quote_credits(1)
    with refused("no_server"):
        kit.open(api_url="").quote_credits(1)
    for credits in (0, -1, 1.5, True, 10**13):
        with refused("invalid_amount"):
            kit.economy.quote_credits(credits)
    monkeypatch.setattr(cluster, "genesis", str(Keypair().pubkey()))
    with refused("wrong_cluster"):
        kit.open().quote_credits(1)
    assert not cluster.calls["sendTransaction"]


def test_too_little_of_either_coin_is_told_apart(network, cluster, player):
    with refused("too_little_fai", "costs 1.01 $FAI"):
        player(fai=1).economy.quote_credits(101)
    with refused("too_little_fai", "has 0."):
        player(fai=0).economy.quote_credits(1)
    for lamports in (0, 890_880):
        with refused("too_little_sol"):
            player(lamports=lamports).economy.quote_credits(1)
    kit = player(fai=1)
    first, second = kit.economy.quote_credits(60), kit.economy.quote_credits(70)
    kit.economy.confirm(first)
    with refused("too_little_fai"):
        kit.economy.confirm(second)
    cluster.freeze(network.fai, kit.keys.pubkey())
    with refused("tokens_frozen"):
        kit.economy.quote_credits(1)
    assert (kit.fai(), cluster.calls["sendTransaction"]) == (Decimal("0.4"), 1)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--treasury {wallet} --credit-price 1", "need --rpc-url"),
        ("--rpc-url {url} --fai-mint {mint} --treasury {wallet}", "go together"),
        ("--rpc-url {url} --fai-mint {mint} --treasury {mint} --credit-price 1", "a token account"),
        ("--rpc-url {url} --treasury {wallet} --credit-price 1", "only on mainnet"),
    ],
)
def test_a_server_that_would_lose_payments_does_not_start(network, tmp_path, options, said):
    given = options.format(url=network.cluster.url, mint=network.fai.mint, wallet=network.treasury)
    command = [sys.executable, "-m", "forbocai_py", "serve", "--port", "0", *given.split()]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert ended.returncode and said in ended.stderr
