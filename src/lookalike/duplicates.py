"""Near-duplicate images, such as neighbouring frames of one video."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

from lookalike.images import read_rgb
from lookalike.progress import track

_SIDE, _LIGHTING, _CHUNK = 32, 2, 256


def thumbnails(files: Sequence[Path]) -> NDArray[np.float32]:
    """(N, 32, 32, 3)."""
    small = [
        Image.fromarray((read_rgb(file) * 255).round().astype(np.uint8)).resize((_SIDE, _SIDE), Image.Resampling.BOX)
        for file in track(files, "Looking for duplicates, in images")
    ]
    return np.array(small, np.float32)


def nearest_images(tested: Sequence[Path], learnt: Sequence[Path]) -> pl.DataFrame:
    """For each tested image: the position of the `nearest` learnt one, and their `similarity`, at most 1.

    That is the correlation of two thumbnails, less the mean of all (a border or a vignette that they share) and
    less their own slow changes of light. Training shows images mirrored and turned, so those views count too.
    """
    details = thumbnails([*tested, *learnt])
    details -= details.mean(axis=0)
    details -= gaussian_filter(details, (0, _LIGHTING, _LIGHTING, 0))
    details /= np.sqrt((details**2).sum(axis=(1, 2, 3), keepdims=True)).clip(min=1e-3)
    pool, rows = details[len(tested) :].reshape(len(learnt), -1), []
    for start in range(0, len(tested), _CHUNK):
        chunk = details[: len(tested)][start : start + _CHUNK]
        views = (np.rot90(side, turns, (1, 2)) for side in (chunk, chunk[:, ::-1]) for turns in range(4))
        similarity = np.max([view.reshape(len(chunk), -1) @ pool.T for view in views], axis=0)
        rows.append(pl.DataFrame({"nearest": similarity.argmax(axis=1), "similarity": similarity.max(axis=1)}))
    return pl.concat(rows)
