"""The main effect under other choices: is a map more like the reference group's gaze than the rest's?"""

from functools import cached_property

import polars as pl

from lookalike.gaze.scorer import ALL_METRICS, METRICS
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.likeness import over_runs
from lookalike.stats.design import effect, state

CHOICES = ("blur", "measure", "method", "network", "formula")
BLURS = (0.5, 1.0, 2.0)
SLOPES, INTERCEPTS, COVARIATE = FORMULAS = ("random slopes", "intercepts, runs stacked", "slopes, with dispersion")

Choice = tuple[float, str, str, str, str]


class Multiverse:
    """On the probed images with the positive label. Blur, method and network are crossed in full for NSS and CC under
    our model and the paper's. The further metrics, and the covariate, are taken at the usual blur."""

    def __init__(self, edition: Edition) -> None:
        self._edition, self._design = edition, edition.design
        self.images = edition.materials.probed.filter(pl.col("label") == self._design.positive)

    def _trials(self) -> dict[Choice, pl.DataFrame]:
        design, found = self._design, {}
        for network, likeness in self._edition.lineup.likeness.items():
            sources = [(1.0, likeness.probed_trials, ALL_METRICS[len(METRICS) :], SLOPES)]
            for blur in BLURS:
                scores = likeness.score(self.images, widen=blur)
                sources += [(blur, over_runs(scores), METRICS, SLOPES), (blur, scores, METRICS, INTERCEPTS)]
                sources += [(blur, over_runs(scores), METRICS[:1], COVARIATE)] * (blur == 1)
            for blur, table, metrics, formula in sources:
                chosen = design.two_by_two(table).filter(pl.col("label") == design.positive)
                for (method,), rows in chosen.group_by("method", maintain_order=True):
                    for metric in metrics:
                        score = -pl.col(metric) if metric == "kl" else pl.col(metric)
                        found[blur, metric, method, network, formula] = design.trials(rows, score, formula == COVARIATE)
        return found

    @cached_property
    def effects(self) -> pl.DataFrame:
        """The choices, with estimate, low, high, p, images and fit. Effects are in pooled SDs of a trial, and KL's is
        turned over, so that above 0 always means more like the reference group."""
        trials, rows = self._trials(), []
        fits = self._design.fit_all({c: t for c, t in trials.items() if c[-1] != INTERCEPTS})
        fits |= self._design.fit_all({c: t for c, t in trials.items() if c[-1] == INTERCEPTS}, as_in_paper=True)
        for choice, table in trials.items():
            found = effect(fits[choice], "group", choice[-1] == INTERCEPTS)
            once = table.drop_nulls().group_by("observer", "image", "group", maintain_order=True).agg(pl.mean("score"))
            spread = once.select((pl.col("score") - pl.mean("score").over("group")).std(ddof=2).round(9)).item()
            if found and spread:
                scaled = (value / spread for value in found[:3])
                rows.append((*choice, *scaled, found.p, once["image"].n_unique(), state(fits[choice])))
        schema = {**dict.fromkeys(CHOICES, pl.String), "blur": pl.Float64}
        schema |= dict.fromkeys(["estimate", "low", "high", "p"], pl.Float64)
        return pl.DataFrame(rows, {**schema, "images": pl.Int64, "fit": pl.String}, orient="row")
