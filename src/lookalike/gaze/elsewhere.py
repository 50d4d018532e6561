"""Where people look on all the other images: their habits, which owe nothing to the image at hand."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lookalike.rasters import Floats

_GRID = 128
_MOST_POINTS = 100_000  # Every image is set against them, so without a limit time would grow with its square.


class Elsewhere:
    """Images may differ in size, so a place is a fraction of the width and of the height."""

    def __init__(self, points: pl.DataFrame, images: pl.DataFrame) -> None:
        self._points, self._images = points, images

    @cached_property
    def _places(self) -> pl.DataFrame:
        pixels = self._points.select("image", "observer", pl.col("x", "y").floor()).unique().sort(pl.all())
        return pixels.join(self._images, on="image", maintain_order="left").select(
            "image", down=(pl.col("y") + 0.5) / pl.col("height"), across=(pl.col("x") + 0.5) / pl.col("width")
        )

    @cached_property
    def _some_places(self) -> pl.DataFrame:
        return self._places[np.random.default_rng(0).permutation(len(self._places))[:_MOST_POINTS]]

    @cached_property
    def _by_image(self) -> dict[tuple[object, ...], pl.DataFrame]:
        return self._places.partition_by("image", as_dict=True)

    @cached_property
    def _everywhere(self) -> Floats:
        return _counts(self._places)

    def pixels(self, image: str, shape: tuple[int, int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows and the columns of other images' fixations, laid over an image of this shape."""
        return _pixels(self._some_places.filter(pl.col("image") != image), shape)

    def counts(self, image: str) -> Floats:
        """Other images' fixations, counted on a grid that spans the image. Blurred, it is their gaze map."""
        return self._everywhere - _counts(self._by_image.get((image,), self._places.clear()))


def _pixels(places: pl.DataFrame, shape: tuple[int, int]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return (places["down"].to_numpy() * shape[0]).astype(int), (places["across"].to_numpy() * shape[1]).astype(int)


def _counts(places: pl.DataFrame) -> Floats:
    counts = np.zeros((_GRID, _GRID))
    np.add.at(counts, _pixels(places, counts.shape), 1)
    return counts
