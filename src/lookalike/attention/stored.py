"""Attention maps as a stored step."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from lookalike.attention.explain import native_maps
from lookalike.attention.variants import Variant
from lookalike.masking import batch_size_for
from lookalike.pixels import read_resized
from lookalike.saved import SavedNetwork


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
    net, images = network.open(), read_resized(files, network.size) / 255
    parts = []
    for rows in torch.arange(len(images)).split(batch_size_for(images)):
        target = None if targets is None else torch.tensor(targets)[rows]
        parts.append(native_maps(net, images[rows], methods, target, masks, variant, seed))
    return {method: np.concatenate([part[method] for part in parts]) for method in methods}
