"""Whatever is cut short, and however it is tried again, a spend is paid once."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from economy.cluster import DROPPED, LOST
from economy.helpers import base64, refused, signed
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from solders.compute_budget import request_heap_frame
from solders.instruction import Instruction
from solders.keypair import Keypair
from solders.system_program import transfer

from forbocai_py import ForbocError
from forbocai_py.economy import cashier, envelope

# One call tries four times.
DOWN = [503] * 4


@pytest.fixture
def kit(player):
    return player()


def test_confirming_again_or_at_once_pays_once(kit, game):
    quote = kit.economy.quote_credits(100)
    economies = [kit.open() for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda economy: economy.confirm(quote.id), economies))
    receipts.append(kit.economy.confirm(quote))
    assert len({receipt.signature for receipt in receipts}) == 1
    assert [receipt.repeated for receipt in receipts].count(False) == 1
    assert (kit.fai(), game.now().credits) == (99, 100)


def test_of_two_quotes_for_one_thing_only_the_later_is_paid(kit):
    first, second = kit.economy.quote_credits(100), kit.economy.quote_credits(100)
    kit.economy.confirm(second)
    with refused("quote_expired"):
        kit.economy.confirm(first)
    assert kit.fai() == 99


def test_a_finished_purchase_can_be_made_again_unless_it_has_an_order(kit, game, cluster):
    for order in ("", "", "chest-7", "chest-7"):
        quote = kit.open().quote_credits(100, order)
        receipt = kit.open().confirm(quote)
        cluster.expire()
    assert quote.paid and receipt.repeated
    assert (kit.fai(), game.now().credits) == (97, 300)


@pytest.mark.parametrize("faults", [[LOST], [DROPPED, DROPPED], [429, 500], [DROPPED, 502, LOST]])
def test_a_send_that_goes_astray_is_made_again(kit, game, cluster, faults):
    cluster.faults["sendTransaction"] = list(faults)
    assert kit.economy.confirm(kit.economy.quote_credits(100)).credits == 100
    assert not cluster.faults["sendTransaction"]
    assert (kit.fai(), game.now().credits) == (99, 100)


@pytest.mark.parametrize("retry", ["confirm", "quote", "resume"])
def test_a_payment_whose_fate_is_unknown_is_found_long_after(kit, game, cluster, retry):
    quote = kit.economy.quote_credits(100)
    cluster.faults["sendTransaction"] = [LOST, *DOWN[1:]]
    with refused("payment_pending", quote.id):
        kit.economy.confirm(quote)
    cluster.expire()
    later = kit.open()
    if retry == "quote":
        again = later.quote_credits(100)
        assert (again.id, again.paid) == (quote.id, True)
    (receipt,) = later.resume() if retry == "resume" else [later.confirm(quote.id)]
    assert (receipt.credits, receipt.repeated, later.resume()) == (100, False, [])
    assert (kit.fai(), game.now().credits) == (99, 100)


def test_a_payment_waits_for_a_server_that_is_away(network, kit, game):
    quote = kit.economy.quote_credits(100)
    network.server.kill()
    try:
        with refused("payment_pending", "has paid, and is not credited"):
            kit.economy.confirm(quote)
    finally:
        network.server.start()
    assert kit.open(api_key=network.server.add_game(credits=0).play).resume() == []
    assert [receipt.credits for receipt in kit.open().resume()] == [100]
    assert (kit.fai(), game.now().credits) == (99, 100)


def test_an_expired_blockhash_pays_nothing_and_a_new_quote_works(kit, cluster):
    quote = kit.economy.quote_credits(100)
    cluster.expire()
    with refused("quote_expired"):
        kit.economy.confirm(quote)
    assert not cluster.calls["sendTransaction"]
    quote = kit.economy.quote_credits(100)
    cluster.faults["sendTransaction"] = [DROPPED, cluster.expire]
    with refused("quote_expired"):
        kit.economy.confirm(quote)
    assert kit.fai() == 100
    kit.economy.confirm(kit.economy.quote_credits(100))
    assert kit.fai() == 99


def test_a_node_that_lags_or_forgets_does_not_void_a_payment(kit, cluster, monkeypatch):
    monkeypatch.setattr(cashier, "_WAIT_SECONDS", 0)
    quote = kit.economy.quote_credits(100)
    with refused("payment_pending"):
        kit.economy.confirm(quote)
    cluster.expire()
    cluster.lag = 500
    assert kit.economy.quote_credits(100).id == quote.id
    cluster.lag, cluster.first_slot = 0, cluster.slot
    with refused("history_missing"):
        kit.economy.quote_credits(100)
    cluster.reset()
    assert (kit.economy.confirm(quote).credits, kit.fai()) == (100, 99)


def test_a_transaction_that_fails_in_its_block_frees_the_spend(network, kit, cluster):
    wallet = kit.open(wallet=True)
    quote = wallet.quote_credits(10_000)
    cluster.run(network.fai.pay(kit.keys.pubkey(), Keypair().pubkey(), 1), kit.keys)
    assert cluster.land(signed(quote.transaction, kit.keys))
    with refused("too_little_fai"):
        wallet.confirm(quote)
    cluster.give(network.fai, kit.keys.pubkey(), 1)
    assert wallet.quote_credits(10_000).id != quote.id


def test_a_wallet_signs_the_quoted_message_and_no_other(kit, game, cluster, tmp_path):
    wallet = kit.open(wallet=True)
    quote, other = wallet.quote_credits(100), wallet.quote_credits(200)
    for wrong in (quote.transaction, base64(signed(other.transaction, kit.keys)), "?é", "", b"\1"):
        with refused("wrong_transaction"):
            wallet.submit(quote, wrong)
    assert not cluster.calls["sendTransaction"]
    good = signed(quote.transaction, kit.keys)
    assert not wallet.submit(quote, base64(good)).repeated
    assert wallet.submit(quote.id, bytes(good)).repeated
    assert (kit.fai(), game.now().credits) == (99, 100)
    assert not (tmp_path / "config").exists()


def test_a_wallet_is_given_the_same_message_until_it_can_never_land(kit, cluster):
    first = kit.open(wallet=True).quote_credits(100)
    assert kit.open(wallet=True).quote_credits(100).transaction == first.transaction
    cluster.expire()
    assert kit.open(wallet=True).quote_credits(100).id != first.id
    with refused("quote_expired"):
        kit.open(wallet=True).submit(first, bytes(signed(first.transaction, kit.keys)))
    assert kit.fai() == 100


def test_what_a_wallet_changed_and_sent_is_found_pages_back(network, kit, game, cluster, player):
    wallet, stranger = kit.open(wallet=True), player()
    quote = wallet.quote_credits(100)
    text = envelope.memos(signed(quote.transaction, kit.keys))[0]
    memo = Instruction(envelope.MEMO, text.encode(), [])

    def copy_the_memo(lamports):
        to = {"from_pubkey": stranger.keys.pubkey(), "to_pubkey": kit.keys.pubkey()}
        cluster.run([transfer(to | {"lamports": lamports}), memo], stranger.keys)

    copy_the_memo(100)
    assert not wallet.quote_credits(100).paid
    payment = network.fai.pay(kit.keys.pubkey(), network.treasury, 10**6)
    signature = cluster.run([request_heap_frame(65536), *payment, memo], kit.keys)
    for lamports in range(1, 8):
        copy_the_memo(lamports)
    cluster.expire()
    cluster.page, cluster.calls["getSignaturesForAddress"] = 2, 0
    again = wallet.quote_credits(100)
    assert (again.paid, again.transaction, cluster.calls["getSignaturesForAddress"]) == (
        True,
        "",
        4,
    )
    assert wallet.confirm(again).signature == signature
    assert (kit.fai(), game.now().credits) == (99, 100)


def test_a_quote_is_only_its_payers(kit, player):
    quote = kit.economy.quote_credits(100)
    for economy, name in ((player().economy, quote), (kit.economy, "x"), (kit.open(True), quote)):
        with refused("unknown_quote"):
            economy.confirm(name)
    assert kit.fai() == 100


def test_nothing_is_sent_without_a_journal_and_it_holds_no_key(kit, cluster, tmp_path):
    (damaged := tmp_path / "damaged.db").write_bytes(b"not a database" * 100)
    for code, path in (("damaged_journal", damaged), ("file_error", damaged / "payments.db")):
        with refused(code):
            kit.open(journal=path).quote_credits(100)
    assert not cluster.calls["sendTransaction"]
    kit.economy.confirm(kit.economy.quote_credits(100))
    kept = (tmp_path / "data" / "payments.db").read_bytes()
    secrets = kit.keys.secret(), str(kit.keys).encode(), cluster.url.encode()
    assert kit.address.encode() in kept and not any(secret in kept for secret in secrets)


_FAULTS = st.lists(st.sampled_from([[None], [LOST], DOWN, ["expire"]]), max_size=4)


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(sending=_FAULTS, looking=_FAULTS, drops=st.integers(0, 2), by_wallet=st.booleans())
def test_trying_until_it_works_pays_once(player, game, cluster, sending, looking, drops, by_wallet):
    kit, before = player(), game.now().credits
    cluster.reset()
    for method, runs in (("sendTransaction", sending), ("getSignatureStatuses", looking)):
        cluster.faults[method] = [cluster.expire if f == "expire" else f for r in runs for f in r]
    cluster.faults["sendTransaction"][:0] = [DROPPED] * drops
    while True:
        economy = kit.open(wallet=by_wallet)
        try:
            quote = economy.quote_credits(1)
            if quote.transaction:
                economy.submit(quote, bytes(signed(quote.transaction, kit.keys)))
            else:
                economy.confirm(quote)
            break
        except ForbocError as error:
            assert error.code in ("payment_pending", "quote_expired", "rpc_unavailable")
    assert (kit.fai(), game.now().credits - before) == (Decimal("99.99"), 1)
