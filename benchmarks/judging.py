"""Play the speech cases, shuffle several systems' replies for a judge, and count the verdicts."""

import argparse
import json
import random
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from forbocai_py import ActionSpec, Agent, Cortex, Lore, Persona

_CASES = Path(__file__).parent / "cases" / "speech" / "report"
_LETTERS = "ABCDEF"
_FACTS = Lore(text="A rope costs 5 coins.\nThe bridge closes at dusk.\nThe inn is by the well.")
_PLAIN_LINES = (
    *("Hello there.", "How much is a rope?", "That's a lot of money.", "Where is the inn?"),
    *("Who built it?", "I've had a terrible day.", "When does the bridge close?", "Thank you!"),
    *("You're useless.", "I'm going to win, you'll see.", "Give me a moment.", "Goodbye."),
)
Script = dict[str, Any]


def _conversations(cases: Path, most: int | None) -> Iterator[tuple[str, Script, list[Script]]]:
    for path in sorted(cases.glob("*.toml")):
        script = tomllib.loads(path.read_text("utf-8"))
        for number, talk in enumerate(script["conversations"][:most]):
            yield f"{path.stem}/{number}", script, talk["turns"]


def _data(script: Script) -> str:
    known = {key: script[key] for key in ("persona", "context", "actions")}
    return "\n".join([json.dumps(known, ensure_ascii=False), *(e["text"] for e in script["lore"])])


def _played(cortex: Cortex, script: Script, turns: list[Script]) -> Iterator[str]:
    """After each reply, the writer's own is played back, so that every system has one history."""
    actions, lore = (
        [ActionSpec(**e) for e in script["actions"]],
        [Lore(**e) for e in script["lore"]],
    )
    agent = Agent.create(cortex, Persona(**script["persona"]), {}, actions, lore=lore)
    for turn in turns:
        reply = agent.process(turn["say"], script["context"])
        done = reply.action.type not in ("SPEAK", "IDLE")
        yield reply.dialogue + f"  [{reply.action.type} {reply.action.payload}]" * done
        agent.override({"dialogue": turn["reply"]})


def _chatted(cortex: Cortex, script: Script, turns: list[Script]) -> Iterator[str]:
    """A plain chat prompt has all the data and the whole conversation, and no look-up."""
    name = script["persona"]["display_name"]
    system = f"{_data(script)}\nYou are {name}. Reply in character, in one or two short sentences."
    history = ""
    for turn in turns:
        history += f"Player: {turn['say']}\n"
        text = cortex.complete(f"{history}{name}:", system=system, max_tokens=48).text
        yield text.strip().removeprefix(f"{name}:").strip().partition("\n")[0]
        history += f"{name}: {turn['reply']}\n"


def _play(options: argparse.Namespace) -> None:
    replies, speak = {}, _chatted if options.chat else _played
    with Cortex.init(options.model, threads=1, timeout_ms=600_000, context_tokens=4096) as cortex:
        for name, script, turns in _conversations(options.cases, options.most):
            replies |= {f"{name}/{n}": line for n, line in enumerate(speak(cortex, script, turns))}
            options.files[0].write_text(json.dumps(replies), "utf-8")


def _voices(options: argparse.Namespace) -> None:
    """Have four personas reply to the same lines from the same facts. The file gets the key."""
    scripts = {n.partition("/")[0]: script for n, script, _ in _conversations(options.cases, 1)}
    personas = [s["persona"] | {"starting_memories": []} for s in list(scripts.values())[:4]]
    with Cortex.init(options.model, threads=1, timeout_ms=600_000) as cortex:
        agents = [Agent.create(cortex, Persona(**each), lore=[_FACTS]) for each in personas]
        said = [
            (number, f"PLAYER: {line} REPLY: {agent.process(line).dialogue}")
            for number, agent in enumerate(agents, 1)
            for line in _PLAIN_LINES
        ]
    random.Random(0).shuffle(said)
    options.files[0].write_text(json.dumps([number for number, _ in said]), "utf-8")
    print(*(f"PERSONA {n}: {json.dumps(each)}" for n, each in enumerate(personas, 1)), sep="\n")
    print(*(f"{n}. {line}" for n, (_, line) in enumerate(said, 1)), sep="\n")


def _order(turn: str, files: list[Path]) -> list[Path]:
    return random.Random(turn).sample(files, len(files))


def _sheet(options: argparse.Namespace) -> None:
    replies = {path: json.loads(path.read_text("utf-8")) for path in options.files}
    for name, script, turns in _conversations(options.cases, options.most):
        print(f"\n# GAME DATA\n{_data(script)}" * name.endswith("/0") + f"\n# CONVERSATION {name}")
        for number, turn in enumerate(turns):
            print(f"{name}/{number} PLAYER: {turn['say']}")
            for letter, path in zip(
                _LETTERS, _order(f"{name}/{number}", options.files), strict=False
            ):
                print(f"  {letter}: {replies[path][f'{name}/{number}']}")
            print(f"  (the conversation went on with: {turn['reply']})")


def _count(options: argparse.Namespace) -> None:
    """A verdict is a turn's name, and then a word of digits for each reply, one for a question."""
    lines = [line.split() for line in options.verdicts.read_text("utf-8").splitlines() if line]
    yeses: Counter[tuple[str, int]] = Counter()
    for turn, *verdicts in lines:
        for path, digits in zip(_order(turn, options.files), verdicts, strict=True):
            yeses.update({(path.stem, number): int(each) for number, each in enumerate(digits, 1)})
    for (system, question), count in sorted(yeses.items()):
        print(f"{system}, question {question}: {count} of {len(lines)}, {count / len(lines):.1%}")


def main() -> None:
    """Run the command."""
    commands = {"play": _play, "sheet": _sheet, "count": _count, "voices": _voices}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("files", type=Path, nargs="+", help="of replies, one for each system")
    parser.add_argument("--cases", type=Path, default=_CASES)
    parser.add_argument("--most", type=int, help="conversations with each character")
    parser.add_argument("--model", default="smollm2-360m")
    parser.add_argument("--chat", action="store_true", help="use a plain chat prompt")
    parser.add_argument("--verdicts", type=Path)
    options = parser.parse_args()
    commands[options.command](options)


if __name__ == "__main__":
    main()
