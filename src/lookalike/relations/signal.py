"""How much an image gives LIME to work with."""

from collections.abc import Sequence

import numpy as np

from lookalike.progress import track
from lookalike.relations.masked import MaskedImage
from lookalike.relations.scene import Scene

TRIED_MASKS = 16


def signals(scenes: Sequence[Scene], seed: int) -> list[float]:
    """For scenes of one network: the predicted class's mean probability under a few masks and their complements."""
    net, found = scenes[0].network.open(), []
    for scene in track(scenes, "Trying images"):
        game = MaskedImage(net, scene.image(), scene.labels(), scene.fill)
        masks = np.random.default_rng(scene.seed(seed, "signal")).random((TRIED_MASKS // 2, game.n)) < 0.5
        found.append(float(game(np.concatenate([masks, ~masks])).mean()))
    return found
