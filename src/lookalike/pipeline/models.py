"""The edition's mixed models: one for each measure of gaze, and for each network, method and metric."""

from functools import cached_property
from typing import NamedTuple

import polars as pl

from lookalike.gaze.scorer import METRICS
from lookalike.pipeline.edition import Edition
from lookalike.stats.design import Fitted, state
from lookalike.stats.intervals import holm


class Outcome(NamedTuple):
    network: str  # empty for a measure of gaze alone
    source: str  # "gaze", "agreement" or a method
    measure: str
    covariate: bool = False  # with each trial's dispersion held equal


OUTCOME = list(Outcome._fields)
_OF_TESTS = ("term", "df1", "df2", "f")
_WITHOUT_FITS = {
    **dict.fromkeys(["network", "source", "measure", "term", "fit", "versus", "within"], pl.String),
    **dict.fromkeys(["p", "df1", "df2", "f"], pl.Float64),
    "covariate": pl.Boolean,
}


class Models:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._design = edition, edition.design

    def trials(self, stacked: bool) -> dict[Outcome, pl.DataFrame]:
        """What each model is fitted to: with scores averaged over runs, or `stacked` as in the paper."""
        edition, design = self._edition, self._design
        found = {Outcome("", "gaze", m): design.trials(edition.gaze.trials, m) for m in ("dispersion", "distance")}
        for network, likeness in edition.lineup.likeness.items() if edition.study.has("maps") else ():
            for method in likeness.attention.methods:
                table = (likeness.scores if stacked else likeness.trials).filter(pl.col("method") == method)
                found |= {Outcome(network, method, metric): design.trials(table, metric) for metric in METRICS}
                if network == edition.lineup.main and method in likeness.widest:
                    found[Outcome(network, method, "nss", True)] = design.trials(table, "nss", covariate=True)
        return found

    @cached_property
    def _ours(self) -> dict[Outcome, Fitted]:
        return self._design.fit_all(self.trials(stacked=False))

    @cached_property
    def _papers(self) -> dict[Outcome, Fitted]:
        return self._design.fit_all(self.trials(stacked=True), as_in_paper=True)

    @cached_property
    def _corrected(self) -> pl.DataFrame:
        """Our model's contrasts and F tests as one family, with `p_holm`."""
        parts = [_stacked(self._ours, kind).with_columns(kind=pl.lit(kind)) for kind in ("comparisons", "tests")]
        family = (
            pl.concat(parts, how="diagonal_relaxed").drop_nulls("p").filter(pl.col("term").ne_missing("dispersion"))
        )
        return family.with_columns(p_holm=holm(family["p"].to_numpy()))

    @property
    def family_size(self) -> int:
        return len(self._corrected)

    def _main(self, table: pl.DataFrame) -> pl.DataFrame:
        main = self._edition.lineup.main if self._edition.study.has("maps") else ""
        return table.filter(pl.col("network").is_in(["", main]), ~pl.col("covariate")).drop("network", "covariate")

    @cached_property
    def all_contrasts(self) -> pl.DataFrame:
        """The reference group minus each other group (`versus`), `within` each label, with Cohen's d."""
        contrasts = self._corrected.filter(kind="comparisons").drop("kind", *_OF_TESTS, strict=False)
        trials, tables = self.trials(stacked=False), []
        for outcome, rows in contrasts.group_by(OUTCOME, maintain_order=True):
            pairs = [
                [{"group": group} | ({"label": within} if within else {}) for group in (self._design.reference, versus)]
                for versus, within in rows["versus", "within"].rows()
            ]
            tables.append(rows.hstack(self._design.effect_sizes(trials[Outcome(*outcome)], pairs)))
        return pl.concat(tables) if tables else contrasts

    @property
    def contrasts(self) -> pl.DataFrame:
        """`all_contrasts` of gaze and of the main network, without the covariate."""
        return self._main(self.all_contrasts)

    @property
    def all_tests(self) -> pl.DataFrame:
        """Our model's F tests, with the p value of the same test in the paper's model."""
        ours = self._corrected.filter(kind="tests").select(*OUTCOME, *_OF_TESTS, "p", "p_holm", "fit")
        papers = _stacked(self._papers, "tests").select(*OUTCOME, "term", p_paper="p")
        return ours.join(papers, on=[*OUTCOME, "term"], how="left", maintain_order="left")

    @property
    def tests(self) -> pl.DataFrame:
        return self._main(self.all_tests)

    @property
    def paper_coefficients(self) -> pl.DataFrame:
        return _stacked(self._papers, "coefficients")

    @property
    def diagnostics(self) -> pl.DataFrame:
        """For each model: its rows, its formula as fitted, and what went wrong on the way."""
        rows = []
        for model, fits in (("ours", self._ours), ("the paper's", self._papers)):
            for outcome, fit in fits.items():
                notes = "; ".join([fit["refused"]] if "refused" in fit else fit["notes"])
                rows.append((model, *outcome, fit.get("rows", 0), fit.get("formula"), state(fit), notes))
        return pl.DataFrame(rows, ["model", *OUTCOME, "rows", "formula", "fit", "notes"], orient="row")


def _stacked(fits: dict[Outcome, Fitted], kind: str) -> pl.DataFrame:
    tables = [
        fit[kind].select(*(pl.lit(v).alias(n) for n, v in outcome._asdict().items()), pl.all(), fit=pl.lit(state(fit)))
        for outcome, fit in fits.items()
        if fit.get(kind) is not None and len(fit[kind])
    ]
    return pl.concat(tables) if tables else pl.DataFrame(schema=_WITHOUT_FITS)
