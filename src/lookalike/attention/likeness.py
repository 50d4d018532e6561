"""Gradient maps that are scored and not kept: those of every checkpoint would fill a disk."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lookalike.attention.stored import CHUNK, explain_files
from lookalike.attention.variants import GRADIENT_METHODS, Variant
from lookalike.comparison import as_predictors, score_table
from lookalike.saved import SavedNetwork


def explain_and_score(
    network: SavedNetwork, files: Sequence[Path], points: pl.DataFrame, images: pl.DataFrame
) -> pl.DataFrame:
    """image, observer, method, nss, cc. `images` describes the files, in their order."""
    tables = []
    for start in range(0, len(files), CHUNK):
        found = explain_files(network, files[start : start + CHUNK], GRADIENT_METHODS, Variant())
        names = images["image"][start : start + CHUNK]
        maps = {method: dict(zip(names, values, strict=True)) for method, values in found.items()}
        tables.append(score_table(as_predictors(maps, 0), points, images).drop("run"))
    return pl.concat(tables)
