"""LIME's weights and the pair matrix of one image."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from lookalike.classifier import Classifier, checked_images
from lookalike.errors import LookalikeError, require_known
from lookalike.relations.choices import MAX_SAMPLES, pair_passes
from lookalike.relations.masked import MaskedImage
from lookalike.relations.pairs import pair_terms
from lookalike.relations.result import Relations
from lookalike.relations.sampling import SAMPLERS
from lookalike.relations.segments import segment
from lookalike.relations.surrogate import Masks, Surrogate, fit_as_lime

_GROWTH = 1.5  # of the samples, between two looks at whether the top is settled


def explain_relations(
    net: Any,
    image: Any,
    segments: Any = None,
    samples: Any = 1000,
    pairs: bool = True,
    target: int | None = None,
    seed: int = 0,
    fill: str | Sequence[float] = "black",
    variant: str = "default",
    *,
    segmenter: Any = "slic",
    sampling: str | None = None,
    settle: float | None = None,
    top: int = 3,
    budget: int = 20_000,
) -> Relations:
    """Explain one image (3, H, W). `net` is a `Classifier`, or a function as `Classifier.from_function` takes.

    `segments` is an (H, W) array of labels, or the number to aim for with `segmenter`: "slic", "watershed",
    "felzenszwalb", "quickshift", or a function from an (H, W, 3) array to labels. `fill` replaces hidden segments:
    "black", "grey", each one's own "mean" colour, or (red, green, blue). All pairs of n segments cost
    1 + n + n(n-1)/2 passes.

    `sampling` is "steady", or "lime" for lime's own masks and weights at that seed. The "printed" `variant` takes
    lime's, and Eq. 1 as printed. `samples` may also be your own masks, (rows, n), which are fitted as lime fits them.

    With `settle`, sampling goes on past `samples` until `chance(top)` reaches it, or `budget` passes are spent.
    """
    require_known("variant", variant, ["default", "printed"])
    sampling = sampling or ("lime" if variant == "printed" else "steady")
    require_known("sampling", sampling, SAMPLERS)
    if isinstance(net, torch.nn.Module):
        raise LookalikeError("Wrap the module first: Classifier(module, mean=..., std=...).")
    net = net if isinstance(net, Classifier) else Classifier.from_function(net)
    batch, given = checked_images(image).cpu(), np.ndim(samples) > 0
    count = len(samples) if given else int(samples)
    if len(batch) > 1 or not 2 <= count <= MAX_SAMPLES:
        raise LookalikeError(f"explain_relations takes one image, and from 2 to {MAX_SAMPLES:,} samples.")
    if not 0 <= seed < 2**32:
        raise LookalikeError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    labels = segment(batch[0], segments, segmenter)
    n = int(labels.max()) + 1
    masks = _checked_masks(samples, n) if given else None
    others = 1 + (pair_passes(n) if pairs else 1)  # The whole image, and the pairs or else the empty image.
    if settle is not None and (given or not 0 < settle < 1 or top < 1):
        raise LookalikeError(
            "settle is a chance between 0 and 1. It needs a top of 1 or more, and draws its own masks."
        )
    if settle is not None and not count + others <= budget <= MAX_SAMPLES:
        raise LookalikeError(f"With these samples and segments, the budget is {count + others:,} to {MAX_SAMPLES:,}.")

    game = MaskedImage(net, batch[0], labels, fill, target)
    terms = pair_terms(game, n, variant == "printed") if pairs else np.zeros((n, n))
    empty = float(game(np.zeros((1, n), bool))[0])

    def result(found: Surrogate, used: int) -> Relations:
        about: dict[str, Any] = {"target": game.target, "probability": game.whole, "passes": game.passes}
        return Relations(labels, pairs=terms, empty=empty, samples=used, **vars(found), **about)

    if masks is not None:
        return result(fit_as_lime(masks, game(masks)), count)
    sampler = SAMPLERS[sampling](game, n, seed)
    found = result(sampler.fit(count), count)
    while settle is not None and found.chance(top) < settle and count < budget - others:
        count = min(math.ceil(count * _GROWTH), budget - others)
        found = result(sampler.fit(count), count)
    return found


def _checked_masks(given: Any, n: int) -> Masks:
    masks = np.asarray(given)
    if masks.shape[1:] != (n,) or not np.isin(masks, (0, 1)).all():
        raise LookalikeError(f"Masks must be (rows, {n}), with 1 for a segment that shows and 0 for a hidden one.")
    return masks.astype(bool)
