"""Error rates. Observers are split into two groups by lot, so every difference that a test then finds is false."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from scipy.stats import binomtest

from lookalike.gaze.agreement import Overlaps, group_agreement
from lookalike.progress import track
from lookalike.stats.design import effect, fit_design, group_contrast
from lookalike.stats.intervals import ALPHA, Estimate
from lookalike.stats.permutation import AgreementTest

_PERMUTATIONS = 200  # With it, a p below 5% has a chance of 10 in 201.
_TEXT = dict.fromkeys(["score", "test", "effect"], pl.String)


def split(observers: Sequence[str], lot: int, seed: int) -> dict[str, list[str]]:
    dealt = np.random.default_rng([seed, 2, lot]).permutation(sorted(observers)).tolist()
    return {"first": dealt[: len(dealt) // 2], "second": dealt[len(dealt) // 2 :]}


def _table(rows: list[tuple[int, str, str, str, Estimate | float | None]]) -> pl.DataFrame:
    values = [(*about, found.p if isinstance(found, Estimate) else found) for *about, found in rows]
    return pl.DataFrame(values, {"lot": pl.Int64, **_TEXT, "p": pl.Float64}, orient="row")


def models_by_lot(
    fixed_map: pl.DataFrame, overlaps: Overlaps, labels: Mapping[str, str], positive: str, lots: list[int], seed: int
) -> pl.DataFrame:
    """lot, score, test, effect, p. `fixed_map` has observer, image and score; `labels` gives each image one of two.

    The paper's model also takes each observer's agreement with both groups, stacked, as the paper seems to.
    """
    observers, rows = fixed_map["observer"].unique().to_list(), []
    reference = {"group": "first", "label": min(set(labels.values()) - {positive}, default=positive)}
    overlaps = overlaps.only(observers)
    for lot in lots:
        groups = split(observers, lot, seed)
        group = pl.when(pl.col("observer").is_in(groups["first"])).then(pl.lit("first")).otherwise(pl.lit("second"))
        label = pl.col("image").replace_strict(labels)
        agreement = group_agreement(overlaps, groups, seed).rename({"nss": "score"})
        for score, table in (("fixed map", fixed_map), ("agreement", agreement)):
            trials = table.select("observer", "image", "score", group=group, label=label)
            whole, alone = (fit_design(part, reference, True) for part in (trials, trials.filter(label=positive)))
            found = {"paper": (effect(alone, "group", True), effect(whole, "interaction", True))}
            if score == "fixed map":
                ours = fit_design(trials, reference, as_in_paper=False)
                found["deciding"] = group_contrast(ours, positive), effect(ours, "interaction")
            for test, pair in found.items():
                rows += [(lot, score, test, "group", pair[0]), (lot, score, test, "interaction", pair[1])]
    return _table(list(rows))


def permutations_by_lot(
    overlaps: Overlaps, observers: Sequence[str], labels: Mapping[str, str], positive: str, lots: int, seed: int
) -> pl.DataFrame:
    """As `models_by_lot`, for the permutation test of agreement within groups. Each lot has its own permutations."""
    test, rows = AgreementTest(overlaps, observers, labels, positive, seed), []
    for lot in track(range(lots), "Permuting observers, in lots"):
        found = test.test(split(observers, lot, seed)["first"], _PERMUTATIONS, np.random.default_rng([seed, 3, lot]))
        p = dict(found.filter(measure="nss", contrast="within").select("within", "p").rows())
        for name, within in (("group", positive), ("interaction", None)):
            rows.append((lot, "agreement", "deciding", name, p.get(within)))
    return _table(list(rows))


def error_rates(p_values: pl.DataFrame) -> pl.DataFrame:
    """score, test, effect, lots, findings, rate, and Clopper and Pearson's low and high. A lot without a p value
    is not counted."""
    tested = p_values.drop_nulls("p").group_by(*_TEXT).agg(lots=pl.len(), findings=(pl.col("p") < ALPHA).sum())
    counts = tested.sort("score", "effect", "test", descending=[True, False, False])
    bounds = [
        binomtest(findings, lots).proportion_ci(1 - ALPHA)
        for lots, findings in counts.select("lots", "findings").rows()
    ]
    intervals = pl.DataFrame(bounds, {"low": pl.Float64, "high": pl.Float64}, orient="row")
    return counts.with_columns(rate=pl.col("findings") / pl.col("lots")).hstack(intervals)
