"""Every metric of a map against the observers of one image."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lookalike.gaze.elsewhere import Elsewhere
from lookalike.gaze.maps import ImageGaze
from lookalike.metrics import auc, bits, density, entropy, kl, sim
from lookalike.rasters import Floats, is_constant, rasterise

METRICS = ("nss", "cc")  # the attention paper's
ALL_METRICS = (*METRICS, "auc", "sauc", "sim", "kl", "ig")


class Scorer:
    """Keeps what the metrics need of the gaze, so that the second map costs less than the first."""

    def __init__(self, image: str, gaze: ImageGaze, elsewhere: Elsewhere) -> None:
        self._image, self._gaze, self._elsewhere = image, gaze, elsewhere

    @cached_property
    def _entropies(self) -> Floats:
        return entropy(self._gaze.rasters)

    @cached_property
    def _other_pixels(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return self._elsewhere.pixels(self._image, self._gaze.shape)

    @cached_property
    def _other_bits(self) -> Floats:
        habits = rasterise(self._elsewhere.counts(self._image), self._gaze.shape, self._gaze.sigma)
        return bits(density(habits)[self._gaze.pixels], habits.size)

    def score(self, values: Floats, metrics: Sequence[str], who: slice = slice(None)) -> dict[str, Floats]:
        """Each metric of an (H, W) map, for the observers in `who`. NaN where it is undefined."""
        gaze = self._gaze
        found = {name: scores[who] for name, scores in gaze.score(values).items()}
        if set(metrics) - set(found) and not is_constant(values):
            predicted, fixated = density(values), values[gaze.pixels]
            if "auc" in metrics:
                found["auc"] = gaze.by_observer(auc(fixated, values))[who]
            if "sim" in metrics:
                found["sim"] = sim(gaze.rasters[who], predicted)
            if "kl" in metrics:
                found["kl"] = kl(gaze.rasters[who], predicted, self._entropies[who])
            if "sauc" in metrics and len(self._other_pixels[0]):
                found["sauc"] = gaze.by_observer(auc(fixated, values[self._other_pixels]))[who]
            if "ig" in metrics and len(self._other_pixels[0]):
                found["ig"] = gaze.by_observer(bits(predicted[gaze.pixels], values.size) - self._other_bits)[who]
        return {name: found.get(name, np.full_like(found["nss"], np.nan)) for name in metrics}
