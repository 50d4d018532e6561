"""The chance of finding a difference between two groups, from the variances of a fitted model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from lookalike.rasters import Floats
from lookalike.stats.design import Fitted
from lookalike.stats.intervals import ALPHA

MOST_OBSERVERS = 10_000


@dataclass(frozen=True)
class Variances:
    observer: float
    image: float
    group_by_image: float  # of half the gap between the groups, from image to image
    residual: float

    @staticmethod
    def of(fit: Fitted) -> "Variances":
        """From our model of one label's images."""
        parts = {(grouping, term == "(Intercept)"): sd**2 for grouping, term, sd in fit["random"].rows()}
        slope = parts.get(("image", False), 0)
        return Variances(parts["observer", True], parts["image", True], slope, parts["Residual", False])

    def power(self, d: float, observers: ArrayLike, images: int) -> Floats:
        """Of a two-sided test at 5%, with `observers` in each group who all see the images.

        The difference is d SDs of a trial. Its variance is 2 (observer + residual / images) / observers +
        4 group_by_image / images, and its degrees of freedom are Satterthwaite's.
        """
        n = np.asarray(observers, float)
        noise = 2 * self.residual / (n * images)
        of_observers, of_images = 2 * self.observer / n + noise, 4 * self.group_by_image / images + noise
        variance = of_observers + of_images - noise
        df = variance**2 / ((of_observers**2 + noise**2 / (images - 1)) / (2 * n - 2) + of_images**2 / (images - 1))
        shift = d * np.sqrt(sum(vars(self).values()) / variance)
        return stats.ncf.sf(stats.f.isf(ALPHA, 1, df), 1, df, np.clip(shift**2, 1e-12, 1e4))

    def observers_needed(self, d: float, images: int, power: float = 0.8) -> int | None:
        """In each group. None if no number will do, as when the images are too few."""
        counts = np.unique(np.geomspace(2, MOST_OBSERVERS, 4000).astype(int))
        enough = counts[self.power(d, counts, images) >= power]
        return int(enough[0]) if len(enough) else None
