"""The test of agreement between observers.

Scores against other observers share their reference maps, so they are not independent, and a mixed model finds too
much in them. Here observers are dealt afresh into two groups of the same sizes, and every reference is rebuilt.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import polars as pl

from lookalike.gaze.agreement import Lots, Overlaps, equal_size
from lookalike.rasters import Floats
from lookalike.stats.intervals import ALPHA

#: "within": the first group's agreement with itself, minus the second's. "own": agreement with one's own group,
#: minus that with the other.
CONTRASTS = ("within", "own")


class AgreementTest:
    """For these observers, on images with `labels`. Each contrast is taken within each label (`within`), and as
    an interaction: on the positive label minus on the others (`within` is then null)."""

    def __init__(
        self, overlaps: Overlaps, observers: Sequence[str], labels: Mapping[str, str], positive: str, seed: int
    ) -> None:
        self._observers, self._overlaps = sorted(observers), overlaps.only(observers)
        self._lots = Lots(self._overlaps, np.random.default_rng(seed))
        of_image = np.array([labels[image] for image in overlaps.images])
        names = sorted(set(labels.values()))
        self._sets = np.stack([*(of_image == name for name in names), of_image != positive, of_image == positive])
        rows = list(product(("nss", "cc"), CONTRASTS, [*names, None]))
        self._rows = pl.DataFrame(rows, dict.fromkeys(["measure", "contrast", "within"], pl.String), orient="row")
        self._known: dict[frozenset[str], Floats] = {}

    def _contrasts(self, chosen: frozenset[str]) -> Floats:
        if chosen in self._known:
            return self._known[chosen]
        first = self._overlaps.seated(list(chosen))
        second = (self._overlaps.who >= 0) & ~first
        of_first, of_second = (self._lots.scores(members, equal_size([first, second])) for members in (first, second))
        found = []
        for metric in ("nss", "cc"):
            a, b = (
                [self._means(np.where(members, scores[metric], np.nan)) for scores in (of_first, of_second)]
                for members in (first, second)
            )
            for means in (a[0] - b[1], (a[0] - a[1] + b[1] - b[0]) / 2):
                found += [*means[:-2], means[-1] - means[-2]]
        return self._known.setdefault(chosen, np.array(found))

    def _means(self, scores: Floats) -> Floats:
        with np.errstate(invalid="ignore"):  # No score on any image of a label.
            return self._sets @ np.nansum(scores, axis=1) / (self._sets @ np.isfinite(scores).sum(axis=1))

    def test(self, first: Sequence[str], permutations: int, random: np.random.Generator) -> pl.DataFrame:
        """measure, contrast, within, estimate, low, high, p: `first` against the rest, two-sided.

        The interval is the estimate, give or take the size that 5% of the permuted contrasts reach.
        """
        observed = self._contrasts(frozenset(first))
        dealt = (frozenset(random.permutation(self._observers)[: len(first)].tolist()) for _ in range(permutations))
        sizes = np.abs([self._contrasts(chosen) for chosen in dealt])
        sizes[np.isnan(sizes)] = np.inf  # A deal with no contrast counts against a finding.
        p = (1 + (sizes >= np.abs(observed) - 1e-12).sum(axis=0)) / (1 + permutations)
        reach = np.sort(sizes, axis=0)[-max(math.ceil(ALPHA * (1 + permutations)) - 1, 1)]
        reach[np.isinf(reach)] = np.nan
        table = self._rows.with_columns(estimate=observed, low=observed - reach, high=observed + reach, p=p)
        return table.fill_nan(None).drop_nulls("estimate")


def permute_groups(
    overlaps: Overlaps,
    first: Sequence[str],
    second: Sequence[str],
    labels: Mapping[str, str],
    positive: str,
    permutations: int,
    seed: int,
) -> pl.DataFrame:
    test = AgreementTest(overlaps, [*first, *second], labels, positive, seed)
    return test.test(first, permutations, np.random.default_rng([seed, 1]))
