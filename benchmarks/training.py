"""Time to 90% on CrohnIPI, beside a plain torchvision loop with the same recipe. It needs LOOKALIKE_DATA.

    .venv/bin/python benchmarks/training.py [--size 224]

All of ResNet34 learns from folds 3 to 5, until it is right on 90% of fold 2. Both clocks run from the files to the
trained weights. Fold 1 is tested afterwards.
"""

import argparse
import os
import random
import tempfile
import time

from lookalike.process import tune_process

tune_process()  # as `lookalike book` does, and for the peer too

import torch
from PIL import Image
from racing import HEADING, plain_network, report
from torch.utils.data import DataLoader
from torchvision.transforms import v2

from lookalike import Edition
from lookalike.networks import MEAN, STD

GOAL, MOST_EPOCHS = 0.9, 8
RECIPE = {"trained": "all", "runs": 1, "training_images": "none"}


def plain_loop(size):
    edition = Edition("crohnipi", size=size, **RECIPE)
    settings, images = edition.settings, edition.materials.learning
    read = v2.Compose([v2.Resize((size, size)), v2.ToImage(), v2.ToDtype(torch.float32, True), v2.Normalize(MEAN, STD)])
    turn = v2.Compose([v2.RandomHorizontalFlip(), lambda image: image.rot90(random.randrange(4), (1, 2))])

    def loader(table, learning=False):
        def collate(rows):
            pixels = [read(Image.open(path).convert("RGB")) for path, _ in rows]
            targets = [edition.study.labels.classes.index(label) for _, label in rows]
            return torch.stack([turn(image) for image in pixels] if learning else pixels), torch.tensor(targets)

        return DataLoader(table["path", "label"].rows(), settings.batch, learning, collate_fn=collate)

    @torch.no_grad()
    def accuracy(table):
        return sum((network.eval()(x).argmax(1) == y).sum().item() for x, y in loader(table)) / len(table)

    torch.manual_seed(0)
    random.seed(0)
    start, network = time.perf_counter(), plain_network("resnet34")
    network.fc = torch.nn.Linear(512, 2)
    optimiser = torch.optim.AdamW(network.parameters(), settings.rate)
    for epoch in range(1, MOST_EPOCHS + 1):
        for x, y in loader(images.filter(split="training"), learning=True):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network.train()(x), y).backward()
            optimiser.step()
        reached, seconds = accuracy(images.filter(split="validation")), time.perf_counter() - start
        print(f"plain loop, epoch {epoch}: {reached:.1%} after {seconds:.0f} s", flush=True)
        if reached >= GOAL:
            print(f"plain loop, fold 1: {accuracy(edition.materials.images):.1%}", flush=True)
            return seconds
    raise SystemExit("The plain loop did not get there.")


def ours(size):
    """A run's epochs are set beforehand, so each number of them is tried from an empty store."""
    for epochs in range(1, MOST_EPOCHS + 1):
        with tempfile.TemporaryDirectory() as os.environ["LOOKALIKE_STORE"]:
            start, learning = time.perf_counter(), Edition("crohnipi", size=size, epochs=epochs, **RECIPE).learning
            reached, seconds = learning.history["validation_accuracy"][-1], time.perf_counter() - start
            print(f"lookalike, epoch {epochs}: {reached:.1%} after {seconds:.0f} s", flush=True)
            if reached >= GOAL:
                print(f"lookalike, fold 1: {learning.performance['accuracy'][0]:.1%}", flush=True)
                return seconds
    raise SystemExit("lookalike did not get there.")


parser = argparse.ArgumentParser()
parser.add_argument("--size", type=int, default=224)
size = parser.parse_args().size
own, theirs = ours(size), plain_loop(size)
print(HEADING)
report(f"Training to 90% on CrohnIPI, {size} px", "a plain torchvision loop", theirs, own)
