"""Array functions behind the scores. NSS and CC against gaze are in gaze/maps.py, which needs no gaze raster."""

import numpy as np
from numpy.typing import NDArray

from lookalike.rasters import Floats, is_constant

_EPSILON = 2.2204e-16  # the MIT saliency benchmark's
_EVEN_SHARE = 0.01


def standardise(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """(P - mean) / SD, with the population SD. All NaN for a constant map, whose scores are undefined."""
    if is_constant(values):
        return np.full(values.shape, np.nan)
    centred = values - values.mean(dtype=np.float64)
    centred /= np.sqrt(np.vdot(centred, centred) / centred.size)
    return centred


def cc(first: NDArray[np.floating], second: NDArray[np.floating]) -> float:
    """Pearson's correlation between two maps."""
    return float((standardise(first) * standardise(second)).mean())


def auc(positives: NDArray[np.floating], negatives: NDArray[np.floating]) -> Floats:
    """For each positive, the share of negatives below it, with ties counted half. Their mean is the ROC's area."""
    ordered = np.sort(negatives, axis=None)
    return (ordered.searchsorted(positives, "left") + ordered.searchsorted(positives, "right")) / (2 * ordered.size)


def density(values: NDArray[np.floating]) -> Floats:
    """A map as a distribution over its pixels. One with negative values is first raised to start at 0."""
    raised = values.astype(np.float64) - min(values.min(), 0)
    return raised / raised.sum()


def sim(truths: Floats, predicted: Floats) -> Floats:
    """sum(min(Q, P)), the overlap of each of the densities (..., H, W) with one density (H, W)."""
    return np.minimum(truths, predicted).sum(axis=(-2, -1))


def entropy(densities: Floats) -> Floats:
    """In nats, for each of (..., H, W)."""
    return -np.einsum("...ij,...ij->...", densities, np.log(densities + _EPSILON))


def kl(truths: Floats, predicted: Floats, entropies: Floats | None = None) -> Floats:
    """sum(Q log(Q / P)) in nats, for each of the densities Q (..., H, W). Lower is better, and a zero costs dearly."""
    return -np.tensordot(truths, np.log(predicted + _EPSILON)) - (entropy(truths) if entropies is None else entropies)


def bits(probabilities: Floats, area: int) -> Floats:
    """log2 of a density's values, after a hundredth of it is spread evenly, so that no pixel is impossible.

    Information gain is the difference between two of these, at the fixated pixels.
    """
    return np.log2((1 - _EVEN_SHARE) * probabilities + _EVEN_SHARE / area)
