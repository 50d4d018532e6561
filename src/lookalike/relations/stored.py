"""An explanation with relationships, and pictures of its masks, as stored steps."""

from typing import Any

import numpy as np
import torch

from lookalike.masking import masked_scores
from lookalike.relations.explain import explain_relations
from lookalike.relations.masked import background
from lookalike.relations.scene import Scene
from lookalike.relations.surrogate import Masks


def relate(scene: Scene, settings: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Relations`."""
    return vars(explain_relations(scene.network.open(), scene.image(), scene.labels(), fill=scene.fill, **settings))


def as_shown(scene: Scene, masks: Masks) -> dict[str, Any]:
    """What the network is shown under each mask, as `images` (masks, 3, H, W) in [0, 1], and its `scores`."""
    game, image = scene.open(), scene.image()
    enlarged, fill = torch.from_numpy(masks[:, game.labels]), background(image, game.labels, scene.fill)
    batches = masked_scores(lambda shown: shown, image, enlarged.__getitem__, len(masks), fill)
    return {"images": np.concatenate([shown for _, shown in batches]), "scores": game(masks)}
