"""Exact Shapley values and interactions, from the scores of `every_mask`."""

import math
from itertools import combinations

import numpy as np
from scipy.special import comb

from lookalike.relations.surrogate import Floats


def _index(table: Floats, members: tuple[int, ...]) -> float:
    """What these segments add only together, averaged over contexts, with each size of context counting alike."""
    n = int(math.log2(len(table)))
    gains = table.reshape((2,) * n).T
    for member in members:
        gains = np.diff(gains, axis=member)
    others = n - len(members)
    return float((gains.ravel() / comb(others, np.bitwise_count(np.arange(gains.size)))).sum() / (others + 1))


def shapley_values(table: Floats) -> Floats:
    return np.array([_index(table, (i,)) for i in range(int(math.log2(len(table))))])


def shapley_interactions(table: Floats) -> Floats:
    """Grabisch and Roubens's index for each pair, in the order of `np.triu_indices`."""
    return np.array([_index(table, pair) for pair in combinations(range(int(math.log2(len(table)))), 2)])
