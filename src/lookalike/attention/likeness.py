"""Gradient maps that are scored and not kept: those of every checkpoint would fill a disk."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from lookalike.attention.stored import explain_files
from lookalike.attention.variants import GRADIENT_METHODS, Variant
from lookalike.comparison import as_predictors, score_table
from lookalike.saved import SavedNetwork


def explain_and_score(
    network: SavedNetwork, files: Sequence[Path], points: pl.DataFrame, images: pl.DataFrame
) -> pl.DataFrame:
    """image, observer, method, nss, cc. `images` describes the files, in their order."""
    found = explain_files(network, files, GRADIENT_METHODS, Variant())
    maps = {method: dict(zip(images["image"], values, strict=True)) for method, values in found.items()}
    return score_table(as_predictors(maps, 0), points, images).drop("run")
