"""Each method's scores between the floors, which need no trained network, and the ceiling of other observers."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from lookalike.attention.variants import GRADIENT_METHODS
from lookalike.baselines import CENTRE, EDGES, ELSEWHERE, PEERS, centre_maps, edge_maps, elsewhere_table, peer_table
from lookalike.comparison import as_predictors
from lookalike.gaze.scorer import ALL_METRICS, METRICS
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.gaze import TRIAL
from lookalike.pipeline.likeness import beside, comparable, over_runs, widest
from lookalike.randomising import DEPTHS
from lookalike.study.catalogue import paths

UNTRAINED = "untrained "


class Bounds:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._gaze = edition, edition.gaze
        untrained = [UNTRAINED + method for method in GRADIENT_METHODS if edition.study.has("network")]
        self.floors = [*untrained, EDGES, CENTRE, ELSEWHERE]

    def _floors(self, images: pl.DataFrame, metrics: Sequence[str]) -> pl.DataFrame:
        edition, names = self._edition, images["image"].to_list()
        edges = dict(zip(names, edition.store.value(edge_maps, paths(images)), strict=True))
        predictors = [{"method": EDGES, "run": 0, "blurred": True, "maps": edges}]
        predictors += as_predictors(centre_maps(images), 0) if metrics != METRICS else []
        if edition.study.has("network"):
            untrained = edition.learning.networks[1].randomised(len(DEPTHS), edition.settings.seed)
            predictors += as_predictors(edition.attention.gradient_maps(untrained, images), 0, UNTRAINED)
        tables = [self._gaze.score(predictors, metrics), self._gaze.by_group(elsewhere_table, names, metrics)]
        return over_runs(pl.concat(tables))

    @cached_property
    def trials(self) -> pl.DataFrame:
        """image, label, observer, group, method, nss, cc: the methods, the floors and the ceiling."""
        return pl.concat([self._edition.likeness.trials, self._floors(self._edition.materials.images, METRICS)])

    @cached_property
    def probed_trials(self) -> pl.DataFrame:
        """As `trials`, by every metric, on the probed images."""
        images = self._edition.materials.probed
        peers = over_runs(self._gaze.by_group(peer_table, images["image"].to_list(), ALL_METRICS))
        return pl.concat([self._edition.likeness.probed_trials, self._floors(images, ALL_METRICS), peers])

    def _comparable(self, trials: pl.DataFrame, methods: Sequence[str] | None) -> pl.DataFrame:
        return comparable(trials, methods or widest(trials, self._edition.attention.methods), [*self.floors, PEERS])

    def means(self, trials: pl.DataFrame, methods: Sequence[str] | None = None) -> pl.DataFrame:
        """By method, group and metric, on the trials that these methods (by default the widest) all have."""
        metrics = [name for name in ALL_METRICS if name in trials.columns]
        return self._gaze.means(self._comparable(trials, methods), metrics, ["method", "group"])

    def shares(self, trials: pl.DataFrame, by: list[str], methods: Sequence[str] | None = None) -> pl.DataFrame:
        """How much of the way from other images' gaze to the other observers each method and floor gets."""
        shared, tables = self._comparable(trials, methods), []
        for metric in (name for name in ALL_METRICS if name in trials.columns):
            bounded = beside(beside(shared, ELSEWHERE, metric), PEERS, metric)
            gains = bounded.filter(~pl.col("method").is_in([ELSEWHERE, PEERS])).select(
                *TRIAL,
                "method",
                measure=pl.lit(metric),
                part=pl.col(metric) - pl.col(ELSEWHERE),
                whole=pl.col(PEERS) - pl.col(ELSEWHERE),
            )
            tables.append(self._gaze.ratios(gains, ["measure", "method", *by]))
        return pl.concat(tables)
