"""What an explanation with relationships holds."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lookalike.errors import LookalikeError
from lookalike.relations import pairs
from lookalike.relations.surrogate import Floats, ranked, rerun_chance

Z = 1.959964  # standard errors to either side of a 95% interval
_FAINT = 0.005


@dataclass(frozen=True)
class Relations:
    """With f(S) the class's probability when only the segments S are visible:

    weights: LIME's, (n,).
    pairs: f(i, j) - f(i) - f(j) + f(nothing), (n, n), symmetric, with 0 on the diagonal. The printed variant
        lacks the last term. All 0 if pairs were not asked for.
    """

    segments: NDArray[np.int64]  # (H, W), numbered 0 to n - 1 in the order of the given labels
    weights: Floats
    pairs: Floats
    target: int
    probability: float  # f(everything)
    empty: float  # f(nothing)
    masked_mean: float  # the mean of f with a random half hidden: how much signal the image gives LIME
    fit: float  # the surrogate's weighted R²
    passes: int  # images scored; a mask that is drawn twice is scored once
    samples: int
    covariance: Floats  # of the weights between seeds, and so of the importance: the pair terms are exact

    @property
    def importance(self) -> Floats:
        """The relations paper's Eq. 2: a segment's weight and half of each of its pair terms."""
        return pairs.with_pairs(self.weights, self.pairs)

    @property
    def intervals(self) -> Floats:
        """(n, 2): 95% intervals of the weights that endless samples would give."""
        return self.weights[:, None] + np.sqrt(np.diag(self.covariance))[:, None] * [-Z, Z]

    @property
    def warning(self) -> str:
        """What to mind in reading this result, if anything."""
        cautions = []
        if self.masked_mean < _FAINT and self.samples < 2 ** len(self.weights):
            cautions.append("The class barely survives masking, so the intervals and chances may be too sure.")
        if (self.importance - self.weights).std() > self.weights.std():
            cautions.append(
                "The pair terms vary more than LIME's weights do, so they decide the ranking with pairs. They come "
                "from images with all but one or two superpixels hidden, unlike any that the network learnt from."
            )
        return " ".join(cautions)

    def top(self, k: int, with_pairs: bool = True) -> list[int]:
        """The k segments with the highest signed importance, or LIME weight, highest first."""
        return ranked(self.importance if with_pairs else self.weights)[:k].tolist()

    def chance(self, k: int, with_pairs: bool = True) -> float:
        """That a rerun with another seed and as many samples gives the same `top`, as a set."""
        if k < 1:
            raise LookalikeError(f"The top must hold at least one segment, not {k}.")
        return rerun_chance(self.importance if with_pairs else self.weights, self.covariance, k)

    def table(self) -> pl.DataFrame:
        """segment, weight, low, high, importance, pair_share, lime_rank and rank, best first."""
        low, high = self.intervals.T
        table = pl.DataFrame({"weight": self.weights, "low": low, "high": high, "importance": self.importance})
        ranks = table.with_row_index("segment").with_columns(
            pair_share=pl.col("importance") - pl.col("weight"),
            lime_rank=pl.col("weight").rank("ordinal", descending=True),
            rank=pl.col("importance").rank("ordinal", descending=True),
        )
        return ranks.sort("rank")

    def pair_table(self) -> pl.DataFrame:
        """first, second, effect: the pair matrix without its diagonal."""
        first, second = np.nonzero(~np.eye(len(self.pairs), dtype=bool))
        return pl.DataFrame({"first": first, "second": second, "effect": self.pairs[first, second]})
