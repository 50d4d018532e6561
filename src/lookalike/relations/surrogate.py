"""LIME's linear model of the scores, and how sure its weights are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
#: (rows, n): which of n segments each row shows.
Masks = NDArray[np.bool_]
#: Masks in, the class's probability under each out.
Game = Callable[[Masks], Floats]

KERNEL_WIDTH = 0.25
_RERUNS = 4000
_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """numpy's and scipy's idle threads spin against each other and against torch's, which triples the time."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


@dataclass(frozen=True)
class Surrogate:
    weights: Floats
    covariance: Floats  # of the weights, between reruns
    fit: float  # R², weighted by nearness
    masked_mean: float  # of the score, when each segment shows with probability 1/2


def nearness(masks: Masks) -> Floats:
    """lime's kernel, of the cosine distance from the whole image."""
    return np.exp(-(((1 - np.sqrt(masks.mean(axis=1))) / KERNEL_WIDTH) ** 2) / 2)


@one_thread()
def regress(columns: Masks | Floats, scores: Floats, weights: Floats, ridge: float = 0) -> tuple[Floats, Floats]:
    """Weighted ridge regression with a free intercept, as lime fits it: the slopes and their covariance.

    The covariance is the jackknife's (HC3), as scores scatter far more under some masks than under others. It also
    holds the square of what the ridge takes off the slopes, which is all of their error when the fit is perfect.
    """
    centred = columns - np.average(columns, axis=0, weights=weights)
    scores = scores - np.average(scores, weights=weights)
    weighted = centred * weights[:, None]
    inverse = linalg.pinvh(weighted.T @ centred + ridge * np.eye(centred.shape[1]), rtol=1e-12)
    pull = weighted @ inverse
    slopes = scores @ pull
    shrunk = ridge * inverse @ slopes
    leverage = np.einsum("ij,ij->i", pull, centred) + weights / weights.sum()
    pull *= ((scores - centred @ slopes) / (1 - leverage).clip(1e-12))[:, None]
    return slopes, pull.T @ pull + np.outer(shrunk, shrunk)


def assessed(weights: Floats, covariance: Floats, masks: Masks, scores: Floats, shares: Floats | None) -> Surrogate:
    """`shares` is how much each row counts for, if they were not drawn evenly."""
    near = nearness(masks) * (1 if shares is None else shares)
    left, total = (np.cov(values, aweights=near, ddof=0) for values in (scores - masks @ weights, scores))
    fit = float(1 - left / total) if np.ptp(scores) and total else 1.0
    return Surrogate(weights, covariance, fit, float(np.average(scores, weights=shares)))


def fit_as_lime(masks: Masks, scores: Floats) -> Surrogate:
    return assessed(*regress(masks, scores, nearness(masks), ridge=1), masks, scores, None)


def every_mask(n: int) -> Masks:
    """(2 ** n, n). Row r shows the segments whose bits are set in r."""
    return (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(bool)


def fit_exactly(game: Game, n: int) -> Surrogate:
    """From every mask: what LIME's weights tend to as its samples grow."""
    masks = every_mask(n)
    scores = game(masks)
    return assessed(regress(masks, scores, nearness(masks))[0], np.zeros((n, n)), masks, scores, None)


def ranked(values: Floats) -> NDArray[np.intp]:
    """Segments by signed value, highest first, along the last axis."""
    return np.argsort(-values, kind="stable")


@one_thread()
def rerun_chance(values: Floats, covariance: Floats, k: int) -> float:
    """The chance that a rerun with another seed gives the same top k, as a set.

    The truth lies about this run as a rerun lies about the truth, so reruns are drawn with twice the covariance.
    """
    if not covariance.any():
        return 1.0
    draw = np.random.default_rng(0).multivariate_normal
    reruns = draw(values, 2 * covariance, _RERUNS, check_valid="ignore", method="eigh")[:, ranked(values)]
    return float(np.mean(reruns[:, :k].min(axis=1) >= reruns[:, k:].max(axis=1, initial=-np.inf)))
