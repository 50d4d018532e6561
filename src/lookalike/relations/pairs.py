"""The relations paper's Eq. 1 and 2."""

import numpy as np

from lookalike.relations.surrogate import Floats, Game


def pair_terms(game: Game, n: int, printed: bool = False) -> Floats:
    """(n, n): f(i, j) - f(i) - f(j) + f(nothing), with 0 on the diagonal. As printed, the last term is missing."""
    alone, (first, second) = np.eye(n, dtype=bool), np.triu_indices(n, k=1)
    masks = np.concatenate([np.zeros((1, n), bool), alone, alone[first] | alone[second]])
    (empty,), singles, doubles = np.split(game(masks), [1, 1 + n])
    terms = np.zeros((n, n))
    terms[first, second] = doubles - singles[first] - singles[second] + (0 if printed else empty)
    return terms + terms.T


def with_pairs(weights: Floats, pairs: Floats) -> Floats:
    """A segment's weight, and half of each of its pair terms."""
    return weights + pairs.sum(axis=1) / 2
