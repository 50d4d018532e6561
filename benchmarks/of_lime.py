"""LIME's weights, beside lime."""

import numpy as np
import torch
from lime.lime_image import LimeImageExplainer
from racing import NAMES, best_batch, peers_network, race, report, require_same_mean, timed
from skimage import data, segmentation

from lookalike import Classifier, explain_relations
from lookalike.pixels import resize

CAT = 281


def by_lime(name, array, segments, samples, size, seed=0):
    @torch.no_grad()
    def model(batch):
        images = resize(torch.tensor(batch).permute(0, 3, 1, 2).contiguous(), (size, size))
        return peers_network(name)(images).softmax(1).numpy()

    choices = {"top_labels": None, "hide_color": 0, "num_samples": samples, "batch_size": best_batch(name, size)}
    explainer = LimeImageExplainer(random_state=seed)
    found = explainer.explain_instance(
        array, model, [CAT], segmentation_fn=lambda _: segments, random_seed=0, **choices
    )
    return [weight for _, weight in sorted(found.local_exp[CAT])]


def cat(name, size, shape):
    best_batch(name, size)  # It is found before the clock starts.
    image = resize(torch.tensor(data.chelsea()).permute(2, 0, 1)[None] / 255, shape)[0].contiguous()
    array = image.permute(1, 2, 0).numpy()
    return Classifier.pretrained(name, size), image, array, segmentation.slic(array, 40, start_label=0)


def same_masks(name, samples, size, shape):
    net, image, array, segments = cat(name, size, shape)
    race(
        f"LIME's own {samples} masks, {NAMES[name]}, {shape[1]} x {shape[0]} seen at {size} px",
        "lime",
        lambda: [by_lime(name, array, segments, samples, size)],
        lambda: [explain_relations(net, image, segments, samples, pairs=False, target=CAT, sampling="lime").weights],
        1e-3,
    )


def equal_variance(name, samples, size, seeds=3):
    """lime's variance falls as 1 / samples, so its time is scaled by the ratio of the two variances."""
    net, image, array, segments = cat(name, size, (size, size))
    calls = (
        lambda seed: by_lime(name, array, segments, samples, size, seed),
        lambda seed: explain_relations(net, image, segments, samples, pairs=False, target=CAT, seed=seed).weights,
    )
    (expected, theirs), (found, own) = (timed(lambda c=c: np.array([c(s) for s in range(seeds)])) for c in calls)
    variances = [weights.var(axis=0, ddof=1).mean() for weights in (expected, found)]
    work = f"LIME, {NAMES[name]}, {samples} samples at {size} px (variance 1 / {variances[0] / variances[1]:.1f})"
    require_same_mean(work, expected.mean(axis=0), found.mean(axis=0), sum(variances) / seeds)
    report(work, "lime", theirs / seeds * variances[0] / variances[1], own / seeds)
