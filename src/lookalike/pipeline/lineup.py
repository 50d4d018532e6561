"""The networks that an edition compares, and those of the attention paper that it lacks."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

import polars as pl

from lookalike.errors import LookalikeError
from lookalike.networks import imagenet_weights
from lookalike.pipeline.attention import Attention
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.learning import Learning

if TYPE_CHECKING:
    from lookalike.pipeline.likeness import Likeness

PAPERS_NETWORKS = ("resnet34", "vgg16", "vgg19")
Absence = Literal["not asked for", "no weights", "no training set"]


class Lineup:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._settings, study = edition, edition.settings, edition.study
        #: Empty for a study that has only its own maps.
        self.main = study.network.architecture if study.network else self._settings.network if study.training else ""

    @cached_property
    def absent(self) -> dict[str, Absence]:
        asked = self._settings.networks
        if not self._edition.study.has("training"):
            return {name: "no training set" for name in PAPERS_NETWORKS if name != self.main}
        absent: dict[str, Absence] = {name: "not asked for" for name in PAPERS_NETWORKS if name not in asked}
        for name in asked[1:]:
            try:
                imagenet_weights(name)
            except LookalikeError:
                absent[name] = "no weights"
        return absent

    @cached_property
    def attention(self) -> dict[str, Attention]:
        """By network, the main one first."""
        edition, s = self._edition, self._settings
        found = {self.main: edition.attention}
        amounts = {"runs": s.other_runs or s.runs, "views": s.other_views or s.views}
        for name in s.networks[1:] if edition.study.has("training") else ():
            if name not in self.absent:
                found[name] = Attention(edition, Learning(edition, s.model_copy(update={"network": name, **amounts})))
        return found

    @cached_property
    def likeness(self) -> "dict[str, Likeness]":
        from lookalike.pipeline.likeness import Likeness

        others = {name: Likeness(self._edition, other) for name, other in list(self.attention.items())[1:]}
        return {self.main: self._edition.likeness} | others

    @property
    def performance(self) -> pl.DataFrame:
        """network, run, images, accuracy, sensitivity, specificity."""
        return stacked({name: attention.learning.performance for name, attention in self.attention.items()})


def stacked(tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(table.select(pl.lit(name).alias("network"), pl.all()) for name, table in tables.items())
