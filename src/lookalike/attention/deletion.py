"""Deletion and insertion: does the network's answer rest on the pixels that a map ranks highest?"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from torch import Tensor

from lookalike.attention.similarity import Maps, as_scored
from lookalike.classifier import Classifier
from lookalike.masking import masked_scores
from lookalike.pixels import read_resized
from lookalike.progress import track
from lookalike.rasters import is_constant, rasterise
from lookalike.saved import SavedNetwork

RANDOM = "random"
#: Shares of the pixels. Most happens early, so the steps are finest there.
SHARES = np.array([0, 0.01, 0.02, 0.04, 0.08, 0.15, 0.25, 0.4, 0.6, 0.8, 1])
_BLUR, _RANDOM_CELLS = 0.1, 8  # of the image's side; across it


@torch.no_grad()
def curves(net: Classifier, image: Tensor, maps: Mapping[str, NDArray[np.floating]], seed: list[int]) -> pl.DataFrame:
    """method, share, deletion, insertion: the predicted class's probability, as the map's highest pixels are blurred
    out of a prepared image (3, H, W), or brought back into a blurred one.

    The fill is a heavy blur, which no method hides with, so none is favoured. A smooth random map is scored too, and
    breaks the others' ties: scattered pixels would disturb the network by their pattern. Constant maps are left out.
    """
    shape = image.shape[1], image.shape[2]
    blurred = torch.tensor(gaussian_filter(image.numpy(), (0, *(_BLUR * np.array(shape)))))
    ends = net.probabilities(torch.stack([image, blurred]))
    target = int(ends[0].argmax())
    whole, nothing = ends[:, target].tolist()
    chance = rasterise(np.random.default_rng(seed).random((_RANDOM_CELLS, _RANDOM_CELLS)), shape)
    tables = []
    for method, values in {**maps, RANDOM: chance}.items():
        if is_constant(values):
            continue
        ranks = np.lexsort((-chance.ravel(), -rasterise(values, shape).ravel())).argsort().reshape(shape)
        highest = torch.tensor(ranks < SHARES[1:-1, None, None] * ranks.size)
        masks = torch.cat([~highest, highest])
        batches = masked_scores(net.probabilities, image, masks.__getitem__, len(masks), blurred)
        deleted, inserted = torch.cat([scores[:, target] for _, scores in batches]).reshape(2, -1).tolist()
        found = {"deletion": [whole, *deleted, nothing], "insertion": [nothing, *inserted, whole]}
        tables.append(pl.DataFrame({"method": method, "share": SHARES} | found))
    return pl.concat(tables)


def curves_of_files(
    network: SavedNetwork, files: Sequence[Path], images: pl.DataFrame, maps: Maps, seed: int
) -> pl.DataFrame:
    """`curves` of the maps as they are scored against gaze. `images` describes the files, in their order."""
    net, tables = network.open(), []
    for file, image in track(zip(files, images.to_dicts(), strict=True), "Deleting pixels, in images", len(files)):
        name = image["image"]
        own = {method: as_scored(found[name], method, image) for method, found in maps.items() if name in found}
        table = curves(net, read_resized([file], network.size)[0] / 255, own, [seed, *name.encode()])
        tables.append(table.select(pl.lit(name).alias("image"), pl.all()))
    return pl.concat(tables)


def areas(found: pl.DataFrame) -> pl.DataFrame:
    """For each image and method: the areas under its two curves, and `faithfulness`, insertion's less deletion's."""
    sides = pl.col("deletion", "insertion")
    summed = found.group_by("image", "method", maintain_order=True).agg(
        ((sides + sides.shift()) / 2 * pl.col("share").diff()).sum()
    )
    return summed.with_columns(faithfulness=pl.col("insertion") - pl.col("deletion"))
