"""The edition's attention maps: the six methods on its networks, and the study's own maps."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lookalike.attention.similarity import Maps, as_scored, of_images
from lookalike.attention.stored import explain_files
from lookalike.attention.variants import (
    GRADIENT_METHODS,
    MASKING_METHODS,
    METHODS,
    VARIANTS,
    Variant,
)
from lookalike.comparison import checked_map
from lookalike.errors import LookalikeError
from lookalike.images import SUFFIXES, read_map
from lookalike.metrics import cc
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.learning import Learning
from lookalike.progress import track
from lookalike.saved import SavedNetwork
from lookalike.study.catalogue import companions, paths

GALLERY = 4
EXPLORER = 12
CHUNK = 50  # images in one entry of the store: the most that a killed build loses


class Attention:
    """Of the edition's main network and the study's own maps or, given its `learning`, of another network."""

    def __init__(self, edition: Edition, other: Learning | None = None) -> None:
        self._edition, self._settings, self._other = edition, edition.settings, other
        #: The images that the gradient methods explain, and those that Score-CAM and RISE do.
        self.images = edition.materials.probed if other else edition.materials.images
        self.masked = self.images[: 0 if other and not self._settings.other_masked else self._settings.masked_images]
        #: The images that the explorer offers, and those drawn side by side. Every method has explained them.
        self.shown, self.gallery = self.masked[:EXPLORER], self.masked[:GALLERY]

    @property
    def learning(self) -> Learning:
        return self._other or self._edition.learning

    def gradient_maps(self, network: SavedNetwork, images: pl.DataFrame) -> Maps:
        maps: Maps = {method: {} for method in GRADIENT_METHODS}
        chunks = [c for c in self.images.iter_slices(CHUNK) if c["image"].is_in(images["image"].implode()).any()]
        for chunk in track(chunks, "Gradient maps, in batches"):
            found = self._edition.store.value(explain_files, network, paths(chunk), GRADIENT_METHODS, Variant())
            for method, values in found.items():
                maps[method] |= zip(chunk["image"], values, strict=True)
        return of_images(maps, images)

    def _masking_map(
        self, method: str, network: SavedNetwork, image: pl.DataFrame, variant: Variant, seed: int, target: int | None
    ) -> NDArray[np.floating]:
        """One image's map, keyed by only those settings that the method uses."""
        masks, seed = (self._settings.masks, seed) if method == "rise" else (0, 0)
        choices = [method], variant.of(method), masks, seed, None if target is None else [target]
        return self._edition.store.value(explain_files, network, paths(image), *choices)[method][0]

    def masking_maps(self, network: SavedNetwork, images: pl.DataFrame, variant: Variant | None = None) -> Maps:
        """Score-CAM and RISE, of each image's `target` class if the table has that column."""
        maps: Maps = {method: {} for method in MASKING_METHODS}
        variant = variant or self._settings.attention_variant()
        for image in track(list(images.iter_slices(1)), "Score-CAM and RISE, in images"):
            row = image.row(0, named=True)
            for method, found in maps.items():
                found[row["image"]] = self._masking_map(
                    method, network, image, variant, self._settings.seed, row.get("target")
                )
        return maps

    @cached_property
    def _own_maps(self) -> Maps:
        maps: Maps = {}
        for name, folder in ({} if self._other else self._edition.study.maps).items():
            files = companions(self._edition.sources.path(folder), self.images["image"], (".npy", *SUFFIXES))
            if not files:
                raise LookalikeError(f"{folder} holds no .npy or image file that is named as a test image is.")
            # The suffix keeps a study's names apart from the built-in methods and baselines.
            maps[f"{name} (supplied)"] = {image: checked_map(str(f), read_map(f)) for image, f in files.items()}
        return maps

    @property
    def runs(self) -> list[int]:
        """The study's own maps are run 0."""
        return [0] * bool(self._own_maps) + list(self.learning.networks if self._edition.study.has("network") else ())

    def maps(self, run: int, images: pl.DataFrame) -> Maps:
        """Those that a run has of these images, unblurred and at their own resolution."""
        if not run:
            return of_images(self._own_maps, images)
        network = self.learning.networks[run]
        maps = self.gradient_maps(network, images)
        if len(self.masked) and run <= (self._settings.masked_runs or run):
            maps |= self.masking_maps(network, self.masked.join(images, on="image", how="semi", maintain_order="left"))
        return maps

    def first_maps(self, images: pl.DataFrame) -> Maps:
        """The first run's, and the study's own."""
        return (self.maps(1, images) if 1 in self.runs else {}) | self.maps(0, images)

    @property
    def methods(self) -> list[str]:
        of_network = METHODS if len(self.masked) else GRADIENT_METHODS
        return [*(of_network if self._edition.study.has("network") else ()), *self._own_maps]

    @staticmethod
    def as_rasters(maps: Maps, images: pl.DataFrame) -> Maps:
        rows = {image["image"]: image for image in images.iter_rows(named=True)}
        return {m: {name: as_scored(v, m, rows[name]) for name, v in found.items()} for m, found in maps.items()}

    @cached_property
    def rasters(self) -> Maps:
        """`first_maps` of the `shown` images, at image size and blurred, just as they are scored."""
        return self.as_rasters(self.first_maps(self.shown), self.shown)

    @property
    def variants(self) -> dict[str, Variant]:
        """This edition's formulas, and the printed ones if they differ."""
        used, printed = self._settings.attention_variant(), VARIANTS["printed"]
        return {"as printed": printed} if used == printed else {"as used": used, "as printed": printed}

    def variant_rasters(self) -> dict[str, Maps]:
        """Score-CAM and RISE of the gallery's images, under each of `variants`."""
        network = self.learning.networks[1]
        found = {name: self.masking_maps(network, self.gallery, variant) for name, variant in self.variants.items()}
        return {name: self.as_rasters(maps, self.gallery) for name, maps in found.items()}

    def repeat_agreement(self) -> pl.DataFrame:
        """image, variant, cc: the correlation between two RISE maps from independent sets of masks."""
        rows, seed, network = [], self._settings.seed, self.learning.networks[1]
        for image in track(list(self.gallery.iter_slices(1)), "Repeating RISE, in images"):
            for name, variant in self.variants.items():
                pair = [self._masking_map("rise", network, image, variant, s, None) for s in (seed, seed + 1)]
                rows.append({"image": image["image"][0], "variant": name, "cc": cc(*pair)})
        return pl.DataFrame(rows).fill_nan(None)
