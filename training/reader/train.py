"""Train the Reader, and write its weights into the package. training/README.md explains it."""

import argparse
import random
from pathlib import Path

import torch

from forbocai_py.cortex.catalogue import DEFAULT_EMBEDDING_MODEL
from forbocai_py.cortex.embedding import load_embedder
from forbocai_py.protocol.files import WEIGHTS

from . import corpus, encoder, public, scorer, word_model
from .labels import is_held_out

_STAGES = ["words", "encoder", "scorer"]


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--taskmaster", type=Path, required=True, help="its checkout")
    parser.add_argument("--polyai", type=Path, required=True, help="its checkout")
    parser.add_argument("--checkpoint", type=Path, default=Path("build/reader.pt"))
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--share", type=float, default=1.0, help="of the games, for a curve")
    parser.add_argument("--stages", nargs="+", choices=_STAGES, default=_STAGES)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    games = [game for path in sorted(corpus.DATA.glob("*.txt")) for game in corpus.read(path)]
    games += public.games(options.taskmaster, options.polyai)
    held_out = list(filter(is_held_out, games))
    seen = [game for game in games if not is_held_out(game)]
    seen = random.Random(0).sample(seen, round(options.share * len(seen)))
    for name, some in (("Training on", seen), ("Holding out", held_out)):
        turns = [turn for game in some for turn in game.turns]
        print(f"{name} {len(turns)} lines, {sum(len(turn.parts) for turn in turns)} parts")
    for folder in (options.checkpoint.parent, options.output):
        folder.mkdir(parents=True, exist_ok=True)
    if "words" in options.stages:
        word_model.train(seen, held_out, options.output)
    if "encoder" in options.stages:
        encoder.train(seen, held_out, options.epochs, options.checkpoint, options.output)
    if "scorer" in options.stages:
        tuned = load_embedder(DEFAULT_EMBEDDING_MODEL, lambda _progress: None).encoder
        if tuned is None or options.output != WEIGHTS:
            parser.error("the scorer is fitted to the encoder that is in the package")
        scorer.train(held_out, tuned, options.output)


if __name__ == "__main__":
    main()
