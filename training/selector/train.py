"""Train the Selector, and write its weights into the package. training/README.md explains it."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from forbocai_py.answers.evidence import evidence_of, framed
from forbocai_py.answers.options import SMALL_TALK, Move, Option
from forbocai_py.cortex.catalogue import DEFAULT_EMBEDDING_MODEL
from forbocai_py.cortex.embedding import load_embedder
from forbocai_py.protocol.files import WEIGHTS
from forbocai_py.protocol.vectors import Encodes

from ..saving import resume, save_checkpoint
from . import corpus
from .examples import Example, examples, is_held_out
from .network import Case, Selector, WordSelector
from .variants import variants

_RATE, _HEAD_RATE, _WARM_UP, _BATCH, _CHECKPOINT_STEPS = 1.5e-3, 3e-3, 0.04, 24, 100
# This share of the questions lose their answer, so that the model learns to pass a near miss by.
_UNANSWERED = 0.07
_CONTRAST = 0.3
_MOVES = list(Move)
_TALK = torch.tensor([move in SMALL_TALK for move in Move])


def _case(example: Example, encoder: Encodes) -> Case:
    turn, situation, places = example
    found = evidence_of(situation, encoder.plain)
    right = torch.zeros(len(places), len(found.moves), dtype=torch.bool)
    for row, some in zip(right, places, strict=True):
        row[some] = True
    answers = [situation.options[place] for some in places for place in some]
    factual = all(each.move in (Move.CELL, Move.SENTENCE, Move.VALUE) for each in answers)
    revealing = [factual and "?" in turn.heard and _tells(o, answers) for o in situation.options]
    return Case(
        *framed(situation, encoder.tokens),
        torch.tensor(found.context),
        torch.tensor(found.features).half(),
        torch.tensor(found.moves),
        torch.tensor(found.owners),
        torch.tensor(found.places),
        torch.tensor(found.vectors).half(),
        right if turn.all else right.any(0, keepdim=True),
        torch.tensor(revealing),
    )


def _tells(option: Option, answers: Sequence[Option]) -> bool:
    """Whether the option is one of `answers`, or has the same note or column."""
    return any(
        option == each
        or (each.title and option.title == each.title)
        or (each.field and option.field == each.field)
        for each in answers
    )


def _cases_in(path: Path, encoder: Encodes) -> Iterator[tuple[bool, Case]]:
    """Yield each case, and whether it is held out. A held-out line has no variants."""
    for character in corpus.read(path):
        held_out = is_held_out(character)
        for example in examples(character):
            for each in (example, *(() if held_out else variants(example))):
                yield held_out, _case(each, encoder)


def _cases(cache: Path) -> tuple[list[Case], list[Case]]:
    """Return the cases to train on, and those held out. Each file's are kept in `cache`."""
    encoder = load_embedder(DEFAULT_EMBEDDING_MODEL, lambda _progress: None).encoder
    cache.mkdir(parents=True, exist_ok=True)
    cases: tuple[list[Case], list[Case]] = ([], [])
    for path in sorted(corpus.DATA.glob("*.txt")):
        kept = cache / f"{path.stem}.pt"
        if encoder and not (kept.exists() and kept.stat().st_mtime > path.stat().st_mtime):
            torch.save(list(_cases_in(path, encoder)), kept)
        for held_out, case in torch.load(kept, weights_only=False):
            cases[held_out].append(case)
    return cases


def _loss(scores: Tensor, case: Case, chance: random.Random) -> Tensor:
    right = case.right
    if case.revealing.any() and chance.random() < _UNANSWERED:
        scores = scores.masked_fill(case.revealing, -1e4)
        right = (case.moves == _MOVES.index(Move.UNKNOWN))[None]
    return -scores.log_softmax(0).masked_fill(~right, -1e4).logsumexp(1).mean()


@torch.no_grad()
def _score(model: torch.nn.Module, cases: Sequence[Case]) -> dict[str, float]:
    """Return how often the likeliest option is right, where any small talk is right for another."""
    hits: dict[str, list[bool]] = defaultdict(list)
    model.eval()
    for start in range(0, len(cases), _BATCH):
        batch = cases[start : start + _BATCH]
        for case, scores in zip(batch, model(batch), strict=True):
            right, talk, best = case.right.any(0), _TALK[case.moves], scores.argmax()
            hit = bool(right[best] or (talk[best] and (right & talk).any()))
            first = int(right.int().argmax())
            hits["all"].append(hit)
            hits["talk" if talk[first] else _MOVES[case.moves[first]].value].append(hit)
            hits["kind of talk"] += [bool(right[best])] * bool(talk[first])
    model.train()
    return {name: round(100 * sum(v) / len(v), 1) for name, v in hits.items() if len(v) >= 20}


def _train(
    model: Selector | WordSelector,
    cases: tuple[list[Case], list[Case]],
    epochs: int,
    checkpoint: Path,
) -> None:
    named = list(model.named_parameters())
    groups = [
        {"params": [each for name, each in named if ("adapter" in name) == tuned]}
        for tuned in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.03)
    seen, held_out = cases
    each_pass = len(seen) // _BATCH
    steps, began = epochs * each_pass, time.monotonic()
    for step in range(resume(checkpoint, model, optimiser), steps):
        order = random.Random(step // each_pass).sample(seen, len(seen))
        batch, chance = order[step % each_pass :: each_pass][:_BATCH], random.Random(step)
        share = min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
        for group, rate in zip(optimiser.param_groups, (_RATE, _HEAD_RATE), strict=True):
            group["lr"] = rate * share
        torch.manual_seed(step)
        losses = [_loss(*pair, chance) for pair in zip(model(batch), batch, strict=True)]
        extra = _CONTRAST * model.contrast(batch) if isinstance(model, Selector) else 0
        (torch.stack(losses).mean() + extra).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
            save_checkpoint(checkpoint, step + 1, model, optimiser)
        if (step + 1) % each_pass == 0:
            seconds = time.monotonic() - began
            print(
                f"Step {step + 1} of {steps}, {seconds:.0f} s:", _score(model, held_out), flush=True
            )


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--folder", type=Path, default=Path("build/selector"), help="for checkpoints"
    )
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--stages", nargs="+", choices=("words", "encoder"))
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    cases = _cases(options.folder / "cases")
    print(f"Training on {len(cases[0])} lines, and holding out {len(cases[1])}", flush=True)
    for stage in options.stages or ("words", "encoder"):
        torch.manual_seed(0)
        model = (WordSelector if stage == "words" else Selector)(cases[0][0])
        _train(model, cases, options.epochs, options.folder / f"{stage}.pt")
        model.export(options.output)


if __name__ == "__main__":
    main()
