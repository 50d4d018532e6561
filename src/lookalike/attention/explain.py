"""Attention maps for any images, by any of the six methods."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lookalike.attention.gradients import gradient_maps
from lookalike.attention.rise import rise
from lookalike.attention.score_cam import score_cam
from lookalike.attention.variants import BLURRED, GRADIENT_METHODS, METHODS, VARIANTS, Variant
from lookalike.classifier import Classifier, Target, checked_images, class_of
from lookalike.errors import LookalikeError, require_known
from lookalike.masking import batch_size_for
from lookalike.progress import track
from lookalike.rasters import rasterise

MAX_MASKS = 1_000_000


def explain(
    net: Classifier,
    images: Any,
    methods: Sequence[str] = METHODS,
    target: int | None = None,
    blur: float = 0,
    masks: int = 8000,
    variant: str | Variant = "default",
    seed: int = 0,
    batch_size: int | None = None,
) -> dict[str, Any]:
    """Unscaled maps, as numpy arrays at each image's own size.

    (N, 3, H, W) gives {method: (N, H, W)}, and one image (3, H, W) gives {method: (H, W)}. {name: image}, of any
    sizes, gives {method: {name: (H, W)}}, which `score_maps` takes.

    `target` is the class; None explains the predicted one. `blur` is a Gaussian's sigma in image pixels, for
    gradient, guided backprop and guided Grad-CAM. `masks` and `seed` are RISE's. `variant` is "default",
    "printed" or a `Variant`.
    """
    methods = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    for method in methods:
        require_known("method", method, METHODS)
    if isinstance(variant, str):
        require_known("variant", variant, VARIANTS)
        variant = VARIANTS[variant]
    if not 0 <= blur < math.inf or not 2 <= masks <= MAX_MASKS:
        raise LookalikeError(f"blur must be at least 0, and masks from 2 to {MAX_MASKS:,}.")

    named = isinstance(images, Mapping)
    originals = [checked_images(image)[0] for image in images.values()] if named else list(checked_images(images))
    found: dict[str, list[NDArray[np.floating]]] = {method: [] for method in methods}
    net = net.tuned()
    for prepared in prepared_batches(net, track(originals, "Explaining images"), batch_size):
        for method, maps in native_maps(net, prepared, methods, target, masks, variant, seed, batch_size).items():
            for values in maps:
                image = originals[len(found[method])]
                full = rasterise(values, (image.shape[1], image.shape[2]), blur * (method in BLURRED))
                found[method].append(full.astype(values.dtype))
    if named:
        return {method: dict(zip(images, maps, strict=True)) for method, maps in found.items()}
    return {method: maps[0] if np.ndim(images[0]) == 2 else np.stack(maps) for method, maps in found.items()}


def prepared_batches(net: Classifier, images: Iterable[Tensor], batch_size: int | None = None) -> Iterator[Tensor]:
    """The images in their order, in batches of one size each."""
    for _, alike in groupby((net.prepare(image[None]) for image in images), Tensor.size):
        for first in alike:
            yield torch.cat([first, *islice(alike, batch_size_for(first, batch_size) - 1)])  # noqa: B031


def native_maps(
    net: Classifier,
    images: Tensor,
    methods: Sequence[str],
    target: Target,
    masks: int,
    variant: Variant,
    seed: int,
    batch_size: int | None = None,
) -> dict[str, NDArray[np.floating]]:
    """{method: (N, h, w)} for one batch of prepared images: unblurred, each at its method's own resolution."""
    maps = gradient_maps(net, images, [method for method in methods if method in GRADIENT_METHODS], target)
    if len(maps) < len(methods):
        with torch.no_grad():
            explained = list(zip(images, class_of(net.logits(images), target).tolist(), strict=True))
        if "score_cam" in methods:
            weights = variant.score_cam_weights
            maps["score_cam"] = torch.stack([score_cam(net, *pair, weights, batch_size) for pair in explained])
        if "rise" in methods:
            maps["rise"] = torch.stack([rise(net, *pair, masks, variant, seed, batch_size) for pair in explained])
    return {method: maps[method].to(images.dtype).cpu().numpy() for method in methods}
