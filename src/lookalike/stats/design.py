"""The book's two models of a score, on a table with observer, image, group, label, score and perhaps dispersion."""

from typing import Any

import polars as pl

from lookalike.stats.intervals import Estimate, from_t
from lookalike.stats.mixed import CannotFit, fit_mixed

Fitted = dict[str, Any]


def fit_design(trials: pl.DataFrame, reference: dict[str, str], as_in_paper: bool) -> Fitted:
    """The fields of the `Fit`, and its `factors`; or {"refused": why} if these trials cannot support the model.

    Ours has sum contrasts and random slopes: observers may differ in how the label moves them, and images in how
    the groups differ. The paper's has treatment contrasts and random intercepts alone. A factor with one level is
    left out, and `dispersion`, if the table has it, is a covariate.
    """
    trials = trials.drop_nulls()
    factors = [name for name in ("group", "label") if trials[name].n_unique() > 1]
    for unit, factor in (("observer", "group"), ("image", "label")):
        if trials[unit].n_unique() <= trials[factor].n_unique():
            return {"refused": f"There are no more {unit}s with a score than {factor}s."}
    if "group" in factors and reference["group"] not in trials["group"]:
        return {"refused": "The reference group has no scores."}

    def effects(factor: str) -> str:
        return f"1 + {factor}" if factor in factors and not as_in_paper else "1"

    fixed = (" * ".join(factors) or "1") + " + dispersion" * ("dispersion" in trials.columns)
    try:
        fit = fit_mixed(
            f"score ~ {fixed} + ({effects('label')} | observer) + ({effects('group')} | image)",
            trials,
            contrasts="treatment" if as_in_paper else "sum",
            reference={name: reference[name] for name in factors if reference[name] in trials[name]},
            compare="group" if "group" in factors and not as_in_paper else None,
            within="label" if "label" in factors else None,
        )
    except CannotFit as error:
        return {"refused": str(error)}
    return vars(fit) | {"factors": factors}


def state(fit: Fitted) -> str:
    """In a word or two, how the fit went."""
    if "refused" in fit:
        return "refused"
    troubles = {"simplified": fit["notes"], "singular": fit["singular"], "unconverged": not fit["converged"]}
    return ", ".join(name for name, holds in troubles.items() if holds) or "whole"


def coefficient(fit: Fitted, term: str) -> dict[str, Any] | None:
    """The row of "mean", "group", "label" or "interaction", where each factor has at most two levels."""
    factors = fit.get("factors")
    if factors is None:
        return None
    rows = fit["coefficients"].to_dicts()
    terms = dict(zip(["mean", *factors], rows, strict=False))
    if len(factors) == 2 and len(rows) > 3 and rows[-1]["term"] != "dispersion":  # An empty cell has none.
        terms["interaction"] = rows[-1]
    row = terms.get(term)
    return row if row and row["p"] is not None else None


def effect(fit: Fitted, term: str, as_in_paper: bool = False) -> Estimate | None:
    """A coefficient as a difference: the reference group minus the other, the second label minus the reference one,
    or the first of those differences across the second. The paper's holds the other factor at its reference."""
    if (row := coefficient(fit, term)) is None:
        return None
    ours, papers = {"mean": (1, 1), "group": (2, -1), "label": (-2, 1), "interaction": (-4, -1)}[term]
    scale = papers if as_in_paper else ours
    return from_t(scale * row["estimate"], abs(scale) * row["std_error"], row["df"])


def group_contrast(fit: Fitted, label: str) -> Estimate | None:
    """In our model of two groups: the reference minus the other, on images of one label."""
    if fit.get("comparisons") is None or "label" not in fit["factors"]:
        return None
    rows = fit["comparisons"].filter(within=label).select(Estimate._fields).drop_nulls().rows()
    return Estimate(*rows[0]) if rows else None
