"""A network as files, which is how a stored step takes one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lookalike.classifier import Classifier, from_tensors
from lookalike.networks import ARCHITECTURES, Checkpoint, imagenet_weights, read_tensors
from lookalike.pixels import read_resized
from lookalike.progress import track
from lookalike.randomising import randomised


@dataclass(frozen=True)
class SavedNetwork:
    architecture: str
    weights: Path
    size: int
    checkpoint: Path | None = None  # trained tensors, laid over `weights`, which are then ImageNet's
    mean: tuple[float, ...] | None = None  # None: as on ImageNet
    std: tuple[float, ...] | None = None
    random_depth: int = 0  # how many of `randomising.DEPTHS` are made random
    random_seed: int = 0

    @staticmethod
    def pretrained(name: str, size: int | None) -> "SavedNetwork":
        return SavedNetwork(name, imagenet_weights(name), size or ARCHITECTURES[name].size)

    def randomised(self, depth: int, seed: int) -> "SavedNetwork":
        return replace(self, random_depth=depth, random_seed=seed)

    def open(self) -> Classifier:
        trained = Checkpoint.read(self.checkpoint) if self.checkpoint else None
        tensors = read_tensors(self.weights) | (trained.tensors if trained else {})
        if self.random_depth:
            tensors = randomised(self.architecture, tensors, self.random_depth, self.random_seed)
        classes = trained.classes if trained else None
        return from_tensors(self.architecture, tensors, self.size, self.mean, self.std, classes).tuned()


@torch.no_grad()
def classify(network: SavedNetwork, files: Sequence[Path]) -> NDArray[np.float64]:
    """Probabilities, (images, classes)."""
    net = network.open()
    batches = track(range(0, len(files), 16), "Classifying, in batches")
    return torch.cat([net.probabilities(read_resized(files[i : i + 16], network.size) / 255) for i in batches]).numpy()
