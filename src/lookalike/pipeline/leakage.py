"""Test images that are nearly the same as one that the networks learnt from, or were stopped by."""

from functools import cached_property

import polars as pl

from lookalike.duplicates import nearest_images
from lookalike.pipeline.edition import Edition
from lookalike.stats.intervals import wilson
from lookalike.study.catalogue import paths


class Leakage:
    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self.learnt = edition.materials.learning.filter(pl.col("split") != "repeated")

    @cached_property
    def nearest(self) -> pl.DataFrame:
        """For each test image: image, label, similarity, and the `nearest` image with its label. Closest first."""
        tested = self._edition.materials.images
        found = self._edition.store.value(nearest_images, paths(tested), paths(self.learnt))
        partners = self.learnt[found["nearest"]].select(nearest="image", nearest_label="label")
        table = tested.select("image", "label").hstack(partners).with_columns(found["similarity"])
        return table.sort("similarity", descending=True, maintain_order=True)

    @cached_property
    def accuracy(self) -> pl.DataFrame:
        """The main network's accuracy (mean, low, high) on the test images that remain when those of `similarity` or
        more are `left_out`: none, and then at and around the setting `duplicate_from`."""
        edition, chosen = self._edition, self._edition.settings.duplicate_from
        right = edition.learning.predictions.group_by("image").agg(right=(pl.col("answer") == pl.col("label")).mean())
        images, rows = self.nearest.join(right, on="image", maintain_order="left"), []
        for limit in [None, *sorted({0.9, 0.8, 0.7, 0.6, 0.5, chosen}, reverse=True)]:
            kept = images.filter(pl.col("similarity") < (limit or 2))
            count, correct = len(kept), float(kept["right"].sum())
            share = (kept["label"] == edition.study.labels.positive).mean()
            accuracy = (correct / count, *wilson(correct, count)) if count else (None, None, None)
            rows.append((limit, len(images) - count, count, share, *accuracy))
        columns = ["similarity", "left_out", "images", "positive", "mean", "low", "high"]
        return pl.DataFrame(rows, columns, orient="row")
