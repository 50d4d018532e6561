"""A network's layers, made random from the top down."""

from itertools import accumulate

import torch
from torch import Tensor, nn
from torchvision import models

from lookalike.networks import ARCHITECTURES

#: Every architecture has a head over five convolutional stages, and a ResNet's first is its stem.
DEPTHS = ("head", "stage 5", "stage 4", "stage 3", "stage 2", "stage 1")


def randomised(network: str, tensors: dict[str, Tensor], depth: int, seed: int) -> dict[str, Tensor]:
    """The tensors, with the first `depth` of `DEPTHS` as torchvision starts them. One seed gives each layer the same
    random values at every depth."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        fresh = models.get_model(network, num_classes=len(tensors[f"{ARCHITECTURES[network].head}.bias"]))
    if isinstance(fresh, models.ResNet):
        stages = {"conv1": 1, "bn1": 1, "fc": 6} | {f"layer{number}": number + 1 for number in range(1, 5)}
    else:
        pools_before = accumulate(isinstance(layer, nn.MaxPool2d) + 0 for layer in fresh.features)
        stages = {f"features.{i}": pools + 1 for i, pools in enumerate(pools_before)} | {"classifier": 6}
    chosen = tuple(f"{name}." for name, stage in stages.items() if stage > len(DEPTHS) - depth)
    return tensors | {name: tensor for name, tensor in fresh.state_dict().items() if name.startswith(chosen)}
