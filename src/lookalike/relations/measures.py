"""What the repeats of one image show: how steady, how honest and how faithful each ranking is."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from lookalike.relations.choices import RANKINGS
from lookalike.relations.pairs import with_pairs
from lookalike.relations.result import Z
from lookalike.relations.shapley import shapley_interactions, shapley_values
from lookalike.relations.surrogate import Floats, ranked

#: By method, what `repeats.repeat` gives.
Repeats = dict[str, dict[str, Floats]]

TOPS = (1, 2, 3, 4)
STRONGEST = 10  # interactions, whose signs are compared
_ROUNDING = 1e-9


def tops(values: Floats, k: int) -> list[frozenset[int]]:
    return [frozenset(row) for row in ranked(values)[:, :k].tolist()]


def modal_share(values: Floats, k: int, standard: Floats | None = None) -> float:
    """The share of repeats (rows) whose top k is the commonest one in `standard`, by default in these repeats.

    Odd repeats are scored against the even ones' commonest, and even against odd, so that none votes for itself.
    """
    scored, voting = tops(values, k), tops(values if standard is None else standard, k)
    modes = [Counter(voting[1 - half :: 2]).most_common(1)[0][0] for half in (0, 1)]
    return float(np.mean([top == modes[row % 2] for row, top in enumerate(scored)]))


def rerun_share(values: Floats, k: int) -> float:
    """The share of pairs of repeats with the same top k."""
    counts = np.array(list(Counter(tops(values, k)).values()))
    return float(counts @ (counts - 1) / (len(values) * (len(values) - 1)))


def stability(repeats: Repeats, sizes: Sequence[int]) -> pl.DataFrame:
    """method, samples, k, modal (against the same size), settled (against the largest size)."""
    rows = []
    for method in RANKINGS:
        values = repeats[method]["by_size"].swapaxes(0, 1)
        for size, at_size in zip(sizes, values, strict=True):
            rows += [(method, size, k, modal_share(at_size, k), modal_share(at_size, k, values[-1])) for k in TOPS]
    return pl.DataFrame(rows, ["method", "samples", "k", "modal", "settled"], orient="row")


def at_equal_passes(reference: dict[str, Any], repeats: Repeats, k: int) -> pl.DataFrame:
    """A row a method: deletion, insertion and, for the rankings, match (of its own long-run top k), variance (of a
    weight between repeats), coverage (of the long-run values by the intervals), and the chance and rerun (the stated
    and the observed share of reruns with the same top k)."""
    rows = []
    for method, found in repeats.items():
        row = {"method": method, **dict(zip(["deletion", "insertion"], found["curves"].mean(axis=(0, 2)), strict=True))}
        if method in RANKINGS:
            values, variant = found["values"], RANKINGS[method][1]
            truth = with_pairs(reference["weights"], reference["pairs"][variant]) if variant else reference["weights"]
            reach = Z * np.sqrt(
                found["errors"] ** 2 + np.diag(reference["covariance"])
            )  # A long run errs a little too.
            row |= {
                "match": tops(values, k).count(tops(truth[None], k)[0]) / len(values),
                "variance": values.var(axis=0, ddof=1).mean(),
                "coverage": (np.abs(values - truth) <= reach + _ROUNDING).mean(),
                "chance": found["chance"].mean(),
                "rerun": rerun_share(values, k),
            }
        rows.append(row)
    return pl.DataFrame(rows)


def mean_curves(repeats: Repeats, n: int) -> pl.DataFrame:
    """method, share (of the segments), deletion, insertion."""
    tables = []
    for method, found in repeats.items():
        deletion, insertion = found["curves"].mean(axis=0)
        share = np.arange(1, len(deletion) + 1) / n
        tables.append(pl.DataFrame({"method": method, "share": share, "deletion": deletion, "insertion": insertion}))
    return pl.concat(tables)


def against_shapley(table: Floats, repeats: Repeats, k: int) -> pl.DataFrame:
    """A row a ranking: cc (Spearman's, with the Shapley values), and the share of their top k that it finds."""
    exact = shapley_values(table)
    (best,), rows = tops(exact[None], k), []
    for method in RANKINGS:
        values = repeats[method]["values"]
        cc = np.mean([np.corrcoef(ranked(exact).argsort(), ranks)[0, 1] for ranks in ranked(values).argsort()])
        rows.append((method, cc, np.mean([len(top & best) / len(best) for top in tops(values, k)])))
    return pl.DataFrame(rows, ["method", "cc", "share"], orient="row")


@np.errstate(invalid="ignore", divide="ignore")
def pairs_against_shapley(table: Floats, pairs: dict[str, Floats]) -> pl.DataFrame:
    """A row a variant of Eq. 1: cc (Pearson's, with the interactions), and the share of the strongest with its sign."""
    exact, rows = shapley_interactions(table), []
    strongest = ranked(np.abs(exact))[:STRONGEST]
    for variant, matrix in pairs.items():
        terms = matrix[np.triu_indices(len(matrix), k=1)]
        rows.append((variant, np.corrcoef(terms, exact)[0, 1], (np.sign(terms) == np.sign(exact))[strongest].mean()))
    return pl.DataFrame(rows, ["variant", "cc", "share"], orient="row").fill_nan(None)
