"""A cheap guess at the score of any mask, learnt from those scored so far."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

from lookalike.relations.surrogate import Floats, Masks, one_thread, regress

_REACH = np.float32(2)  # Opposite masks are alike by exp(-2 * _REACH).
_NOISE = 0.05  # as a share of the kernel's height
_ODDS = np.linspace(-30, 30, 481)
_NODES, _MASSES = special.roots_hermitenorm(21)
_ROWS = 256  # at a time, which stay in the processor's cache


class Guide:
    """A Gaussian process on the log odds, which add up far better than probabilities do.

    Its kernel is a linear one plus one of the Hamming distance. In both, segments with large effects count for more.
    """

    @one_thread()
    def __init__(self, masks: Masks, scores: Floats) -> None:
        odds, signs = special.logit(scores.clip(1e-9, 1 - 1e-9)), _signs(masks)
        effects = np.abs(regress(masks, odds, np.ones(len(odds)), ridge=1)[0]) + 1e-9
        self._keys = (signs * (effects + effects.mean()) / (2 * effects.sum())).T.astype(np.float32)
        gram = self._hamming(signs) + 1 + signs @ self._keys + _NOISE * np.eye(len(odds))
        inverse = linalg.inv(gram, assume_a="pos")
        self._dual = inverse @ (odds - odds.mean())
        self._level, self._slopes = odds.mean() + self._dual.sum(), self._keys @ self._dual
        missed = self._dual / np.diag(inverse)
        self._left_out = odds - missed
        # What the probability may be at each guess of the odds, if that misses as the left-out ones do.
        outcomes = special.expit(_ODDS[:, None] + missed.std() * _NODES)
        self._mean = np.average(outcomes, axis=1, weights=_MASSES)
        self._spread = np.sqrt(np.average((outcomes - self._mean[:, None]) ** 2, axis=1, weights=_MASSES))

    def _hamming(self, signs: NDArray[np.float32]) -> NDArray[np.float32]:
        overlap = (_REACH * signs) @ self._keys
        overlap -= _REACH
        return np.exp(overlap, out=overlap)

    @one_thread()
    def guess(self, masks: Masks, own: bool = False) -> tuple[Floats, Floats]:
        """The score to expect under each mask, and how far off that may be.

        With `own`, the masks begin with those that the guide learnt from, and each of these is guessed from the others.
        """
        parts, dual = [self._left_out] if own else [], self._dual.astype(np.float32)
        for row in range(len(dual) * own, len(masks), _ROWS):
            signs = _signs(masks[row : row + _ROWS])
            parts.append(self._level + signs @ self._slopes + self._hamming(signs) @ dual)
        odds = np.concatenate(parts)
        return np.interp(odds, _ODDS, self._mean), np.interp(odds, _ODDS, self._spread)


def _signs(masks: Masks) -> NDArray[np.float32]:
    return np.where(masks, np.float32(1), np.float32(-1))
