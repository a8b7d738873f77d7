"""What the server shows and signs. Listings here are planted, so Core's program is not needed."""

from contextlib import closing

import pytest
from economy.helpers import asset_bytes, plant, plant_listing, refused
from solders.hash import Hash
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from forbocai_py.cloud.link import Link
from forbocai_py.economy import core, envelope, market

PERMANENT_TRANSFER, UPDATE_DELEGATE = b"\7", b"\4" + bytes(4)


@pytest.fixture
def seller(player):
    return player()


@pytest.fixture
def offer(network, cluster, seller, cid, ipfs):
    def make(units=40 * 10**6, more=(), **planted):
        address = plant(cluster, seller.keys.pubkey(), cid, ipfs, **planted)
        plant_listing(network, seller, address, units, more=more)
        return address

    return make


def test_pages_show_each_listing_once_while_the_market_changes(network, cluster, seller, offer):
    listed = [offer(units) for units in range(1, 116)]
    for sold in listed[3:108]:
        cluster.put(Pubkey.from_string(sold), b"\0")
    shown, after = [], ""
    while True:
        page = seller.economy.browse(after, limit=4)
        shown.append([asset.address for asset in page.assets])
        offer()
        if not (after := page.next):
            break
    expected = (listed[:3] + listed[108:])[::-1]
    assert shown == [expected[:4], expected[4:8], expected[8:]]
    assert not seller.open(api_key=network.server.add_game().play).browse().assets
    for after, limit in (("x", 1), ("", 0), ("", 101), ("9" * 30, 1)):
        with refused("invalid_input"):
            seller.economy.browse(after, limit)


def test_the_index_forgets_only_what_has_long_been_unlisted(network, cluster, game, seller, offer):
    live, gone, landing = offer(), offer(), offer()
    for address in (gone, landing):
        cluster.put(Pubkey.from_string(address), b"\0")
    with network.server.store() as store, store.transaction() as connection:
        connection.execute("UPDATE listings SET noted_at = 0 WHERE asset IN (?, ?)", (live, gone))
    cluster.faults["getMultipleAccounts"] = [403]
    with refused("rpc_unavailable"):
        seller.economy.browse()
    assert [asset.address for asset in seller.economy.browse().assets] == [live]
    with network.server.store() as store, store.reading() as connection:
        rows = connection.execute("SELECT asset FROM listings WHERE game = ?", (game.now().id,))
        assert {asset for (asset,) in rows} == {live, landing}


def test_a_purchase_is_refused_before_anything_is_signed(cluster, player, seller, offer, cid, ipfs):
    bob, asset = player(), offer()
    with refused("stale_listing", "The price is 40 $FAI"):
        bob.economy.quote_purchase(asset, 39)
    with refused("stale_listing", "not for sale"):
        bob.economy.quote_purchase(plant(cluster, seller.keys.pubkey(), cid, ipfs), 40)
    with refused("hash_mismatch"):
        bob.economy.quote_purchase(offer(memory_hash="0"), 40)
    with refused("too_little_fai"):
        player(fai=39).economy.quote_purchase(asset, 40)
    with refused("own_listing"):
        seller.economy.quote_purchase(asset, 40)
    with refused("not_owner"):
        bob.economy.quote_cancel(asset)
    assert not cluster.calls["simulateTransaction"]


@pytest.mark.parametrize("plugin", [PERMANENT_TRANSFER, UPDATE_DELEGATE])
def test_an_asset_that_its_seller_could_take_back_is_not_traded(
    cluster, player, seller, offer, cid, ipfs, plugin
):
    more = [(plugin, seller.keys.pubkey())]
    with refused("asset_encumbered"):
        seller.economy.quote_listing(plant(cluster, seller.keys.pubkey(), cid, ipfs, more=more), 1)
    asset = offer(more=more)
    assert not seller.economy.browse().assets and seller.economy.asset(asset).warnings
    with refused("stale_listing"):
        player().economy.quote_purchase(asset, 40)


def test_the_server_signs_only_a_sale_that_pays_the_seller(network, game, player, seller, offer):
    bob, address = player(), offer()
    asset, buyer, blockhash = bob.economy._read(address), bob.keys.pubkey(), Hash.new_unique()
    request = {"kind": "purchase", "asset": address, "payer": bob.address, "quote": "0" * 24}
    request |= {"blockhash": str(blockhash), "priorityFee": 5}
    steps = market.sale(asset, network.fai, buyer)
    assert steps[:2] == network.fai.pay(buyer, seller.keys.pubkey(), 40 * 10**6)
    message = envelope.message(steps, buyer, blockhash, 5, envelope.memo("0" * 24))
    expected = market.offer(asset).delegate(network.market_secret).sign_message(bytes(message))
    with closing(Link(game.url, game.play)) as link:
        assert link.ask("POST", "/v1/market/signatures", request) == {"signature": str(expected)}
        for code, change in (
            ("not_owner", {"kind": "cancel"}),
            ("invalid_input", {"quote": "x:credits:mine"}),
            ("invalid_address", {"blockhash": "1" * 50}),
        ):
            with refused(code):
                link.ask("POST", "/v1/market/signatures", request | change)


def test_a_listing_that_changes_under_a_quote_is_stale(network, cluster, player, seller, offer):
    bob, address = player(), offer()
    listed = bob.economy._read(address)

    def relist(holder):
        values = listed.attributes | {"price": "41000000"}
        held = [(core.TRANSFER_DELEGATE, holder), (core.freeze(True), holder)]
        data = asset_bytes(
            listed.owner, holder, listed.uri, [(core.attributes(values), None), *held]
        )
        cluster.put(listed.address, data)

    dearer = market.offer(listed, price=41_000_000).delegate(network.market_secret).pubkey()
    cluster.faults["getLatestBlockhash"] = [lambda: relist(dearer)]
    with refused("stale_listing", "changed while"):
        bob.economy.quote_purchase(address, 40)
    for holder in (listed.updater, Keypair().pubkey()):
        relist(holder)
        with refused("stale_listing", "not listed on this server"):
            bob.economy.quote_purchase(address, 41)
        assert not bob.economy.browse().assets
