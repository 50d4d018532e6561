"""The attention maps, beside captum, pytorch-grad-cam and plain loops."""

import warnings

import numpy as np
import torch
from captum.attr import GuidedBackprop, GuidedGradCam, LayerAttribution, LayerGradCam, Saliency
from pytorch_grad_cam import ScoreCAM
from racing import (
    NAMES,
    Normalising,
    best_batch,
    peers_network,
    photographs,
    race,
    report,
    require_same,
    require_same_mean,
    timed,
)
from torch.nn import functional

from lookalike import Classifier, Edition, explain, places
from lookalike.attention.variants import GRADIENT_METHODS
from lookalike.networks import ARCHITECTURES, Checkpoint
from lookalike.pixels import read_resized
from lookalike.study.catalogue import paths

warnings.filterwarnings("ignore", module="captum")


def last_stage(name):
    return peers_network(name).network.get_submodule(ARCHITECTURES[name].layer)


def gradient_maps(name, count, size):
    images, net, module, layer = (
        photographs(count, size),
        Classifier.pretrained(name, size),
        peers_network(name),
        last_stage(name),
    )
    batch = best_batch(name, size) if count > 4 else count

    def captum(x):
        with torch.no_grad():
            target = module(x).argmax(1)
        x = x.clone().requires_grad_()
        cam = LayerGradCam(module, layer).attribute(x, target, relu_attributions=True)
        guided_cam = GuidedGradCam(module, layer).attribute(x, target, interpolate_mode="bilinear")
        maps = [
            Saliency(module).attribute(x, target).amax(1),
            GuidedBackprop(module).attribute(x, target).amax(1).clamp(min=0),
            LayerAttribution.interpolate(cam, (size, size), "bilinear")[:, 0],
            guided_cam.amax(1).clamp(min=0),
        ]
        return torch.stack(maps).detach()

    race(
        f"Four gradient maps, {NAMES[name]}, {count} at {size} px",
        "captum",
        lambda: torch.cat([captum(part) for part in images.split(batch)], dim=1),
        lambda: explain(net, images, GRADIENT_METHODS).values(),
        3e-2,  # In single precision a ReLU near 0 can fall either way, and one such can move a gradient by 1%.
    )


@torch.no_grad()
def score_cam_by_loop(name, image, target):
    module, kept = peers_network(name), []
    with last_stage(name).register_forward_hook(lambda _layer, _inputs, output: kept.append(output)):
        module(image)
    large = functional.interpolate(kept[0], image.shape[2:], mode="bilinear")[0]
    large = large[large.amax((1, 2)) > large.amin((1, 2)), None]
    low, high = large.amin((2, 3), keepdim=True), large.amax((2, 3), keepdim=True)
    scores = torch.cat([module(image * masks)[:, target] for masks in ((large - low) / (high - low)).split(16)])
    return torch.tensordot(scores - module(image * 0)[0, target], large[:, 0], dims=1)


def score_cam(name, size):
    """pytorch-grad-cam weighs the channels by another formula, so our map is checked against the plain loop."""
    image, net, work = photographs(1, size), Classifier.pretrained(name, size), f"Score-CAM, {NAMES[name]}, {size} px"
    batch = best_batch(name, size)

    def peer():
        with ScoreCAM(peers_network(name), [last_stage(name)]) as method:
            method.batch_size = batch
            return method(image, targets=None)

    theirs, (found, own) = timed(peer)[1], timed(lambda: explain(net, image, "score_cam")["score_cam"])
    require_same(work, [score_cam_by_loop(name, image, int(net.logits(image).argmax()))], found, 1e-3)
    report(work, "pytorch-grad-cam", theirs, own)


def rise(work, net, module, image, batch, masks=512, seeds=3):
    """The plain average's variance follows from its own terms, and falls as 1 / masks. Ours is taken between seeds.
    The peer's time is scaled by the ratio of the two."""
    size, target = image.shape[2:], int(net.logits(image).argmax())

    @torch.no_grad()
    def plain_average():
        cells = torch.rand(masks, 1, 14, 14, generator=torch.Generator().manual_seed(0)) < 0.5
        shown = functional.interpolate(cells.float(), size)
        scores = torch.cat([module(image * part).softmax(1)[:, target] for part in shown.split(batch)])
        return scores[:, None, None] * shown[:, 0]

    def ours():
        how = {"masks": masks, "variant": "printed"}
        return np.array([explain(net, image[0], "rise", target, seed=seed, **how)["rise"] for seed in range(seeds)])

    (terms, theirs), (maps, own) = timed(plain_average), timed(ours)
    variances = terms.var(dim=0).mean().item() / masks, maps.var(axis=0, ddof=1).mean()
    require_same_mean(work, terms.mean(dim=0).numpy(), maps.mean(axis=0), variances[0] + variances[1] / seeds)
    work = f"{work} (variance 1 / {variances[0] / variances[1]:.1f})"
    report(work, "the plain average", theirs * variances[0] / variances[1], own / seeds)


def rise_of_frame(size):
    """A network of two classes, trained briefly on CrohnIPI if it is at hand, and a lesion that it finds."""
    study = "crohnipi" if places.data() and (places.data() / "crohnipi").is_dir() else "phantom"
    edition = Edition(study, size=size, runs=1, test_images=20, training_images=200, views=2, epochs=3)
    saved, positive = edition.learning.networks[1], edition.study.labels.positive
    hits = edition.learning.predictions.filter(label=positive, answer=positive).sort("probability", descending=True)
    image = read_resized(paths(edition.materials.images.filter(image=hits["image"][0])), size) / 255
    module = Normalising(Checkpoint.read(saved.checkpoint).module().to(memory_format=torch.contiguous_format))
    work = f"RISE as printed, ResNet34, a {study} frame at {size} px"
    rise(work, Classifier.load(saved.checkpoint), module, image, best_batch("resnet34", size))


def rise_of_photograph(name, size):
    image, net = photographs(1, size), Classifier.pretrained(name, size)
    work = f"RISE as printed, {NAMES[name]}, a photograph at {size} px"
    rise(work, net, peers_network(name), image, best_batch(name, size))
