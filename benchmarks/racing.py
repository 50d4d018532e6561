"""What the benchmarks share: the peers' networks, the inputs, the clock and the table."""

import time
from functools import cache

import numpy as np
import torch
from skimage import data

from lookalike.networks import assemble, imagenet_weights, normalise, read_tensors
from lookalike.pixels import resize

HEADING = "| Work | Peer | Peer, s | Ours, s | Ratio |\n|---|---|---|---|---|"
NAMES = {"resnet34": "ResNet34", "resnet50": "ResNet50", "vgg16": "VGG16"}


def plain_network(name):
    """torchvision's own, as it comes."""
    return assemble(name, read_tensors(imagenet_weights(name))).to(memory_format=torch.contiguous_format)


class Normalising(torch.nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, images):
        return self.network(normalise(images))


@cache
def peers_network(name):
    return Normalising(plain_network(name)).eval()


def photographs(count, size):
    found = [torch.tensor(load()).permute(2, 0, 1)[None] / 255 for load in (data.chelsea, data.coffee, data.rocket)]
    return torch.cat([resize(found[i % 3], (size, size)).roll(i, -1) for i in range(count)]).contiguous()


def timed(call):
    """The answer and the seconds: the best of up to five runs, where a run is short."""
    runs = []
    while sum(runs) < 2 and len(runs) < 5:
        start = time.perf_counter()
        answer = call()
        runs.append(time.perf_counter() - start)
    return answer, min(runs)


@cache
@torch.no_grad()
def best_batch(name, size):
    """The batch at which the peers' network is fastest. Sizes double until one is slower than the one before."""
    images, seconds = photographs(64, size), {}
    peers_network(name)(images[:1])
    for batch in (4, 8, 16, 32, 64):
        seconds[batch] = timed(lambda batch=batch: peers_network(name)(images[:batch]))[1] / batch
        if seconds[batch] > min(seconds.values()):
            break
    return min(seconds, key=seconds.get)


def require_same(work, expected, found, tolerance):
    """Each row by its own norm."""
    for theirs, ours in zip(expected, found, strict=True):
        error = np.linalg.norm(np.asarray(theirs) - np.asarray(ours)) / np.linalg.norm(theirs)
        if not error < tolerance:
            raise SystemExit(f"{work}: the answers differ by {error:.1g}")


def require_same_mean(work, theirs, ours, variance):
    """Two means of random estimates, whose difference should have this variance in each place, on average."""
    if not np.mean((theirs - ours) ** 2) < 4 * variance:
        raise SystemExit(f"{work}: the answers differ by more than their noise")


def race(work, peer_name, peer, ours, tolerance):
    (expected, theirs), (found, own) = timed(peer), timed(ours)
    require_same(work, expected, found, tolerance)
    report(work, peer_name, theirs, own)


def report(work, peer_name, theirs, ours):
    print(f"| {work} | {peer_name} | {theirs:.3g} | {ours:.3g} | {theirs / ours:.1f}x |", flush=True)
