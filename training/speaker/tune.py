"""Train the Speaker's adapter, and write it into the package. training/README.md explains it."""

import argparse
import itertools
import random
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import examples
import torch
from decoder import Decoder
from torch import Tensor

from forbocai_py.cortex.catalogue import DEFAULT_MODEL
from forbocai_py.cortex.library import model_file
from forbocai_py.cortex.native import NativeModel
from forbocai_py.protocol.files import WEIGHTS

_RATE, _WARM_UP_STEPS, _DECAY_SHARE = 8e-4, 15, 0.6
_HELD_OUT, _CHECKPOINT_STEPS = 4, 15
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


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkpoint", type=Path, default=Path("build/speaker.pt"))
    parser.add_argument("--steps", type=int, default=466, help="one character each")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--output", type=Path, default=WEIGHTS / "speaker-adapter.gguf")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    base = model_file(DEFAULT_MODEL, lambda _progress: None)
    model, tokenize = Decoder(base), NativeModel(base, vocab_only=True).tokenize
    cast = [each for path in sorted(examples.DATA.glob("*.txt")) for each in examples.read(path)]
    shuffler = random.Random(0)
    shuffler.shuffle(cast)
    held_out, seen = cast[:_HELD_OUT], cast[_HELD_OUT:]
    passes = (shuffler.sample(seen, len(seen)) for _ in itertools.count())
    order = list(itertools.islice(itertools.chain.from_iterable(passes), options.steps))
    optimiser = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.98), fused=True)
    done, began, losses = 0, time.monotonic(), []
    options.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if options.checkpoint.exists():
        done, weights, moments = torch.load(options.checkpoint)
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step, character in enumerate(order[done:], done + 1):
        left = (len(order) + 1 - step) / (_DECAY_SHARE * len(order))
        optimiser.param_groups[0]["lr"] = _RATE * min(1, step / _WARM_UP_STEPS, left)
        (loss := _loss(model, character, tokenize)).backward()  # type: ignore[no-untyped-call]
        losses.append(loss.item())
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if step % _CHECKPOINT_STEPS == 0 or step == len(order):
            scratch = options.checkpoint.with_suffix(".new")
            torch.save((step, model.state_dict(), optimiser.state_dict()), scratch)
            scratch.replace(options.checkpoint)
            model.export(options.output)
            mean, seconds = statistics.mean(losses[-_CHECKPOINT_STEPS:]), time.monotonic() - began
            print(f"Step {step} of {len(order)}: loss {mean:.3f}, {seconds:.0f} s", flush=True)
    print(f"Loss on held-out characters: {_score(model, held_out, tokenize):.3f}")


if __name__ == "__main__":
    main()
