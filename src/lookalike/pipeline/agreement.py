"""Tests and sizes of the differences in how alike observers look."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from lookalike.gaze.agreement import saturation
from lookalike.pipeline.edition import Edition
from lookalike.stats.intervals import Estimate, holm, t_test
from lookalike.stats.permutation import permute_groups

ORDERS = 10  # as in the attention paper


class Agreement:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._gaze, self._reference = edition, edition.gaze, edition.study.observers.reference
        self._first = self._gaze.members.get(self._reference, [])
        self._others = {name: members for name, members in self._gaze.members.items() if name != self._reference}

    def _permuted(self, second: Sequence[str], images: pl.DataFrame) -> pl.DataFrame | None:
        if min(len(self._first), len(second)) < 2:
            return None
        edition, labels = self._edition, dict(images.sort("image")["image", "label"].rows())
        choices = edition.study.labels.positive, edition.settings.permutations, edition.settings.seed
        return edition.store.value(permute_groups, self._gaze.overlaps, self._first, second, labels, *choices)

    @cached_property
    def tests(self) -> pl.DataFrame | None:
        """The permutation test of the reference group against each other (`versus`), with `p_holm` over them all."""
        found = {name: self._permuted(who, self._edition.materials.images) for name, who in self._others.items()}
        tables = [table.with_columns(versus=pl.lit(name)) for name, table in found.items() if table is not None]
        if not tables:
            return None
        tests = pl.concat(tables)
        return tests.with_columns(p_holm=holm(tests["p"].to_numpy()))

    @cached_property
    def _two_by_two(self) -> pl.DataFrame | None:
        rest = [name for members in self._others.values() for name in members]
        return self._permuted(rest, self._edition.design.two_by_two(self._edition.materials.images))

    def gap(self, metric: str, label: str | None) -> Estimate | None:
        """Agreement within the reference group minus within the rest: on one label, or (None) as an interaction."""
        if self._two_by_two is None:
            return None
        rows = self._two_by_two.filter(pl.col("within").eq_missing(label), measure=metric, contrast="within")
        return next((Estimate(*row) for row in rows.select(Estimate._fields).drop_nulls().rows()), None)

    def label_effect(self, metric: str) -> Estimate | None:
        """Agreement within groups on positive images minus on the others. References are never shared between
        images, so this is Welch's test on the images' means."""
        within = self._gaze.agreement.filter(pl.col("group") == pl.col("against"))
        means = within.group_by("image", "label").agg(pl.col(metric).mean().round(9))
        positive = pl.col("label") == self._edition.study.labels.positive
        return t_test(means.filter(positive)[metric], means.filter(~positive)[metric])

    @cached_property
    def effect_sizes(self) -> pl.DataFrame | None:
        """label, versus, pair, d, d_low, d_high, on NSS. The pairs are the attention paper's three."""
        design, agreement, tables = self._edition.design, self._gaze.agreement, []
        across = pl.when(pl.col("group") != pl.col("against")).then(pl.lit("between"))
        kind = across.when(group=self._reference).then(pl.lit("reference")).otherwise(pl.lit("other"))
        pairs = [("reference", "other"), ("reference", "between"), ("other", "between")]
        for versus in self._others:
            both = agreement.filter(pl.all_horizontal(pl.col("group", "against").is_in([self._reference, versus])))
            trials = both.select("observer", "image", "group", "label", kind=kind, score="nss")
            cells = [(label, pair) for label in self._edition.study.labels.classes for pair in pairs]
            sizes = design.effect_sizes(trials, [[{"label": label, "kind": k} for k in pair] for label, pair in cells])
            about = pl.DataFrame([{"label": label, "versus": versus, "pair": "-".join(pair)} for label, pair in cells])
            tables.append(about.hstack(sizes))
        return pl.concat(tables).drop_nulls("d") if tables else None

    @cached_property
    def saturation(self) -> pl.DataFrame:
        """order, members, cc, in the reference group."""
        edition = self._edition
        return edition.store.value(saturation, self._gaze.overlaps, self._first, ORDERS, edition.settings.seed)
