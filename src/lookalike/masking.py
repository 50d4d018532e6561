"""Masks in, class scores out: the one hot loop of Score-CAM, RISE and LIME."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from lookalike.progress import track

_BATCH_PIXELS = 8 * 224 * 224  # Larger batches leave the processor's cache, and run slower.


def batch_size_for(image: Tensor, asked: int | None = None) -> int:
    return asked or min(64, max(1, _BATCH_PIXELS // (image.shape[-2] * image.shape[-1])))


def in_batches(count: int, image: Tensor, batch_size: int | None = None) -> Iterator[slice]:
    size = batch_size_for(image, batch_size)
    for start in track(range(0, count, size), "Masking one image, in batches"):
        yield slice(start, min(start + size, count))


def masked_scores(
    score: Callable[[Tensor], Tensor],
    image: Tensor,
    make_masks: Callable[[slice], Tensor],
    count: int,
    fill: Tensor | None = None,
    batch_size: int | None = None,
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield (masks, scores), one batch at a time, so that memory does not follow `count`.

    `make_masks(part)` gives those of the `count` masks, (B, H, W). The image (3, H, W) shows where a mask is 1,
    and `fill` (by default black) where it is 0.
    """
    image = image[None].contiguous(memory_format=torch.channels_last)
    for part in in_batches(count, image, batch_size):
        with torch.no_grad():
            masks = make_masks(part).to(image)
            shown = image * masks[:, None] if fill is None else torch.lerp(fill, image, masks[:, None])
            scores = score(shown).to(image.device, torch.float64)
        yield masks, scores
