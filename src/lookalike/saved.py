"""A network as files, which is how a stored step takes one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lookalike.classifier import Classifier, folded
from lookalike.networks import ARCHITECTURES, MEAN, STD, Checkpoint, assemble, read_tensors
from lookalike.pixels import read_resized
from lookalike.progress import track
from lookalike.randomising import randomised


@dataclass(frozen=True)
class SavedNetwork:
    architecture: str
    weights: Path
    size: int
    checkpoint: Path | None = None  # trained tensors, laid over `weights`, which are then ImageNet's
    mean: tuple[float, ...] = MEAN
    std: tuple[float, ...] = STD
    random_depth: int = 0  # how many of `randomising.DEPTHS` are made random
    random_seed: int = 0

    def randomised(self, depth: int, seed: int) -> "SavedNetwork":
        return replace(self, random_depth=depth, random_seed=seed)

    def open(self) -> Classifier:
        trained = Checkpoint.read(self.checkpoint) if self.checkpoint else None
        tensors = read_tensors(self.weights) | (trained.tensors if trained else {})
        if self.random_depth:
            tensors = randomised(self.architecture, tensors, self.random_depth, self.random_seed)
        module, classes = folded(assemble(self.architecture, tensors)), trained.classes if trained else None
        return Classifier(module, ARCHITECTURES[self.architecture].layer, self.mean, self.std, self.size, classes)


@torch.no_grad()
def classify(network: SavedNetwork, files: Sequence[Path]) -> NDArray[np.float64]:
    """Probabilities, (images, classes)."""
    net = network.open()
    batches = track(range(0, len(files), 16), "Classifying, in batches")
    return torch.cat([net.probabilities(read_resized(files[i : i + 16], network.size) / 255) for i in batches]).numpy()
