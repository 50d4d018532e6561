"""How the maps change as a network learns, and from one training run to the next."""

from functools import cached_property

import polars as pl

from lookalike.attention.likeness import explain_and_score
from lookalike.attention.similarity import between_runs
from lookalike.attention.stored import CHUNK
from lookalike.pipeline.attention import Attention
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.lineup import stacked
from lookalike.progress import track
from lookalike.stats.trends import slopes
from lookalike.study.catalogue import paths
from lookalike.study.materials import GEOMETRY

MILESTONES = ("accuracy", "sensitivity", "specificity", "epoch")
STABILITY_RUNS = 5  # as in the attention paper


class Development:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition

    @cached_property
    def scores(self) -> pl.DataFrame:
        """The four gradient methods at every checkpoint of the main network, on the probed images: a score table with
        run, epoch and the checkpoint's accuracy, sensitivity and specificity."""
        edition, images = self._edition, self._edition.materials.probed
        points = edition.panel.points.join(images, on="image", how="semi", maintain_order="left")
        saved = [(run, *item) for run, by_epoch in edition.learning.checkpoints.items() for item in by_epoch.items()]
        jobs = [(network, paths(images), points, images.select(GEOMETRY)) for *_, network in saved]
        scores = edition.store.values(explain_and_score, jobs, "Explaining checkpoints")
        tables = [
            found.with_columns(run=run, epoch=epoch) for (run, epoch, _), found in zip(saved, scores, strict=True)
        ]
        tested = edition.learning.curves.select("run", *MILESTONES)
        return edition.gaze.described(pl.concat(tables)).join(tested, on=["run", "epoch"], maintain_order="left")

    @cached_property
    def means(self) -> pl.DataFrame:
        """Mean NSS by method, group and checkpoint."""
        cells = self.scores.group_by("method", "group", "run", *MILESTONES, maintain_order=True)
        return cells.agg(pl.col("nss").mean().round(9))

    def slopes(self, method: str) -> pl.DataFrame:
        """`stats.trends.slopes` of NSS against each milestone."""
        edition, settings = self._edition, self._edition.settings
        scores, reference = self.scores.filter(pl.col("method") == method), edition.study.observers.reference
        return edition.store.value(slopes, scores, MILESTONES, reference, settings.draws, settings.seed)

    def _stability(self, attention: Attention) -> pl.DataFrame:
        runs, tables = [run for run in attention.runs if run][:STABILITY_RUNS], []
        attention.compute(runs, attention.images)
        for chunk in track(list(attention.images.iter_slices(CHUNK)), "Comparing runs, in batches"):
            maps = [attention.maps(run, chunk) for run in runs]
            tables.append(self._edition.store.value(between_runs, maps, chunk.select(GEOMETRY)))
        return pl.concat(tables).join(attention.images.select("image", "label"), on="image", maintain_order="left")

    @cached_property
    def stability(self) -> pl.DataFrame:
        """network, image, method, cc, label: the mean CC between runs, wherever there are two."""
        return stacked({name: self._stability(found) for name, found in self._edition.lineup.attention.items()})
