"""RISE: random masks, each weighed by the score of what it leaves visible."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import hadamard
from torch import Tensor
from torch.nn import functional

from lookalike.attention.variants import RiseSampling, Variant
from lookalike.classifier import Classifier
from lookalike.masking import masked_scores

GRID = 14
_BLOCK = 512  # independent rows drawn at a time


def draw_cells(
    count: int, cells: int, sampling: RiseSampling, random: np.random.Generator
) -> Iterator[NDArray[np.bool_]]:
    """Blocks of rows, (count, cells) in all. In every row, cells are independent and on with probability 1/2.

    Balanced rows come in blocks: shuffled, sign-flipped columns of a Hadamard matrix, each row followed by its
    complement. The expectation is the same, but within a block no cell is confounded with any other.
    """
    if sampling == "independent":
        yield from (random.random((min(left, _BLOCK), cells)) < 0.5 for left in range(count, 0, -_BLOCK))
        return
    design = hadamard(2 ** math.ceil(math.log2(cells))) > 0
    for left in range(count, 0, -2 * len(design)):
        rows = random.permutation(design)[:, random.permutation(len(design))[:cells]] ^ (random.random(cells) < 0.5)
        yield np.stack([rows, ~rows], axis=1).reshape(-1, cells)[:left]


class RiseMasks:
    """A seed's masks, a bit a cell. They are enlarged to (B, H, W) on the device, when a slice is asked for."""

    def __init__(
        self, count: int, shape: tuple[int, int], variant: Variant, seed: int, device: torch.device | str = "cpu"
    ) -> None:
        random = np.random.default_rng(seed)
        self.count = count + count % 2 * (variant.rise_sampling == "balanced")  # whole pairs
        self.shape, self.smooth, self.device = shape, variant.rise_edges == "smooth", device
        blocks = draw_cells(self.count, GRID * GRID, variant.rise_sampling, random)
        self._bits = np.concatenate([np.packbits(block, axis=1) for block in blocks])
        self.cell = np.ceil(np.array(shape) / GRID).astype(int)
        shared = 2 if variant.rise_sampling == "balanced" else 1  # A mask and its complement shift together.
        self.shifts = random.integers(self.cell, size=(self.count, 2)).astype(np.int32).repeat(shared, axis=0)

    def cells(self, part: slice) -> Tensor:
        bits = np.unpackbits(self._bits[part], axis=1, count=GRID * GRID)
        return torch.from_numpy(bits).to(self.device).float().reshape(-1, 1, GRID, GRID)

    def __call__(self, part: slice) -> Tensor:
        cells = self.cells(part)
        if not self.smooth:
            return functional.interpolate(cells, self.shape, mode="nearest")[:, 0]
        large = functional.interpolate(cells, (self.cell * (GRID + 1)).tolist(), mode="bilinear")[:, 0]
        height, width = self.shape
        shifted = zip(large, self.shifts[part], strict=True)
        return torch.stack([mask[y : y + height, x : x + width] for mask, (y, x) in shifted])


@torch.no_grad()
def rise(
    net: Classifier,
    image: Tensor,
    target: int,
    count: int,
    variant: Variant,
    seed: int,
    batch_size: int | None = None,
) -> Tensor:
    """S = mean_q(c_q m_q) for a prepared image (3, H, W): the attention paper's Eq. 5-6. (H, W).

    c_q is the class's probability under mask q, or its log odds, which do not saturate. Masks are 14 x 14,
    enlarged with hard edges, or bilinearly and shifted, as RISE's authors do.
    """

    def score(shown: Tensor) -> Tensor:
        if variant.rise_score == "probability":
            return net.probabilities(shown)[:, target]
        logits = net.logits(shown).double()
        others = torch.cat([logits[:, :target], logits[:, target + 1 :]], dim=1)
        return logits[:, target] - others.logsumexp(dim=1)

    masks = RiseMasks(count, (image.shape[1], image.shape[2]), variant, seed, image.device)
    fill = image.mean(dim=(1, 2), keepdim=True) if variant.rise_fill == "mean" else None
    total = torch.zeros(masks.shape, dtype=torch.float64, device=image.device)
    for shown, scores in masked_scores(score, image, masks, masks.count, fill, batch_size):
        total += torch.tensordot(scores.to(shown), shown, dims=1)
    return total / masks.count
