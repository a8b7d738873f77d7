"""Train the Speaker's adapter, and write it into the package. training/README.md explains it."""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from forbocai_py.cortex.catalogue import DEFAULT_MODEL
from forbocai_py.cortex.library import model_file
from forbocai_py.cortex.native import NativeModel
from forbocai_py.protocol.files import WEIGHTS

from ..saving import resume, save_checkpoint
from . import conversations, examples
from .decoder import Decoder

_RATES, _WARM_UP_STEPS, _DECAY_SHARE = (8e-4, 6e-4), 15, 0.6
_HELD_OUT, _CHECKPOINT_STEPS, _MOST_EXAMPLES, _REVISED = 4, 15, 12, 0.12
Cast = list[examples.Character]
Tokenize = Callable[[str], list[int]]


def _loss(model: Decoder, character: examples.Character, tokenize: Tokenize) -> Tensor:
    """Return the loss on the replies. Each example sees the heading and itself, as in a game."""
    tokens = tokenize(character.heading)
    shared, wanted = len(tokens), list[int]()
    places, owners = list(range(shared)), [0] * shared
    for number, (prompt, reply) in enumerate(character.examples, 1):
        asked, said = tokenize(prompt), tokenize(reply)
        wanted += range(len(tokens) + len(asked) - 1, len(tokens) + len(asked) + len(said) - 1)
        tokens += asked + said
        places += range(shared, shared + len(asked + said))
        owners += [number] * len(asked + said)
    ids, owner, rows = torch.tensor(tokens), torch.tensor(owners), torch.tensor(wanted)
    sees = ((owner[:, None] == owner) | (owner == 0)).tril()
    logits = model(ids, torch.tensor(places), sees, rows)
    return torch.nn.functional.cross_entropy(logits, ids[rows + 1])


@torch.no_grad()
def _score(model: Decoder, characters: Sequence[examples.Character], tokenize: Tokenize) -> float:
    return statistics.mean(float(_loss(model, each, tokenize)) for each in characters)


def _stages() -> tuple[list[Cast], Cast]:
    """Return the characters of each stage, one for a step, and those that are held out.

    The first stage has the numbered files. The second has conversations and instructions, and a
    little of the first so that it is not forgotten.
    """
    shuffler = random.Random(0)
    first, added = (
        [each for path in sorted(examples.DATA.glob(names)) for each in examples.read(path)]
        for names in ("*[0-9].txt", "instructions.txt")
    )
    shuffler.shuffle(first)
    held_out, first = first[:_HELD_OUT], first[_HELD_OUT:]
    added += conversations.characters()
    second = [piece for each in added for piece in _pieces(each)]
    second += shuffler.sample(first, round(_REVISED * len(first)))
    return [first, shuffler.sample(second, len(second))], held_out


def _pieces(character: examples.Character) -> Cast:
    count = -(-len(character.examples) // _MOST_EXAMPLES)
    return [replace(character, examples=character.examples[n::count]) for n in range(count)]


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, default=Path("build/speaker.pt"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--output", type=Path, default=WEIGHTS / "speaker-adapter.gguf")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    base = model_file(DEFAULT_MODEL, lambda _progress: None)
    model, tokenize = Decoder(base), NativeModel(base, vocab_only=True).tokenize
    stages, held_out = _stages()
    schedule = [
        (each, rate * min(1, (n + 1) / _WARM_UP_STEPS, (1 - n / len(cast)) / _DECAY_SHARE))
        for cast, rate in zip(stages, _RATES, strict=True)
        for n, each in enumerate(cast)
    ]
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), fused=True)
    done, began, losses = resume(options.checkpoint, model, optimiser), time.monotonic(), []
    for step, (character, rate) in enumerate(schedule[done:], done + 1):
        optimiser.param_groups[0]["lr"] = rate
        (loss := _loss(model, character, tokenize)).backward()  # type: ignore[no-untyped-call]
        losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % _CHECKPOINT_STEPS == 0 or step == len(schedule):
            save_checkpoint(options.checkpoint, step, model, optimiser)
            model.export(options.output)
            mean, seconds = statistics.mean(losses[-_CHECKPOINT_STEPS:]), time.monotonic() - began
            print(f"Step {step} of {len(schedule)}: loss {mean:.3f}, {seconds:.0f} s", flush=True)
    print(f"Loss on held-out characters: {_score(model, held_out, tokenize):.3f}")


if __name__ == "__main__":
    main()
