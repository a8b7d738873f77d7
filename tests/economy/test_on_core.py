"""Mints, updates and sales on the real Metaplex Core program, which the environment names."""

from decimal import Decimal

import pytest
from economy import makers
from economy.cluster import LOST
from economy.helpers import refused, signed
from solders.instruction import Instruction
from solders.pubkey import Pubkey

from forbocai_py.economy import core, envelope, market

pytestmark = pytest.mark.usefixtures("on_core")


@pytest.fixture
def seller(player):
    return player()


@pytest.fixture
def asset(network, seller, cid):
    return seller.economy.confirm(seller.economy.quote_mint(cid, 25, str(network.treasury))).asset


@pytest.fixture
def listed(seller, asset):
    seller.economy.confirm(seller.economy.quote_listing(asset, "40"))
    return asset


def editor(asset, who):
    return core.Editor(Pubkey.from_string(asset), who.keys.pubkey(), who.keys.pubkey())


def test_a_soul_is_minted_updated_sold_and_lives_on(network, cluster, player, wren, cid, ipfs):
    ann, bob = player(), player()
    states = []

    def spend(who, quote):
        """Each quote is what its confirmation costs, to the lamport."""
        before = who.economy.balance()
        assert cluster.units < envelope.COMPUTE_UNITS * 0.7
        receipt = who.economy.confirm(quote)
        after = who.economy.balance()
        assert (before.fai - after.fai, before.sol - after.sol) == (quote.fai, quote.sol)
        states.append(cluster.account(receipt.asset).data)
        print(f"{quote.kind}: {quote.sol:f} SOL, {cluster.units:,} compute units")
        return receipt.asset

    earlier = cluster.held(network.fai, network.treasury)
    address = spend(ann, ann.economy.quote_mint(cid, "25", str(network.treasury)))
    assert cluster.held(network.fai, network.treasury) - earlier == 25_000_000
    minted = ann.economy.verify(address)
    assert (minted.name, minted.cid, minted.owner) == ("Wren", cid, ann.address)

    wren.memory.store("We crossed the mountains")
    later = wren.publish_soul(ipfs, sign=True)
    spend(ann, ann.economy.quote_update(address, later))
    assert ann.economy.verify(address).memory_hash != minted.memory_hash

    spend(ann, ann.economy.quote_listing(address, "55"))
    spend(ann, ann.economy.quote_cancel(address))
    assert states[-1] == states[1] and not bob.economy.browse().assets
    spend(ann, ann.economy.quote_listing(address, "40.5"))
    (offer,) = bob.economy.browse().assets
    assert (offer.address, offer.price, offer.warnings) == (address, Decimal("40.5"), [])
    spend(bob, bob.economy.quote_purchase(address, offer.price))
    assert (ann.fai(), bob.fai()) == (Decimal("115.5"), Decimal("59.5"))
    assert not bob.economy.browse().assets

    twin = bob.economy.load_agent(address)
    assert twin.memory.recall("mountains")[0].text == "We crossed the mountains"
    with refused("not_owner"):
        ann.economy.load_agent(address)
    for step in (
        editor(address, ann).update(uri="x"),
        editor(address, ann).set(core.attributes({})),
    ):
        cluster.run([step], ann.keys, fails=True)
    spend(bob, bob.economy.quote_update(address, twin.publish_soul(ipfs, sign=True)))
    spend(bob, bob.economy.quote_listing(address, 1))
    assert [makers.as_we_read(data) for data in states] == makers.read(states)


def test_a_wallet_mints_lists_and_buys(network, player, cid):
    ann, bob = player(), player()

    def spend(who, method, *arguments):
        wallet = who.open(wallet=True)
        quote = getattr(wallet, method)(*arguments)
        return wallet.submit(quote, bytes(signed(quote.transaction, who.keys))).asset

    address = spend(ann, "quote_mint", cid, 1, str(network.treasury))
    spend(ann, "quote_listing", address, 5)
    spend(bob, "quote_purchase", address, 5)
    assert (bob.economy.verify(address).owner, ann.fai(), bob.fai()) == (bob.address, 104, 95)


def test_a_mint_that_is_tried_again_makes_one_asset(network, cluster, seller, wren, cid, ipfs):
    treasury = str(network.treasury)
    first = seller.economy.quote_mint(cid, 25, treasury)
    cluster.faults["sendTransaction"] = [LOST, 503, 503, 503]
    with refused("payment_pending"):
        seller.economy.confirm(first)
    cluster.expire()
    for source in (wren.publish_soul(ipfs, sign=True, conversations=True), cid):
        again = seller.open().quote_mint(source, 25, treasury)
        assert again.paid and seller.open().confirm(again).asset == first.asset
    assert seller.fai() == 75


def test_a_mint_that_cannot_pay_makes_no_asset(network, cluster, player, cid):
    with refused("too_little_sol"):
        player(lamports=2_000_000).economy.quote_mint(cid, 1, str(network.treasury))
    kit = player()
    quote = kit.open(wallet=True).quote_mint(cid, 100, str(network.treasury))
    cluster.run(network.fai.pay(kit.keys.pubkey(), network.treasury, 1), kit.keys)
    assert cluster.land(signed(quote.transaction, kit.keys))
    assert kit.economy.owners([quote.asset]) == {quote.asset: ""}


def test_a_listed_asset_is_frozen_and_stays_as_it_was_shown(cluster, seller, listed, player, cid):
    with refused("asset_frozen"):
        seller.economy.quote_update(listed, cid)
    edit = editor(listed, seller)
    steps = (
        edit.transfer(player().keys.pubkey()),
        edit.update(uri="x"),
        edit.set(core.freeze(False)),
    )
    for step in (*steps, edit.set(core.attributes({"price": "1"}))):
        cluster.run([step], seller.keys, fails=True)
    assert seller.economy.verify(listed).price == 40


def test_of_two_buyers_the_second_pays_nothing(seller, listed, player):
    bob, cat = player(), player()
    quotes = [buyer.economy.quote_purchase(listed, 40) for buyer in (bob, cat)]
    before = cat.economy.balance()
    bob.economy.confirm(quotes[0])
    with refused("stale_listing"):
        cat.economy.confirm(quotes[1])
    assert (seller.fai(), bob.fai(), cat.economy.balance()) == (115, 60, before)


def test_a_buyer_gets_the_soul_that_was_quoted(network, cluster, listed, player, cid):
    bob, rogue = player(), player().keys
    quote, held = bob.economy.quote_purchase(listed, 40), bob.economy._read(listed)
    delegate = market.offer(held).delegate(network.market_secret)
    swap = core.Editor(held.address, rogue.pubkey(), delegate.pubkey()).update(uri="ipfs://other")
    cluster.run([swap], rogue, delegate)
    bob.economy.confirm(quote)
    assert bob.economy.verify(listed).cid == cid


def test_a_sale_that_cannot_pay_moves_nothing(network, cluster, seller, listed, player):
    bob = player(fai=40)
    quote, before = bob.open(wallet=True).quote_purchase(listed, 40), cluster.account(listed).data
    cluster.run(network.fai.pay(bob.keys.pubkey(), network.treasury, 1), bob.keys)
    assert cluster.land(signed(quote.transaction, bob.keys))
    assert (cluster.account(listed).data, seller.fai()) == (before, 75)


@pytest.mark.parametrize("change", ["price", "seller", "soul"])
def test_a_sale_held_back_cannot_take_a_later_listing(
    cluster, seller, listed, player, wren, ipfs, change
):
    bob, holder = player(), player() if change == "seller" else seller
    held_back = signed(bob.open(wallet=True).quote_purchase(listed, 40).transaction, bob.keys)
    economy = holder.economy
    economy.confirm(
        economy.quote_purchase(listed, 40) if change == "seller" else economy.quote_cancel(listed)
    )
    if change == "soul":
        wren.memory.store("Another life")
        economy.confirm(economy.quote_update(listed, wren.publish_soul(ipfs, sign=True)))
    economy.confirm(economy.quote_listing(listed, 90 if change == "price" else 40))
    assert "InstructionError" in cluster.land(held_back)
    assert (bob.fai(), economy.asset(listed).owner) == (100, holder.address)


def test_a_listing_whose_delegate_was_revoked_is_stale_and_can_be_cancelled(
    cluster, seller, listed, player
):
    accounts = editor(listed, seller).remove(core.Plugin.TRANSFER).accounts
    cluster.run([Instruction(core.PROGRAM, bytes([10, 3]), accounts)], seller.keys)
    assert not seller.economy.browse().assets
    with refused("stale_listing"):
        player().economy.quote_purchase(listed, 40)
    seller.economy.confirm(seller.economy.quote_cancel(listed))
    assert seller.economy.asset(listed).warnings == []


def test_plugins_that_another_market_left_do_not_stop_a_sale(cluster, seller, asset, player):
    bob, edit = player(), editor(asset, seller)
    left = [
        edit.delegate(it, bob.keys.pubkey()) for it in (core.TRANSFER_DELEGATE, core.freeze(False))
    ]
    cluster.run(left, seller.keys)
    seller.economy.confirm(seller.economy.quote_listing(asset, 3))
    bob.economy.confirm(bob.economy.quote_purchase(asset, 3))
    assert bob.economy.verify(asset).warnings == []


def test_an_update_that_lands_first_does_not_strand_a_listing(seller, asset, wren, cid, ipfs):
    listing = seller.economy.quote_listing(asset, 3)
    wren.memory.store("Another life")
    seller.economy.confirm(seller.economy.quote_update(asset, wren.publish_soul(ipfs, sign=True)))
    seller.economy.confirm(listing)
    seller.economy.confirm(seller.economy.quote_cancel(asset))
    assert seller.economy.verify(asset).cid == cid
