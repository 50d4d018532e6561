"""Gaze maps, and scores against them.

An observer's map is a Gaussian on each fixated pixel, with zeros outside the image, scaled to sum 1. It is
smooth and separable, so some 80 x 80 coefficients hold it to about 1e-8, and NSS and CC need no raster.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lookalike.metrics import standardise
from lookalike.progress import track
from lookalike.rasters import Floats, gaussians


@lru_cache(maxsize=4)
def _kernel(length: int, sigma: float) -> Floats:
    return gaussians(length, np.arange(length), sigma)


@lru_cache(maxsize=32)
def _basis(length: int, sigma: float) -> tuple[Floats, Floats]:
    """Orthonormal columns that span every pixel's Gaussian, and each pixel's Gaussian in those columns."""
    centres = np.arange(-4 * sigma, length + 4 * sigma, max(sigma / 2, 0.5))
    basis = np.linalg.qr(gaussians(length, centres, sigma))[0] if len(centres) < length else np.eye(length)
    return basis, _kernel(length, sigma) @ basis


class ImageGaze:
    """All observers' gaze on one image. `points` has observer, x and y, all on the image."""

    def __init__(self, points: pl.DataFrame, shape: tuple[int, int], sigma: float) -> None:
        self.shape, self.sigma = shape, sigma
        self._area = shape[0] * shape[1]
        names, owners = np.unique(points["observer"].to_numpy().astype(str), return_inverse=True)
        self.observers: list[str] = names.tolist()
        where = (owners, points["y"].to_numpy().astype(int), points["x"].to_numpy().astype(int))
        each_once = np.unique(np.ravel_multi_index(where, (len(names), *shape)))
        self._owners, rows, columns = np.unravel_index(each_once, (len(names), *shape))
        #: The rows and the columns that were fixated, each once for each observer.
        self.pixels = rows, columns
        self._counts = np.bincount(self._owners)

        (self._down, down), (self._across, across) = _basis(shape[0], sigma), _basis(shape[1], sigma)
        maps = self._summed(down, across)
        totals = self._down.sum(axis=0) @ maps @ self._across.sum(axis=0)
        self._maps = (maps / totals[:, None, None]).reshape(len(names), -1)
        #: Sums over pixels of products of the centred maps, each of which has the mean 1 / area.
        self.products = self._maps @ self._maps.T - 1 / self._area

    def _summed(self, down: Floats, across: Floats) -> Floats:
        """For each observer, the sum over their pixels of the outer product of down[row] and across[column]."""
        rows, columns = self.pixels
        own = (self._owners == i for i in range(len(self.observers)))
        return np.stack([down[rows[mine]].T @ across[columns[mine]] for mine in own])

    @cached_property
    def rasters(self) -> Floats:
        """Each observer's map, (observers, H, W), exact to its far tails."""
        maps = self._summed(*(_kernel(length, self.sigma) for length in self.shape))
        maps /= maps.sum(axis=(1, 2), keepdims=True)
        return maps

    def by_observer(self, at_pixels: Floats) -> Floats:
        """Each observer's mean of a value for each of `pixels`."""
        return np.bincount(self._owners, at_pixels) / self._counts

    def score(self, values: NDArray[np.floating]) -> dict[str, Floats]:
        """NSS and CC of an (H, W) map against each observer; NaN if the map is constant."""
        standard = standardise(values)
        projected = (self._down.T @ standard @ self._across).ravel()
        return {
            "nss": self.by_observer(standard[self.pixels]),
            "cc": self._maps @ projected / np.sqrt(self._area * self.products.diagonal()),
        }

    def hits(self) -> Floats:
        """[i, j]: the mean of observer j's centred map at the pixels that i fixated, times the root of the area."""
        looks = self._summed(self._down, self._across).reshape(len(self._counts), -1) / self._counts[:, None]
        return (looks @ self._maps.T - 1 / self._area) * np.sqrt(self._area)


def each_image(points: pl.DataFrame, images: pl.DataFrame, what: str) -> Iterator[tuple[str, ImageGaze]]:
    """The gaze on each image that anyone looked at. `images` has image, width, height and sigma."""
    by_image = points.partition_by("image", as_dict=True)
    for name, width, height, sigma in track(images.select("image", "width", "height", "sigma").rows(), what):
        if (name,) in by_image:
            yield name, ImageGaze(by_image[name,], (height, width), sigma)
