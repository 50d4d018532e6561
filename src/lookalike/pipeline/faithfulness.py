"""Whether the first run's maps depend on its network, describe it, and find what the study's masks mark."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import polars as pl

from lookalike.attention.deletion import RANDOM, areas, curves_of_files
from lookalike.attention.similarity import Maps, between_runs, localisation
from lookalike.attention.stored import CHUNK
from lookalike.baselines import CENTRE, centre_maps
from lookalike.pipeline.edition import Edition
from lookalike.progress import track
from lookalike.randomising import DEPTHS
from lookalike.stats.intervals import image_means
from lookalike.study.catalogue import paths
from lookalike.study.materials import GEOMETRY

T = TypeVar("T")

OTHER_IMAGE = "another image"
MASKED_DEPTHS = (1, 2, len(DEPTHS))  # Score-CAM and RISE cost a thousand passes a map.


class Faithfulness:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._attention, self._store = edition, edition.attention, edition.store

    def _answered(self, images: pl.DataFrame) -> pl.DataFrame:
        """With the first run's class as `target`, those that it calls `positive` first."""
        labels = self._edition.study.labels
        answers = self._edition.learning.predictions.filter(run=1).select(
            "image",
            target=pl.col("answer").replace_strict(labels.classes, range(len(labels.classes))),
            positive=pl.col("answer") == labels.positive,
        )
        answered = images.join(answers, on="image", maintain_order="left")
        return answered.sort("positive", descending=True, maintain_order=True)

    def _called_positive(self, images: pl.DataFrame) -> pl.DataFrame:
        """A map explains the predicted class, and only the positive one has evidence to find or to delete."""
        return self._answered(images).filter("positive") if self._edition.study.has("network") else images

    @cached_property
    def examples(self) -> pl.DataFrame:
        """The images on which Score-CAM and RISE explain randomised networks too."""
        settings = self._edition.settings
        return self._answered(self._attention.masked[: settings.probed_images])[: settings.randomised_images]

    def randomised_maps(self, depth: int) -> Maps:
        """Of the probed images, for the class that the trained network predicts: a change of class must not pass for
        a change of map."""
        network = self._edition.learning.networks[1].randomised(depth, self._edition.settings.seed)
        maps = self._attention.gradient_maps(network, self._answered(self._edition.materials.probed))
        if depth in MASKED_DEPTHS:
            maps |= self._attention.masking_maps(network, self.examples)
        return maps

    @cached_property
    def randomisation(self) -> pl.DataFrame:
        """image, method, cc, depth: the absolute CC of the trained network's map with a randomised one's, and with
        its own map of another image, which is the level of chance. A map turned upside down has not changed."""
        images = self._edition.materials.probed
        trained, tables = self._attention.maps(1, images), []
        for depth, name in enumerate(track([*DEPTHS, OTHER_IMAGE], "Randomising layers, in stages"), 1):
            if name == OTHER_IMAGE:
                other = {m: dict(zip(maps, _rotated(list(maps.values())), strict=True)) for m, maps in trained.items()}
            else:
                other = self.randomised_maps(depth)
            found = self._store.value(between_runs, [trained, other], images.select(GEOMETRY))
            tables.append(found.with_columns(pl.col("cc").abs(), depth=pl.lit(name)))
        return pl.concat(tables)

    @cached_property
    def curves(self) -> pl.DataFrame | None:
        """image, method, share, deletion, insertion, on the probed images that the network calls positive."""
        edition, tables = self._edition, []
        for chunk in self._called_positive(edition.materials.probed).iter_slices(CHUNK):
            about = paths(chunk), chunk.select(GEOMETRY), self._attention.first_maps(chunk), edition.settings.seed
            tables.append(self._store.value(curves_of_files, edition.learning.networks[1], *about))
        return pl.concat(tables) if tables else None

    @cached_property
    def areas(self) -> pl.DataFrame | None:
        """image, method, deletion, insertion, faithfulness, and its `gain` over the random map's."""
        if self.curves is None:
            return None
        chance = pl.col("faithfulness").filter(pl.col("method") == RANDOM).first().over("image")
        return areas(self.curves).with_columns(gain=pl.col("faithfulness") - chance)

    @cached_property
    def localisation(self) -> pl.DataFrame | None:
        """image, method, auc, hit, on the images with a mask that the network, if there is one, calls positive."""
        materials, tables = self._edition.materials, []
        masked = materials.images.filter(pl.col("image").is_in(list(materials.masks)))
        for chunk in self._called_positive(masked).iter_slices(CHUNK):
            maps = self._attention.first_maps(chunk) | centre_maps(chunk)
            masks = {name: materials.masks[name] for name in chunk["image"]}
            tables.append(self._store.value(localisation, maps, masks, chunk.select(GEOMETRY)))
        return pl.concat(tables) if tables else None

    def against_likeness(self, table: pl.DataFrame, value: str, methods: Sequence[str]) -> pl.DataFrame:
        """Each method's mean of a value, beside its NSS against the reference group (nss, nss_low, nss_high), both
        on the first run's maps of the images that the methods share."""
        edition, shared = self._edition, on_shared_images(table, methods)
        scores = edition.likeness.scores.filter(pl.col("run") <= 1, group=edition.study.observers.reference)
        trials = scores.join(shared, on=["image", "method"], how="semi", maintain_order="left")
        likeness = edition.gaze.means(trials, ["nss"], ["method"])
        renamed = likeness.select("method", nss="mean", nss_low="low", nss_high="high")
        return image_means(shared, value, ["method"]).join(renamed, on="method", maintain_order="left")


def on_shared_images(table: pl.DataFrame, methods: Sequence[str]) -> pl.DataFrame:
    """These methods and the baseline, on the images that all of the methods have."""
    complete = pl.col("method").filter(pl.col("method").is_in(methods)).n_unique().over("image") == len(methods)
    return table.filter(complete, pl.col("method").is_in([*methods, RANDOM, CENTRE]))


def _rotated(items: list[T]) -> list[T]:
    return items[1:] + items[:1]
