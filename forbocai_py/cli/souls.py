"""`forbocai soul`: look at, sign, publish and fetch Souls, and move them in and out of saves."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..agent import Agent
from ..cortex import catalogue
from ..cortex.cortex import Cortex
from ..logic.typed_keys import UNKNOWN
from ..memory.events import is_private
from ..protocol.definitions import Persona
from ..protocol.errors import ForbocError
from ..soul import departure, format, privacy, signing
from ..soul.arrival import Arrival, content_of
from ..soul.ipfs import Ipfs
from ..soul.terms import SoulPolicy, SoulReport
from ..world import World
from .output import model_progress, show, show_labelled

app = typer.Typer(help="Carry characters between saves, games and players.", no_args_is_help=True)

_Source = Annotated[str, typer.Argument(help="A Soul's file or CID.")]
_Save = Annotated[Path, typer.Argument(help="A save slot.")]
_Out = Annotated[Path, typer.Argument(help="The file to write: JSON, or CAR if it ends in .car.")]
_AgentId = Annotated[str, typer.Option("--agent", metavar="ID", help="The agent in the save.")]
_Api = Annotated[str, typer.Option(metavar="URL", help="A Kubo node's API.")]
_Gateway = Annotated[str, typer.Option(metavar="URL", help="An IPFS gateway.")]
_Trust = Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Demand such a signer.")]
_Keys = Annotated[list[str] | None, typer.Option(metavar="KEY", help="A state key to accept.")]
_Items = Annotated[list[str] | None, typer.Option(metavar="ITEM", help="An item to accept.")]
_Key = Annotated[Path | None, typer.Option(metavar="FILE", help="A keypair. By default, your own.")]
_Conversations = Annotated[bool, typer.Option(help="Include what players typed, and the replies.")]
_Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]
_Day = Annotated[float, typer.Option(metavar="SECONDS", help="The length of the game's day.")]
_GAME_DAY = 1200.0


@app.command("show")
def show_soul(
    source: _Source,
    trust: _Trust = None,
    api: _Api = "",
    gateway: _Gateway = "",
    as_json: _Json = False,
) -> None:
    """Say what a Soul holds and who signed it. It fails if the Soul would be refused."""
    policy = SoulPolicy(trusted_signers=trust or (), ipfs=Ipfs(api=api, gateway=gateway))
    arrival = Arrival(source, policy)
    _print(arrival.report(), as_json)
    arrival.require_trust()


@app.command()
def export(
    save: _Save,
    out: _Out,
    agent_id: _AgentId = "chat",
    name: Annotated[str, typer.Option(metavar="TEXT", help="What it is called.")] = "",
    persona: Annotated[str, typer.Option(metavar="TEXT", help="Who it is.")] = "",
    conversations: _Conversations = False,
    day_length: _Day = _GAME_DAY,
) -> None:
    """Write the Soul of an agent in a save. Give its persona, unless it came from a Soul."""
    with _world(save, day_length, must_hold=agent_id) as world:
        character = Persona(display_name=name, description=persona)
        agent = Agent.create(persona=character, id=agent_id, world=world)
        record = agent._mind.record
        if UNKNOWN in record.typed_keys:
            record.typed_keys = set(privacy.holding_text(record.state))
        document = agent.export_soul(out, conversations=conversations)
        withheld = [k for k, v in record.state.items() if document["state"].get(k) != v]
    if withheld:
        keys = ", ".join(withheld)
        show(f"Left out, as they may hold typed words: {keys}. See --conversations.", stderr=True)
    if not document["persona"]:
        show("A save holds no persona, so this Soul has none. See --persona.", stderr=True)
    show(f"Wrote {out}. Memories: {len(document['memories']):,}")


def _adopt(
    context: typer.Context,
    source: _Source,
    save: _Save,
    agent_id: _AgentId = "chat",
    rule: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=RULE", help="For a merge: keep, take, average, max or union."),
    ] = None,
    accept_state: _Keys = None,
    accept_item: _Items = None,
    trust: _Trust = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Change nothing.")] = False,
    embedding_model: Annotated[
        str, typer.Option(metavar="NAME", help="The game's embedding model, or none.")
    ] = catalogue.DEFAULT_EMBEDDING_MODEL,
    day_length: _Day = _GAME_DAY,
    api: _Api = "",
    gateway: _Gateway = "",
    as_json: _Json = False,
) -> None:
    merging = context.info_name == "merge"
    policy = SoulPolicy._of(
        {
            "trusted_signers": trust or (),
            "accept_state": accept_state,
            "accept_items": accept_item,
            "rules": {key: how for key, _, how in (each.rpartition("=") for each in rule or ())},
            "ipfs": Ipfs(api=api, gateway=gateway),
        }
    )
    document = Arrival(source, policy).document
    embedding = None if dry_run or embedding_model.lower() == "none" else embedding_model
    with _world(save, day_length, must_hold=agent_id if merging else None) as world:
        with model_progress() as report:
            cortex = Cortex.init(None, embedding_model=embedding, on_progress=report)
        with cortex:
            agent = Agent.create(cortex, id=agent_id, world=world)
            adopt = agent.merge_soul if merging else agent.import_soul
            outcome = adopt(document, policy, dry_run=dry_run, on_progress=_show_progress)
        if not dry_run:
            world.save_slot(save)
    _print(outcome, as_json)
    if not as_json:
        show(
            f"Memories that '{agent_id}' {'would gain' if dry_run else 'gained'}: {outcome.added:,}"
        )


app.command("import", help="Make an agent in a save become a Soul. A new save is made.")(_adopt)
app.command("merge", help="Add a Soul's memories and state to an agent in a save.")(_adopt)


@app.command()
def keygen(key: _Key = None) -> None:
    """Make a keypair in Solana's format, and print its address."""
    signing.make_key(path := key or signing.own_key_file())
    show(f"Wrote {path}. Keep it to yourself. Its address is:", stderr=True)
    show(signing.address(signing.read_key(path)))


@app.command()
def sign(file: Annotated[Path, typer.Argument(help="A Soul's file.")], key: _Key = None) -> None:
    """Sign a Soul in place, as it is now."""
    document = signing.signed(Arrival(file, SoulPolicy()).document, signing.read_key(key or True))
    departure.write(departure.encoded(document), file)
    show(f"Signed by {document['signer']}")


@app.command()
def publish(source: _Source, api: _Api = "", conversations: _Conversations = False) -> None:
    """Add and pin a Soul, and print its CID. With no --api, it stays on this machine."""
    store = Ipfs(api=api)
    arrival = Arrival(content := content_of(source, store), SoulPolicy())
    if any(is_private(memory.metadata) for memory in arrival.soul.memories):
        cause = "The Soul holds a private event."
        raise ForbocError("invalid_input", cause, "Import it, and export it again.")
    if (report := arrival.report()).conversations and not conversations:
        cause = f"The Soul holds what players typed (exchanges of talk: {report.conversations:,})."
        raise ForbocError("invalid_input", cause, "Export it without, or give --conversations.")
    cid = store._add(content)
    if api:
        show(f"All of it is public now (exchanges of talk: {report.conversations:,}).", stderr=True)
    show(cid)


@app.command()
def fetch(source: _Source, out: _Out, api: _Api = "", gateway: _Gateway = "") -> None:
    """Write a Soul to a file, once its bytes are found to match its CID."""
    Arrival(content := content_of(source, Ipfs(api=api, gateway=gateway)), SoulPolicy())
    departure.write(content, out)
    show(f"Wrote {out}")


@app.command()
def schema() -> None:
    """Print the format's JSON Schema."""
    show(json.dumps(format.schema(), indent=1))


@contextmanager
def _world(save: Path, day_length: float, must_hold: str | None) -> Iterator[World]:
    """A save holds no day length. One on the real clock has real days."""
    with World() as world:
        if must_hold is not None or save.exists():
            world.load_slot(save)
        if not world._is_real:
            world._day_length = World(day_length=day_length)._day_length
        if must_hold is not None and must_hold not in (held := world._stored_ids()):
            cause = f"{save} has no agent '{must_hold}'."
            raise ForbocError("unknown_agent", cause, f"Use --agent with: {', '.join(held[:20])}.")
        yield world


def _show_progress(done: int, total: int) -> None:
    if done % 500 == 0 or done == total:
        show(f"Embedded {done:,} of {total:,} memories", stderr=True)


def _print(report: SoulReport, as_json: bool) -> None:
    if as_json:
        show(json.dumps(report.to_dict(), indent=2))
        return
    lines = {
        "Soul": f"{report.display_name} ({report.id})" if report.display_name else report.id,
        "Persona": report.persona,
        "Signature": f"{report.signature}{report.signer and ', by '}{report.signer}",
        "Memories": f"{report.memories:,} (exchanges of talk: {report.conversations:,})",
        "State": json.dumps(report.state, ensure_ascii=False),
        "Changes": report.changes and json.dumps(report.changes, ensure_ascii=False),
        "Refused": ", ".join(report.refused_keys + report.refused_items),
        "Notes": " ".join(report.notes),
    }
    show_labelled(lines)
