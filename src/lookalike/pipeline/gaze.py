"""What the edition's observers did."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lookalike.baselines import centre_maps
from lookalike.comparison import as_predictors, score_table
from lookalike.gaze.agreement import Overlaps, group_agreement, leave_one_out, measure_overlaps
from lookalike.gaze.maps import each_image
from lookalike.gaze.measures import trial_measures
from lookalike.gaze.scorer import METRICS
from lookalike.pipeline.edition import Edition
from lookalike.stats.bootstrap import mean_intervals, ratio_intervals
from lookalike.study.materials import GEOMETRY

TRIAL = ["image", "label", "observer", "group"]


class Gaze:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._panel, self._images = edition, edition.panel, edition.materials.images
        self._geometry = self._images.select(GEOMETRY).sort("image")

    def described(self, trials: pl.DataFrame) -> pl.DataFrame:
        """A table of trials, with each image's label and each observer's group."""
        labelled = trials.join(self._images.select("image", "label"), on="image", maintain_order="left")
        grouped = labelled.join(self._panel.observers.select("observer", "group"), on="observer", maintain_order="left")
        return grouped.select(*TRIAL, pl.exclude(TRIAL))

    def means(self, trials: pl.DataFrame, values: Sequence[str], by: list[str]) -> pl.DataFrame:
        """`mean_intervals` of each value, which `measure` names."""
        s = self._edition.settings
        return self._edition.store.value(mean_intervals, trials, values, by, s.draws, s.seed)

    def ratios(self, trials: pl.DataFrame, by: list[str]) -> pl.DataFrame:
        s = self._edition.settings
        return self._edition.store.value(ratio_intervals, trials, by, s.draws, s.seed)

    @cached_property
    def trials(self) -> pl.DataFrame:
        """image, label, observer, group, points, dispersion, distance."""
        return self.described(trial_measures(self._panel.points, self._images))

    @cached_property
    def overlaps(self) -> Overlaps:
        geometry = self._geometry.drop("blur")
        return Overlaps(**self._edition.store.value(measure_overlaps, self._panel.points, geometry))

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The observers with gaze, in each group that has any."""
        seen = set(self._panel.points["observer"])
        groups = {group: [name for name in names if name in seen] for group, names in self._panel.members.items()}
        return {group: names for group, names in groups.items() if names}

    @cached_property
    def agreement(self) -> pl.DataFrame:
        """Each observer against each group, with references of equal size."""
        return self.described(group_agreement(self.overlaps, self.members, self._edition.settings.seed))

    @cached_property
    def leave_one_out(self) -> pl.DataFrame:
        """Each observer against all the others of their group."""
        return self.described(pl.concat(leave_one_out(self.overlaps, names) for names in self.members.values()))

    def by_group(self, step: Callable[..., pl.DataFrame], predictors: Any, metrics: Sequence[str]) -> pl.DataFrame:
        """A step such as `score_table` for each group alone, as each has its own habits on other images."""
        sets = [self._panel.points.filter(pl.col("observer").is_in(names)) for names in self.members.values()]
        tables = [self._edition.store.value(step, predictors, points, self._geometry, metrics) for points in sets]
        return self.described(pl.concat(tables))

    def score(
        self,
        predictors: list[dict[str, Any]],
        metrics: Sequence[str] = METRICS,
        widen: float = 1,
        points: pl.DataFrame | None = None,
    ) -> pl.DataFrame:
        """The score table. For NSS and CC alone: with both blurs `widen` times as wide, or against other `points`."""
        if metrics != METRICS:
            return self.by_group(score_table, predictors, metrics)
        geometry = self._geometry.with_columns(pl.col("sigma", "blur") * widen)
        points = self._panel.points if points is None else points
        return self.described(self._edition.store.value(score_table, predictors, points, geometry))

    def centre_scores(self, **how: Any) -> pl.DataFrame:
        return self.score(as_predictors(centre_maps(self._images), 0), **how)

    def rasters(self, images: pl.DataFrame) -> dict[str, dict[str, NDArray[np.floating]]]:
        """Each group's mean map of each image, where a member looked at it."""
        points = self.described(self._panel.points)
        maps: dict[str, dict[str, NDArray[np.floating]]] = {}
        for group in self._panel.groups:
            seen = each_image(points.filter(pl.col("group") == group), images, "Drawing gaze, in images")
            maps[group] = {name: gaze.rasters.mean(axis=0) for name, gaze in seen}
        return maps

    def example_trials(self) -> list[tuple[pl.DataFrame, pl.DataFrame]]:
        """One trial from each set of recordings: its rows as they were read, and the points kept of them."""
        points = self._panel.points
        return [(raw, points.join(raw, on=["observer", "image"], how="semi")) for raw in self._panel.examples]
