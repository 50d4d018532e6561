"""TCAV (Kim et al. 2018) on concepts that are clusters of superpixels, as in ACE (Ghorbani et al. 2019)."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor, nn

from lookalike.classifier import Classifier
from lookalike.masking import batch_size_for
from lookalike.networks import ARCHITECTURES
from lookalike.pixels import read_resized, resize
from lookalike.progress import track
from lookalike.relations.scene import Scene
from lookalike.relations.segments import segment
from lookalike.relations.surrogate import Floats, one_thread

PATCHES_A_CONCEPT = 10
_CUTS, _PATCHES_A_VIEW = (15, 50, 80), 4


def views(images: Tensor, size: int, random: np.random.Generator) -> Iterator[Tensor]:
    """Without end: a crop of one of these square images, with 70% or more of each side, mirrored half the time."""
    side = images.shape[-1]
    while True:
        height, width = random.integers(int(0.7 * side), side + 1, 2)
        top, left = random.integers([side - height + 1, side - width + 1])
        image = images[random.integers(len(images))]
        view = resize(image[None, :, top : top + height, left : left + width], (size, size))[0]
        yield view.flip(-1) if random.random() < 0.5 else view


def patches(images: Tensor, size: int, random: np.random.Generator) -> Iterator[Tensor]:
    """Without end: a superpixel of a view, at one of three scales, on grey, and enlarged to fill the input."""
    for view in views(images, size, random):
        labels = segment(view, random.choice(_CUTS))
        boxes = ndimage.find_objects(labels + 1)
        for number in random.permutation(len(boxes))[:_PATCHES_A_VIEW]:
            alone = torch.where(torch.from_numpy(labels == number), view, 0.5)
            yield resize(alone[None, :, *boxes[number]], (size, size))[0]


def at_layer(net: Classifier, layer: nn.Module, images: Iterator[Tensor], target: int | None = None) -> Floats:
    """(images, channels): a layer's activations or, for a `target`, its logit's gradient there; means over space."""
    kept: list[Tensor] = []

    def cut(_layer: nn.Module, _inputs: object, output: Tensor) -> Tensor:
        kept.append(output.detach().requires_grad_())
        return kept[-1]

    rows = []
    with layer.register_forward_hook(cut), torch.set_grad_enabled(target is not None):
        for first in images:
            logits = net.logits(torch.stack([first, *islice(images, batch_size_for(first) - 1)]))
            found = kept.pop() if target is None else torch.autograd.grad(logits[:, target].sum(), kept.pop())[0]
            rows.append(found.mean(dim=(2, 3)))
    return torch.cat(rows).double().cpu().numpy()


@one_thread()
def tcav_scores(concepts: Sequence[Floats], counterexamples: Floats, gradients: Floats) -> Floats:
    """For each concept: the share of class examples whose logit rises along its vector, which is the normal of a linear
    classifier between it and the counterexamples. The mean cosine breaks ties, by less than one example's worth."""
    from sklearn.linear_model import RidgeClassifier

    vectors = []
    for examples in concepts:
        inside = np.arange(len(examples) + len(counterexamples)) < len(examples)
        classifier = RidgeClassifier(class_weight="balanced").fit(np.vstack([examples, counterexamples]), inside)
        vectors.append(classifier.coef_.ravel())
    first, second = (rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-300) for rows in (vectors, gradients))
    cosines = first @ second.T
    return (cosines > 0).mean(axis=1) + cosines.mean(axis=1) / (2 * len(gradients) + 1)


def repeat_tcav(scene: Scene, others: Sequence[Path], repeats: int, examples: int, seed: int) -> Floats:
    """(repeats, concepts), with as many concepts as the scene has segments.

    The concepts are found once, as LIME's segments are. Each repeat draws new views of the photograph as its examples
    of the class, and new superpixels of the `others` as its counterexamples.
    """
    from sklearn.cluster import KMeans

    net, size, count = scene.network.open(), scene.network.size, scene.segments
    layer = net.module.get_submodule(ARCHITECTURES[scene.network.architecture].middle)
    target = int(net.logits(scene.image()[None]).argmax())
    own, foreign = (read_resized(files, 2 * size) / 255 for files in ([scene.file], others))
    random = np.random.default_rng(scene.seed(seed, "tcav"))
    found = at_layer(net, layer, islice(patches(own, size, random), PATCHES_A_CONCEPT * count))
    clusters = KMeans(count, n_init=3, random_state=seed).fit_predict(found)
    concepts, rows = [found[clusters == number] for number in np.unique(clusters)], []
    for _ in track(range(repeats), "Repeating TCAV"):
        counterexamples = at_layer(net, layer, islice(patches(foreign, size, random), examples))
        gradients = at_layer(net, layer, islice(views(own, size, random), examples), target)
        rows.append(tcav_scores(concepts, counterexamples, gradients))
    return np.array(rows)
