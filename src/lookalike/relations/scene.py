"""A network and an image file, cut into segments: what the stored steps of the evaluation take."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor

from lookalike.pixels import read_resized
from lookalike.relations.choices import Fill, Segmenter
from lookalike.relations.masked import MaskedImage
from lookalike.relations.segments import Labels, exactly
from lookalike.saved import SavedNetwork


@dataclass(frozen=True)
class Scene:
    network: SavedNetwork
    file: Path
    segments: int
    segmenter: Segmenter
    fill: Fill

    def image(self) -> Tensor:
        return read_resized([self.file], self.network.size)[0] / 255

    def labels(self) -> Labels:
        return exactly(self.image(), self.segments, self.segmenter)

    def open(self) -> MaskedImage:
        return MaskedImage(self.network.open(), self.image(), self.labels(), self.fill)

    def seed(self, seed: int, purpose: str, repeat: int = 0) -> int:
        """One of its own for each image, purpose and repeat."""
        words = f"{self.file.name} {purpose}".encode(errors="replace")
        return int(np.random.SeedSequence([seed, repeat, *words]).generate_state(1)[0])
