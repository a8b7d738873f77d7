"""Core's instructions and accounts, byte for byte against its makers' package."""

import random

from economy import makers
from economy.helpers import asset_bytes
from hypothesis import given
from hypothesis import strategies as st
from solders.pubkey import Pubkey

from forbocai_py.economy import assets, core
from forbocai_py.economy.rpc import Account
from forbocai_py.economy.token import TOKEN

TEXTS = ["", "Wren", "Fährfrau 渡し守 🛶", "ipfs://" + "b" * 59]


def variant(kind, *fields):
    return {"__kind": kind, "fields": fields}


def attributes(values):
    return variant(
        "Attributes", {"attributeList": [{"key": k, "value": v} for k, v in values.items()]}
    )


def instructions(chance):
    """Yield each of ours, with the name and input of the makers' function for it."""
    asset, payer, authority, other = (Pubkey(chance.randbytes(32)) for _ in range(4))
    name, uri = chance.choices(TEXTS, k=2)
    values = {key: chance.choice(TEXTS) for key in chance.sample(TEXTS, chance.randrange(4))}
    plugins = [{"plugin": attributes(values), "authority": None}]
    made = {"asset": asset, "payer": payer, "name": name, "uri": uri, "plugins": plugins}
    yield core.create(asset, payer, name, uri, core.attributes(values)), "createV1", made
    editor, frozen = core.Editor(asset, payer, authority), chance.random() < 0.5
    who = {"asset": asset, "payer": payer, "authority": authority}
    holder = {"initAuthority": {"__kind": "Address", "address": other}}
    for ours, theirs in (
        (core.attributes(values), attributes(values)),
        (core.freeze(frozen), variant("FreezeDelegate", {"frozen": frozen})),
        (core.TRANSFER_DELEGATE, variant("TransferDelegate", {})),
    ):
        yield editor.delegate(ours, other), "addPluginV1", who | holder | {"plugin": theirs}
        yield editor.set(ours), "updatePluginV1", who | {"plugin": theirs}
        yield editor.remove(core.Plugin(ours[0])), "removePluginV1", who | {"pluginType": ours[0]}
    yield editor.update(name=name, uri=uri), "updateV1", who | {"newName": name, "newUri": uri}
    handover = who | {"newUpdateAuthority": variant("Address", other)}
    yield editor.update(updater=other), "updateV1", handover
    yield editor.update(uri=uri, updater=other), "updateV1", handover | {"newUri": uri}
    yield editor.transfer(other), "transferV1", who | {"newOwner": other}


def account(chance):
    def address():
        return Pubkey(chance.randbytes(32))

    bodies = [
        attributes({key: chance.choice(TEXTS) for key in chance.sample(TEXTS, 2)}),
        variant("FreezeDelegate", {"frozen": chance.random() < 0.5}),
        variant("PermanentFreezeDelegate", {"frozen": chance.random() < 0.5}),
        variant("UpdateDelegate", {"additionalDelegates": [address()]}),
        variant("Edition", {"number": 7}),
        *(variant(f"{kind}Delegate", {}) for kind in ("Transfer", "Burn", "PermanentTransfer")),
    ]
    roles = ("None", "Owner", "UpdateAuthority", "Address")
    plugins = [
        {"plugin": body, "authority": {"__kind": chance.choice(roles), "address": address()}}
        for body in chance.sample(bodies, chance.randrange(len(bodies) + 1))
    ]
    updater = variant(chance.choice(["None", "Address", "Collection"]), address())
    name, uri = chance.choices(TEXTS, k=2)
    base = {"owner": address(), "updateAuthority": updater, "name": name, "uri": uri}
    return ["write", base | {"seq": chance.choice([None, 9])}, plugins]


def test_instructions_are_the_makers():
    chance = random.Random(9)
    cases = [case for _ in range(20) for case in instructions(chance)]
    ours = [
        [
            str(step.program_id),
            [[str(meta.pubkey), meta.is_signer, meta.is_writable] for meta in step.accounts],
            step.data.hex(),
        ]
        for step, _, _ in cases
    ]
    assert ours == makers.ask([["instruction", name, given] for _, name, given in cases])


def test_accounts_are_read_as_the_makers_read_them():
    chance, someone = random.Random(9), Pubkey.new_unique()
    accounts = list(map(bytes.fromhex, makers.ask([account(chance) for _ in range(200)])))
    # The other tests' stand-ins for assets are held to the same reference.
    plugins = [(core.attributes({"a": "b"}), None), (core.freeze(True), someone)]
    accounts.append(asset_bytes(someone, someone, "ipfs://x", plugins))
    assert list(map(makers.as_we_read, accounts)) == makers.read(accounts)


@given(st.data())
def test_an_account_that_is_cut_or_garbled_never_raises(data):
    someone = Pubkey(bytes(range(32)))
    whole = asset_bytes(someone, someone, "u", [(core.attributes({"a": "b"}), someone)])
    at = data.draw(st.integers(0, len(whole) - 1))
    cut = assets.decode(someone, Account(core.PROGRAM, 1, whole[:at]))
    assert cut is None or not cut.plugins
    garbled = whole[:at] + data.draw(st.binary(min_size=1, max_size=4)) + whole[at + 1 :]
    assert isinstance(
        assets.decode(someone, Account(core.PROGRAM, 1, garbled)), assets.Asset | None
    )
    assert assets.decode(someone, Account(TOKEN, 1, whole)) is None
