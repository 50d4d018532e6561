"""Attention maps as a stored step."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lookalike.attention.explain import native_maps, prepared_batches
from lookalike.attention.variants import Variant
from lookalike.pixels import read_resized
from lookalike.saved import SavedNetwork

CHUNK = 50  # images whose maps are held at once, and are one entry of the store: the most that a killed build loses


def explain_files(
    network: SavedNetwork,
    files: Sequence[Path],
    methods: Sequence[str],
    variant: Variant,
    masks: int = 0,
    seed: int = 0,
    targets: Sequence[int] | None = None,
) -> dict[str, NDArray[np.floating]]:
    """{method: (N, h, w)} for `targets`, or the predicted classes: unblurred,
    at the network's resolution or its layer's."""
    net, parts, done = network.open(), [], 0
    for images in prepared_batches(net, (read_resized([file], network.size)[0] / 255 for file in files)):
        target = None if targets is None else torch.tensor(targets[done : done + len(images)])
        parts.append(native_maps(net, images, methods, target, masks, variant, seed))
        done += len(images)
    return {method: np.concatenate([part[method] for part in parts]) for method in methods}
