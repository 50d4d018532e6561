"""Maps that owe nothing to a network: the floors under a score, and the ceiling over it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from PIL import Image
from skimage.filters import sobel

from lookalike.comparison import no_scores, score_table
from lookalike.gaze.elsewhere import Elsewhere
from lookalike.gaze.maps import each_image
from lookalike.gaze.scorer import Scorer
from lookalike.images import read_rgb
from lookalike.progress import track
from lookalike.rasters import gaussians

CENTRE, EDGES, ELSEWHERE, PEERS = "centre", "edges", "elsewhere", "peers"
_EDGE_SIDE = 256


def centre_maps(images: pl.DataFrame) -> dict[str, dict[str, NDArray[np.floating]]]:
    """For each image the same central Gaussian, with SDs a quarter of each side."""
    profile = gaussians(128, np.array([63.5]), 32)
    return {CENTRE: dict.fromkeys(images["image"], profile @ profile.T)}


def edge_maps(files: Sequence[Path]) -> list[NDArray[np.float32]]:
    """Sobel's edge strength of each image's brightness, at no more than 256 pixels a side."""
    maps = []
    for file in track(files, "Finding edges, in images"):
        grey = Image.fromarray(read_rgb(file).mean(axis=2))
        grey.thumbnail((_EDGE_SIDE, _EDGE_SIDE))
        maps.append(sobel(np.asarray(grey)))
    return maps


def elsewhere_table(
    names: Sequence[str], points: pl.DataFrame, images: pl.DataFrame, metrics: Sequence[str]
) -> pl.DataFrame:
    """`score_table` of the named images, each predicted by these observers' gaze on all the others."""
    elsewhere = Elsewhere(points, images)
    maps = {name: elsewhere.counts(name) for name in names}
    predictor = {"method": ELSEWHERE, "run": 0, "blurred": True, "maps": maps}
    return score_table([predictor], points, images.with_columns(blur="sigma"), metrics)


def peer_table(
    names: Sequence[str], points: pl.DataFrame, images: pl.DataFrame, metrics: Sequence[str]
) -> pl.DataFrame:
    """`score_table` of the named images, with each observer predicted by the mean map of the others."""
    elsewhere, tables = Elsewhere(points, images), [no_scores(metrics)]
    for image, gaze in each_image(points, images.filter(pl.col("image").is_in(names)), "Scoring peers, in images"):
        scorer, total = Scorer(image, gaze, elsewhere), gaze.rasters.sum(axis=0)
        for i, observer in enumerate(gaze.observers):
            scores = scorer.score(total - gaze.rasters[i], metrics, slice(i, i + 1))
            tables.append(pl.DataFrame({"image": image, "observer": observer, "method": PEERS, "run": 0} | scores))
    return pl.concat(tables, how="vertical_relaxed", rechunk=True).fill_nan(None)
