"""What bears on each of the attention paper's claims: estimates that are above 0 where the claim holds.

A claim about several methods or networks has an estimate for each. None stands for too few data.
"""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import polars as pl
from scipy.stats import binomtest

from lookalike.figures.names import shown
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.likeness import beside
from lookalike.published import published
from lookalike.stats.design import Fitted, effect, group_contrast, state
from lookalike.stats.intervals import Estimate, t_test, wilson

PUBLISHED_RANKING: list[str] = published()["ranking"]


class Part(NamedTuple):
    of: str  # what was estimated, in words
    found: Estimate | None
    test: str


def _negated(found: Estimate | None) -> Estimate | None:
    return found and Estimate(-found.estimate, -found.high, -found.low, found.p)


def _modelled(of: str, found: Estimate | None, fit: Fitted) -> Part:
    return Part(of, found, "mixed model" + ("" if state(fit) == "whole" else f" ({state(fit)})"))


class Evidence:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition

    def _fits(self, tables: Mapping[str, pl.DataFrame], score: str, covariate: bool = False) -> dict[str, Fitted]:
        design = self._edition.design
        return design.fit_all(
            {name: design.two_by_two(design.trials(t, score, covariate)) for name, t in tables.items()}
        )

    def _gaze(self, measure: str) -> Fitted:
        return self._fits({measure: self._edition.gaze.trials}, measure)[measure]

    @cached_property
    def _methods(self) -> dict[str, pl.DataFrame]:
        """The trials of each of the widest methods. The first, the gradient if there is a network, leads."""
        likeness = self._edition.likeness
        return {shown(method): likeness.trials.filter(pl.col("method") == method) for method in likeness.widest}

    @property
    def _lead(self) -> dict[str, pl.DataFrame]:
        return dict(list(self._methods.items())[:1])

    def _gaps(self, tables: Mapping[str, pl.DataFrame], on_positive: bool, covariate: bool = False) -> list[Part]:
        label = self._edition.design.positive if on_positive else self._edition.design.negative
        fits = self._fits(tables, "nss", covariate)
        return [_modelled(f"Gap in NSS of {name}", group_contrast(fit, label), fit) for name, fit in fits.items()]

    def _leads(self, trials: pl.DataFrame, pairs: list[tuple[str, str]]) -> list[Part]:
        """For the reference group, the mean of one method's NSS minus another's, trial by trial."""
        trials, tables = trials.filter(pl.col("group") == self._edition.design.reference), {}
        for first, second in pairs:
            paired = beside(trials, second, "nss", "other").filter(pl.col("method") == first)
            difference = paired.with_columns(nss=pl.col("nss") - pl.col("other"), label=pl.lit(""))
            tables[f"NSS of {shown(first)} less {shown(second)}"] = difference
        return [_modelled(name, effect(fit, "mean"), fit) for name, fit in self._fits(tables, "nss").items()]

    def _slope(self, group: str | None) -> list[Part]:
        slopes = self._edition.development.slopes("gradient")
        rows = slopes.filter(pl.col("group").eq_missing(group), milestone="accuracy")
        scaled = rows.select(pl.col("estimate", "low", "high") / 10, "p").rows()
        found = Estimate(*scaled[0]) if scaled else None
        what = f"{'Rise' if group else 'Further rise'} in NSS of Gradient for 10 points of accuracy"
        return [Part(what, found, "slope over checkpoints")]

    @cached_property
    def _stability(self) -> pl.DataFrame:
        table = self._edition.development.stability.filter(pl.col("network") == self._edition.lineup.main)
        return table.with_columns(positive=pl.col("label") == self._edition.study.labels.positive)

    def network_is_accurate(self) -> list[Part]:
        edition, threshold = self._edition, published()["expert_accuracy"] / 100
        count, accuracy = edition.learning.performance.select(pl.first("images"), pl.mean("accuracy")).row(0)
        tails = (binomtest(round(accuracy * count), count, threshold, side).pvalue for side in ("less", "greater"))
        low, high = wilson(accuracy * count, count)
        found = Estimate(accuracy - threshold, low - threshold, high - threshold, min(2 * min(tails), 1))
        return [Part(f"Accuracy less {threshold:g}", found, "binomial test")]

    def lesions_narrow_gaze(self) -> list[Part]:
        fit = self._gaze("dispersion")
        return [_modelled("Fall in dispersion, in deg²", _negated(effect(fit, "label")), fit)]

    def experts_narrow_more(self) -> list[Part]:
        fit = self._gaze("dispersion")
        return [_modelled("Further fall in dispersion, in deg²", _negated(effect(fit, "interaction")), fit)]

    def experts_leave_centre(self) -> list[Part]:
        fit = self._gaze("distance")
        return [_modelled("Further rise in distance, in deg", effect(fit, "interaction"), fit)]

    def lesions_align_gaze(self) -> list[Part]:
        return [Part("Rise in NSS within groups", self._edition.agreement.label_effect("nss"), "t test over images")]

    def experts_agree_more(self) -> list[Part]:
        found = self._edition.agreement.gap("nss", self._edition.design.positive)
        return [Part("Gap in NSS within groups", found, "permutation test")]

    def agreement_gap_needs_lesions(self) -> list[Part]:
        return [Part("Widening of that gap", self._edition.agreement.gap("nss", None), "permutation test")]

    def lesions_align_machine(self) -> list[Part]:
        return [
            _modelled(f"Rise in NSS of {name}", effect(f, "label"), f)
            for name, f in self._fits(self._lead, "nss").items()
        ]

    def machine_is_like_experts(self) -> list[Part]:
        return self._gaps(self._lead, on_positive=True)

    def also_on_normal_images(self) -> list[Part]:
        return self._gaps(self._lead, on_positive=False)

    def also_with_dispersion(self) -> list[Part]:
        return self._gaps(self._lead, on_positive=True, covariate=True)

    def also_other_methods(self) -> list[Part]:
        return self._gaps(dict(list(self._methods.items())[1:]), on_positive=True)

    def also_other_networks(self) -> list[Part]:
        others = list(self._edition.lineup.likeness.items())[1:]
        tables = {f"Gradient on {shown(name)}": other.trials.filter(method="gradient") for name, other in others}
        return self._gaps(tables, on_positive=True)

    def likeness_grows(self) -> list[Part]:
        return self._slope(self._edition.design.reference)

    def grows_faster_for_experts(self) -> list[Part]:
        return self._slope(None)

    def ranking(self) -> list[Part]:
        return self._leads(self._edition.likeness.comparable(PUBLISHED_RANKING), list(pairwise(PUBLISHED_RANKING)))

    def gradient_on_misses(self) -> list[Part]:
        misses = self._edition.likeness.by_outcome.filter(outcome="False negatives")
        return self._leads(misses, [("gradient", method) for method in PUBLISHED_RANKING[1:]])

    def lesions_steady_maps(self) -> list[Part]:
        means = self._stability.filter(pl.col("method").is_in(PUBLISHED_RANKING))
        means = means.group_by("image", "positive").agg(pl.mean("cc").round(9))
        found = t_test(means.filter("positive")["cc"], means.filter(~pl.col("positive"))["cc"])
        return [Part("Rise in CC between runs", found, "t test over images")]

    def gradient_is_steadiest(self) -> list[Part]:
        positive, parts = self._stability.filter("positive"), []
        for method in PUBLISHED_RANKING[1:]:
            both = positive.filter(method="gradient").join(positive.filter(method=method), on="image")
            found = t_test(both["cc"] - both["cc_right"])
            parts.append(Part(f"CC between runs of Gradient less {shown(method)}", found, "t test over images"))
        return parts
