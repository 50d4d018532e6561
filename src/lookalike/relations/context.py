"""Does a pair's term hold when a little of the rest of the image is shown? The relations paper's Eq. 3 and 4."""

from typing import Any

import numpy as np
import polars as pl
from scipy import ndimage

from lookalike.relations.result import Relations
from lookalike.relations.scene import Scene
from lookalike.relations.surrogate import Game

LEAST_TERM, MOST_PAIRS, CONTEXTS = 0.001, 20, (1, 2, 3)
_COLUMNS = dict.fromkeys(("first", "second", "context"), pl.Int64) | {"alone": pl.Float64, "within": pl.Float64}


def terms_in_context(game: Game, found: Relations) -> pl.DataFrame:
    """first, second, context, alone, within: the strongest pairs' terms by Eq. 1 and, with `context` segments shown,
    by Eq. 3. Those are the farthest from the pair, among the half with the smallest weights in size."""
    n, rows = len(found.weights), []
    centres = np.array(ndimage.center_of_mass(np.ones(found.segments.shape), found.segments, np.arange(n)))
    minor = np.argsort(np.abs(found.weights), kind="stable")[: n // 2]
    pairs = found.pair_table().filter(pl.col("first") < pl.col("second"), pl.col("effect").abs() >= LEAST_TERM)
    for i, j, alone in pairs.sort(pl.col("effect").abs(), descending=True, maintain_order=True)[:MOST_PAIRS].rows():
        others = np.setdiff1d(minor, [i, j])
        away = np.linalg.norm(centres[others, None] - centres[[i, j]], axis=2).min(axis=1)
        for count in CONTEXTS[: len(others)]:
            masks = np.zeros((4, n), bool)
            masks[:, others[np.argsort(-away, kind="stable")[:count]]] = True
            masks[:, i], masks[:, j] = [0, 1, 0, 1], [0, 0, 1, 1]
            rows.append((i, j, count, alone, float(game(masks) @ [1, -1, -1, 1])))
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def terms_of_scene(scene: Scene, found: dict[str, Any]) -> pl.DataFrame:
    return terms_in_context(scene.open(), Relations(**found))


def error(term: pl.Expr) -> pl.Expr:
    """Eq. 4 as printed, which is signed, and 0 where the two agree."""
    return (pl.col("within") - term) / pl.col("within")


def similarity(term: pl.Expr) -> pl.Expr:
    return (1 - error(term).abs()).clip(0).fill_nan(1)
