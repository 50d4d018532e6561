"""An image whose segments can be hidden."""

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np
import torch
from torch import Tensor

from lookalike.classifier import Classifier, class_of
from lookalike.errors import LookalikeError, require_known
from lookalike.masking import in_batches, masked_scores
from lookalike.relations.choices import Fill
from lookalike.relations.segments import Labels
from lookalike.relations.surrogate import Floats, Masks

_MOST_PIECE_PIXELS = 2**25


class MaskedImage:
    """A `Game`: the probability of one class, by default the predicted one. No mask is scored twice."""

    @torch.no_grad()
    def __init__(
        self, net: Classifier, image: Tensor, labels: Labels, fill: str | Sequence[float], target: int | None = None
    ) -> None:
        self._net, self._image = net.tuned(), image.to(net.device)
        self._fill = background(self._image, labels, fill)
        self.labels, self._labels, self.n = labels, torch.tensor(labels, device=net.device), int(labels.max()) + 1
        probabilities = _checked(self._net.probabilities(image[None]))
        self.target = int(class_of(probabilities, target)[0])
        self.whole = float(probabilities[0, self.target])
        self._known = {np.packbits(np.ones(self.n, bool)).tobytes(): self.whole}
        seen = net.size[0] * net.size[1] if net.size else labels.size
        self._pieces = self._shrunk() if seen < labels.size and seen * self.n <= _MOST_PIECE_PIXELS else None

    @property
    def passes(self) -> int:
        return len(self._known)

    @torch.no_grad()
    def __call__(self, masks: Masks) -> Floats:
        keys = [row.tobytes() for row in np.packbits(masks, axis=1)]
        if new := {key: row for row, key in enumerate(keys) if key not in self._known}:
            scores = torch.cat(list(self._scores(masks[list(new.values())])))
            self._known.update(zip(new, _checked(scores).tolist(), strict=True))
        return np.array([self._known[key] for key in keys])

    def _probability(self, images: Tensor) -> Tensor:
        return self._net.probabilities(images)[:, self.target].clone()  # A view would keep every class's in memory.

    def _scores(self, masks: Masks) -> Iterator[Tensor]:
        def enlarged(part: slice) -> Tensor:
            return torch.from_numpy(masks[part]).to(self._image)[:, self._labels]

        if self._pieces is None:
            for _, scores in masked_scores(self._probability, self._image, enlarged, len(masks), self._fill):
                yield scores
            return
        base, pieces = self._pieces
        for part in in_batches(len(masks), base):
            images = base + torch.tensordot(torch.from_numpy(masks[part]).to(pieces), pieces, dims=1)
            yield self._probability(images.contiguous(memory_format=torch.channels_last))

    def _shrunk(self) -> tuple[Tensor, Tensor]:
        """What the network sees with all hidden, and what each segment adds. Its resizing is linear, so a large image
        is shrunk once for each segment, and not once for each mask."""
        hidden = torch.zeros_like(self._image) if self._fill is None else self._fill.expand_as(self._image)
        change = (self._image - hidden)[None]
        pieces = [self._net.prepare(change * (self._labels == i)) for i in range(self.n)]
        return self._net.prepare(hidden[None])[0], torch.cat(pieces)


def background(image: Tensor, labels: Labels, fill: str | Sequence[float]) -> Tensor | None:
    """What shows where a segment is hidden. None is black."""
    if not isinstance(fill, str):
        if np.shape(fill) != (3,) or not all(0 <= level <= 1 for level in fill):
            raise LookalikeError(f"A fill colour is red, green and blue, each from 0 to 1, not {fill}.")
        return image.new_tensor(fill)[:, None, None]
    require_known("fill", fill, get_args(Fill))
    if fill == "mean":
        sums = [np.bincount(labels.ravel(), colour.ravel()) for colour in image.cpu().numpy()]
        return torch.tensor(sums / np.bincount(labels.ravel()))[:, labels].to(image)
    return image.new_full((3, 1, 1), 0.5) if fill == "grey" else None


def _checked(scores: Tensor) -> Tensor:
    if not scores.isfinite().all():
        raise LookalikeError("The model gave a score that is not finite, for the image or with parts of it hidden.")
    return scores
