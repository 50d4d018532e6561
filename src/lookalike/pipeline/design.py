"""Fits of the book's models to an edition's trials, many at a time."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import polars as pl

from lookalike.pipeline.edition import Edition
from lookalike.stats.bootstrap import effect_sizes
from lookalike.stats.design import Fitted, fit_design
from lookalike.stats.session import fit_each

K = TypeVar("K", bound=Hashable)


class Design:
    """The attention paper has two groups and two labels. To compare with it, a study that has more sets the
    `reference` group against the `rest`, and the `positive` label against the `negative`, which is all others."""

    def __init__(self, edition: Edition) -> None:
        self._edition, study = edition, edition.study
        self.reference, self.positive = study.observers.reference, study.labels.positive
        groups = [name for name in edition.gaze.members if name != self.reference]
        labels = [name for name in study.labels.classes if name != self.positive]
        self.rest = groups[0] if len(groups) == 1 else f"not {self.reference}"
        self.negative = labels[0] if len(labels) == 1 else f"not {self.positive}"
        self._first_label = labels[0]

    def two_by_two(self, trials: pl.DataFrame) -> pl.DataFrame:
        levels = {"group": (self.reference, self.rest), "label": (self.positive, self.negative)}
        return trials.with_columns(
            pl.when(pl.col(name) == own).then(name).otherwise(pl.lit(other)).alias(name)
            for name, (own, other) in levels.items()
            if name in trials.columns
        )

    def trials(self, table: pl.DataFrame, score: str | pl.Expr, covariate: bool = False) -> pl.DataFrame:
        """observer, image, group, label, score and, as a covariate, each trial's standardised dispersion."""
        trials = table.select("observer", "image", "group", "label", score=score).with_columns(pl.col("score").round(9))
        if covariate:
            spread = pl.col("dispersion")
            standard = ((spread - spread.mean()) / spread.std()).round(6).fill_nan(None)
            trials = trials.join(self._edition.gaze.trials.select("observer", "image", standard), ["observer", "image"])
        return trials.sort(pl.all())

    def fit(self, trials: pl.DataFrame, as_in_paper: bool = False) -> Fitted:
        label = self.negative if self.negative in trials["label"] else self._first_label
        return self._edition.store.value(fit_design, trials, {"group": self.reference, "label": label}, as_in_paper)

    def fit_all(self, tables: Mapping[K, pl.DataFrame], as_in_paper: bool = False) -> dict[K, Fitted]:
        fits = fit_each(lambda trials: self.fit(trials, as_in_paper), list(tables.values()), "Fitting mixed models")
        return dict(zip(tables, fits, strict=True))

    def effect_sizes(self, trials: pl.DataFrame, pairs: Sequence[Sequence[Mapping[str, str]]]) -> pl.DataFrame:
        settings = self._edition.settings
        return self._edition.store.value(effect_sizes, trials, pairs, settings.draws, settings.seed)
