"""Time the public calls beside the tools that people use now, in one run, with the same weights and inputs.

    make bench

The answers are compared first, and a row whose answers differ stops the run.
"""

import time
import warnings

import numpy as np
import polars as pl
import torch
from captum.attr import GuidedBackprop, GuidedGradCam, LayerAttribution, LayerGradCam, Saliency
from lime.lime_image import LimeImageExplainer
from scipy.ndimage import gaussian_filter
from scipy.special import rel_entr
from skimage import data, segmentation
from torch.nn import functional

from lookalike import Classifier, Variant, explain, explain_relations, score_maps
from lookalike.attention.rise import RiseMasks
from lookalike.attention.variants import GRADIENT_METHODS
from lookalike.networks import assemble, imagenet_weights, normalise, read_tensors
from lookalike.pixels import resize

warnings.filterwarnings("ignore", module="captum")
NETWORK = "resnet34"
PLAIN = assemble(NETWORK, read_tensors(imagenet_weights(NETWORK))).to(memory_format=torch.contiguous_format)


def plain(images):
    return PLAIN(normalise(images))


class Normalising(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.network = PLAIN

    def forward(self, images):
        return plain(images)


def photographs(count, size):
    found = [torch.tensor(load()).permute(2, 0, 1)[None] / 255 for load in (data.chelsea, data.coffee, data.rocket)]
    return torch.cat([resize(found[i % 3], (size, size)).roll(i, -1) for i in range(count)]).contiguous()


def race(work, peer_name, peer, ours, tolerance):
    seconds, answers = [], []
    for call in (peer, ours):
        runs = []
        while sum(runs) < 3 and len(runs) < 5:
            start = time.perf_counter()
            answer = np.asarray(call())
            runs.append(time.perf_counter() - start)
        seconds.append(min(runs))
        answers.append(answer)
    error = np.linalg.norm(answers[0] - answers[1]) / np.linalg.norm(answers[0])
    if not error < tolerance:
        raise SystemExit(f"{work}: the answers differ by {error:.1g}")
    report(work, peer_name, *seconds)


def report(work, peer_name, theirs, ours):
    print(f"| {work} | {peer_name} | {theirs:.3g} | {ours:.3g} | {theirs / ours:.1f}x |", flush=True)


def gradient_maps(count, size):
    images, net, module = photographs(count, size), Classifier.pretrained(NETWORK, size), Normalising()

    def captum(x):
        with torch.no_grad():
            target = module(x).argmax(1)
        x = x.clone().requires_grad_()
        cam = LayerGradCam(module, PLAIN.layer4).attribute(x, target, relu_attributions=True)
        guided_cam = GuidedGradCam(module, PLAIN.layer4).attribute(x, target, interpolate_mode="bilinear")
        maps = [
            Saliency(module).attribute(x, target).amax(1),
            GuidedBackprop(module).attribute(x, target).amax(1).clamp(min=0),
            LayerAttribution.interpolate(cam, (size, size), "bilinear")[:, 0],
            guided_cam.amax(1).clamp(min=0),
        ]
        return torch.stack(maps).detach()

    race(
        f"Four gradient maps, {count} at {size} px",
        "captum",
        lambda: torch.cat([captum(batch) for batch in images.split(8)], dim=1),
        lambda: list(explain(net, images, GRADIENT_METHODS).values()),
        1e-2,  # In single precision, a ReLU near 0 can fall either way.
    )


@torch.no_grad()
def masking_methods(size):
    image, net = photographs(1, size), Classifier.pretrained(NETWORK, size)

    def score_cam():
        channels = torch.nn.Sequential(*list(PLAIN.children())[:-2])(normalise(image))
        large = functional.interpolate(channels, (size, size), mode="bilinear")[0]
        large = large[large.amax((1, 2)) > large.amin((1, 2)), None]
        low, high = large.amin((2, 3), keepdim=True), large.amax((2, 3), keepdim=True)
        scores = torch.cat([plain(image * masks)[:, 281] for masks in ((large - low) / (high - low)).split(8)])
        return torch.tensordot(scores - plain(image * 0)[0, 281], large[:, 0], dims=1)

    def rise():
        masks = RiseMasks(512, (size, size), Variant(), seed=0)(slice(None))
        scores = torch.cat([plain(image * batch[:, None]).softmax(1)[:, 281] for batch in masks.split(8)])
        return torch.tensordot(scores, masks, dims=1) / 512

    for method, name, peer in (("score_cam", "Score-CAM", score_cam), ("rise", "RISE, 512 masks", rise)):
        race(
            f"{name}, {size} px",
            "the equations in eager torch",
            peer,
            lambda method=method: explain(net, image, [method], 281, masks=512, variant="printed")[method][0],
            1e-3,
        )


def by_lime(array, segments, samples, size, seed=0):
    @torch.no_grad()
    def model(batch):
        return plain(resize(torch.tensor(batch).permute(0, 3, 1, 2).contiguous(), (size, size))).softmax(1).numpy()

    choices = {"top_labels": None, "hide_color": 0, "num_samples": samples, "batch_size": 8, "random_seed": 0}
    explainer = LimeImageExplainer(random_state=seed)
    found = explainer.explain_instance(array, model, [281], segmentation_fn=lambda _: segments, **choices)
    return [weight for _, weight in sorted(found.local_exp[281])]


def cat(shape):
    image = resize(torch.tensor(data.chelsea()).permute(2, 0, 1)[None] / 255, shape)[0].contiguous()
    array = image.permute(1, 2, 0).numpy()
    return image, array, segmentation.slic(array, 40, start_label=0)


def lime(samples, size, shape):
    (image, array, segments), net = cat(shape), Classifier.pretrained(NETWORK, size)
    race(
        f"LIME's own {samples} masks, {shape[1]} x {shape[0]} seen at {size} px",
        "lime",
        lambda: by_lime(array, segments, samples, size),
        lambda: explain_relations(net, image, segments, samples, pairs=False, target=281, sampling="lime").weights,
        1e-3,
    )


def steady_lime(samples, size, seeds=6):
    """lime's variance falls as 1 / samples, so its time is scaled by the ratio of the two variances."""
    (image, array, segments), net = cat((size, size)), Classifier.pretrained(NETWORK, size)
    calls = (
        lambda seed: by_lime(array, segments, samples, size, seed),
        lambda seed: explain_relations(net, image, segments, samples, pairs=False, target=281, seed=seed).weights,
    )
    seconds, weights = [], []
    for call in calls:
        start = time.perf_counter()
        weights.append(np.array([call(seed) for seed in range(seeds)]))
        seconds.append((time.perf_counter() - start) / seeds)
    variances = [found.var(axis=0, ddof=1).mean() for found in weights]
    if not np.mean((weights[0].mean(axis=0) - weights[1].mean(axis=0)) ** 2) < 2 * sum(variances) / seeds:
        raise SystemExit("LIME: the two samplings differ by more than their noise")
    work = f"LIME, to the variance of {samples} steady samples, {size} px"
    report(work, "lime", seconds[0] * variances[0] / variances[1], seconds[1])


def scores(count, further=False):
    random = np.random.default_rng(0)
    maps = {str(i): random.random((600, 800)) for i in range(count)}
    rows = [
        (name, f"{o:02}", *random.integers((800, 600)).tolist()) for name in maps for o in range(22) for _ in range(8)
    ]
    fixations = pl.DataFrame(rows, ["image", "observer", "x", "y"], orient="row")

    def with_scipy():
        for (name,), trials in fixations.group_by("image", maintain_order=True):
            values = maps[name]
            for trial in trials.partition_by("observer"):
                looked = np.zeros((600, 800))
                looked[trial["y"], trial["x"]] = 1
                blurred, fixated = gaussian_filter(looked, 24, mode="constant"), values[looked > 0]
                row = [(fixated.mean() - values.mean()) / values.std(), np.corrcoef(values.flat, blurred.flat)[0, 1]]
                if further:
                    truth, predicted = blurred / blurred.sum(), values / values.sum()
                    area = np.mean([(values < v).mean() + (values == v).mean() / 2 for v in fixated])
                    row += [area, np.minimum(truth, predicted).sum(), rel_entr(truth, predicted).sum()]
                yield row

    metrics = ["nss", "cc", *(["auc", "sim", "kl"] if further else [])]
    race(
        f"{'NSS, CC, AUC, SIM and KL' if further else 'NSS and CC'}, 22 observers, {count} at 800 x 600",
        "scipy's blur and numpy",
        lambda: list(with_scipy()),
        lambda: score_maps(maps, fixations, 24, metrics).select(metrics),
        1e-3 if further else 1e-4,  # scipy cuts its Gaussian at 4 sigma.
    )


print("| Work | Peer | Peer, s | Ours, s | Ratio |\n|---|---|---|---|---|")
gradient_maps(1, 128)
gradient_maps(24, 224)
masking_methods(128)
masking_methods(224)
lime(300, 128, (128, 128))
lime(1000, 224, (224, 224))
lime(300, 224, (1200, 1600))
steady_lime(1000, 128)
scores(1)
scores(20)
scores(1, further=True)
scores(10, further=True)
