"""The Selector: a small trained network that gives each option its chance of being the reply.

It reads the line and the agent's last one through an adapter on the embedding model, and compares
that with each option's texts. training/selector/network.py is the same network, for training.
"""

import numpy as np

from ..protocol.vectors import Embeds, Vector, weights
from ..understanding import default_model, softmax
from .evidence import Evidence, best_of_owner, evidence_of, framed
from .options import Situation


def chances(situation: Situation, embedder: Embeds | None) -> Vector:
    """Return a probability for each of the situation's options."""
    evidence = evidence_of(situation, default_model(embedder))
    if not (encoder := embedder and embedder.encoder):
        return softmax(_scores(weights("selector-words"), evidence))
    model, (tokens, split) = weights("selector-heads"), framed(situation, encoder.tokens)
    states = encoder.states(tokens, "selector")
    logits = _linear(model, "attention", states)
    logits[:split] += model["line_bias"]
    *queries, summary = np.array([softmax(column) for column in logits.T]) @ states
    units = np.array([query / np.linalg.norm(query) for query in queries])
    cosines = (evidence.vectors @ units.T)[evidence.places].reshape(len(evidence.moves), -1)
    # A thing may be meant by what one of its other fields says.
    best = best_of_owner(cosines[:, 2 * len(units)], evidence.owners)
    read = evidence._replace(
        context=np.concatenate([evidence.context, summary]),
        features=np.column_stack([evidence.features, cosines, best]),
    )
    return softmax(_scores(model, read))


def _scores(model: dict[str, Vector], evidence: Evidence) -> Vector:
    context = np.maximum(0, _linear(model, "context", evidence.context))
    rows = _linear(model, "first", evidence.features) + _linear(model, "steering", context)
    rows = np.maximum(0, rows + model["move_rows"][evidence.moves])
    rows = np.maximum(0, _linear(model, "second", rows))
    direct = (evidence.features * model["direct"][evidence.moves]).sum(1)
    prior = _linear(model, "prior", context)[evidence.moves]
    scores: Vector = _linear(model, "last", rows)[:, 0] + direct + prior
    return scores


def _linear(model: dict[str, Vector], name: str, rows: Vector) -> Vector:
    return rows @ model[f"{name}.weight"].T + model[f"{name}.bias"]
