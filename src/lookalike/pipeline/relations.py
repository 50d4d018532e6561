"""The images that the edition explains with LIME and pair relationships, at a segmentation of real size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from lookalike.attention.similarity import Maps
from lookalike.attention.variants import METHODS
from lookalike.baselines import CENTRE, PEERS
from lookalike.comparison import as_predictors
from lookalike.gaze.scorer import METRICS
from lookalike.networks import IMAGENET_CLASSES
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.likeness import beside, comparable
from lookalike.pipeline.photographs import of_scene
from lookalike.progress import track
from lookalike.relations import context
from lookalike.relations.result import Relations
from lookalike.relations.scene import Scene
from lookalike.relations.stored import as_shown, relate
from lookalike.relations.surrogate import Masks
from lookalike.saved import SavedNetwork

#: The two maps that are scored against gaze.
WEIGHTS, IMPORTANCE = "lime_weights", "lime_pairs"


@dataclass(frozen=True)
class Explanation:
    scene: Scene
    predicted: str
    chosen: str  # how the image was chosen, in words
    found: Relations


class Explanations:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._settings, self._store = edition, edition.settings, edition.store

    def _related(self, scenes: Iterable[Scene]) -> Iterator[Relations]:
        settings = self._settings.model_dump(include={"samples", "sampling", "variant", "seed"})
        found = self._store.values(relate, [(scene, settings) for scene in scenes], "LIME, in images")
        return (Relations(**fields) for fields in found)

    def _scene(self, network: SavedNetwork, file: Path) -> Scene:
        return self._edition.photographs.scene(network, file, self._settings.segments)

    def _relate(self, network: SavedNetwork, file: Path) -> tuple[Scene, Relations]:
        scene = self._scene(network, file)
        return scene, next(self._related([scene]))

    def _of_photograph(self, network: SavedNetwork) -> Explanation:
        files, rule = self._edition.photographs.drawable
        scene, found = self._relate(network, next(iter(files.values())))
        return Explanation(scene, IMAGENET_CLASSES[found.target], f"a real photograph, {rule}", found)

    def photograph(self) -> Explanation:
        """The relations paper's setting: an ImageNet network on a photograph."""
        return self._of_photograph(SavedNetwork.pretrained(self._settings.lime_network, self._settings.lime_size))

    def by_other_networks(self) -> list[Explanation]:
        """The same photograph, by the other tested networks."""
        networks = self._edition.photographs.networks
        return [
            self._of_photograph(network) for name, network in networks.items() if name != self._settings.lime_network
        ]

    def shown(self, explanation: Explanation, masks: Masks) -> dict[str, Any]:
        return self._store.value(as_shown, explanation.scene, masks)

    @cached_property
    def contexts(self) -> pl.DataFrame:
        """network, image, first, second, context, and a pair's term `alone`, `printed`, and `within` that context."""
        scenes, tables = self._edition.photographs.scenes(self._settings.segments), []
        related = zip(scenes.items(), self._related(scenes.values()), strict=True)
        for (key, scene), found in track(related, "Pairs in context", len(scenes)):
            corrected = found.pairs + found.empty * (self._settings.variant == "printed")
            terms = self._store.value(context.terms_of_scene, scene, vars(found) | {"pairs": corrected})
            tables.append(of_scene(key, terms.with_columns(printed=pl.col("alone") - found.empty)))
        return pl.concat(tables)

    def study_image(self) -> Explanation:
        """The study's own network, on the first image that it rightly calls positive, if there is one."""
        edition, labels = self._edition, self._edition.study.labels
        first_run = edition.learning.predictions.filter(run=1)
        hits = first_run.select((pl.col("label") == labels.positive) & (pl.col("answer") == labels.positive))
        rule = f"those rightly called “{labels.positive}”" if hits.to_series().any() else "the test images"
        file = Path(edition.materials.images["path"][hits.to_series().arg_max() or 0])
        scene, found = self._relate(edition.learning.networks[1], file)
        return Explanation(scene, labels.classes[found.target], f"drawn by lot from {rule}", found)

    @cached_property
    def maps(self) -> Maps:
        """LIME's weights and the importance, painted on their segments, for the images that Score-CAM and RISE have."""
        maps: Maps = {WEIGHTS: {}, IMPORTANCE: {}}
        images, network = self._edition.attention.masked, self._edition.learning.networks[1]
        scenes = [self._scene(network, Path(path)) for path in images["path"]]
        for name, found in zip(images["image"], self._related(scenes), strict=True):
            maps[WEIGHTS][name], maps[IMPORTANCE][name] = (
                found.weights[found.segments],
                found.importance[found.segments],
            )
        return maps

    @cached_property
    def scores(self) -> pl.DataFrame:
        """The score table of those two maps, the first run's others and the baselines, on the trials that all have."""
        edition = self._edition
        others = edition.likeness.scores.filter(pl.col("run") <= 1)
        table = pl.concat([edition.gaze.score(as_predictors(self.maps, 1)), others])
        return comparable(table, [*METHODS, *self.maps], [CENTRE, PEERS])

    def pair_gains(self) -> pl.DataFrame:
        """By group and metric: what the pairs add to LIME's likeness to gaze, trial by trial."""
        trials = self.scores
        for metric in METRICS:
            trials = (
                beside(trials, WEIGHTS, metric, "alone").with_columns(pl.col(metric) - pl.col("alone")).drop("alone")
            )
        return self._edition.gaze.means(trials.filter(method=IMPORTANCE), METRICS, ["group"])
