"""Masks in, class scores out: the one hot loop of Score-CAM, RISE and LIME."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from lookalike.progress import track

_BATCH_PIXELS = 8 * 224 * 224  # Larger batches leave the processor's cache, and run slower.
_GPU_BYTES_A_PIXEL = 8192  # four times what ResNet50 keeps for its gradients


def batch_size_for(image: Tensor, asked: int | None = None) -> int:
    """For images of this one's size, on its device."""
    most, pixels = 64, _BATCH_PIXELS
    if image.is_cuda:  # By all its memory and not by what is free, so that a rerun rounds alike.
        most, pixels = 512, torch.cuda.get_device_properties(image.device).total_memory // _GPU_BYTES_A_PIXEL
    return asked or min(most, max(1, pixels // (image.shape[-2] * image.shape[-1])))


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

    `make_masks(part)` gives those of the `count` masks, (B, H, W), best on the image's device. The image (3, H, W)
    shows where a mask is 1, and `fill` (by default black) where it is 0.
    """
    image = image[None].contiguous(memory_format=torch.channels_last)
    for part in in_batches(count, image, batch_size):
        with torch.no_grad():
            masks = make_masks(part).to(image)
            shown = image * masks[:, None] if fill is None else torch.lerp(fill, image, masks[:, None])
            scores = score(shown).to(image.device, torch.float64)
        yield masks, scores
