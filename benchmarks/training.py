"""Time to 90% on CrohnIPI, beside a plain torchvision loop with the same recipe. It needs LOOKALIKE_DATA.

    .venv/bin/python benchmarks/training.py [--sampled] [epochs=4 ...]

All of ResNet34 learns from folds 3 to 5, and must then be right on 90% of fold 2. Both clocks run from the
files to the trained weights. Fold 1 is tested afterwards. With --sampled, the plain loop's time is scaled up from a
few of its batches, and it is taken to need as many epochs.
"""

import os
import random
import sys
import tempfile
import time

from lookalike.process import tune_process

tune_process()  # as `lookalike book` does, and for the peer too
os.environ["CUDA_VISIBLE_DEVICES"] = ""

import torch
from PIL import Image
from racing import HEADING, plain_network, report, timed
from torch.utils.data import DataLoader
from torchvision.transforms import v2

from lookalike import Edition
from lookalike.networks import MEAN, STD
from lookalike.settings import parse_changes
from lookalike.training import learning_rate

GOAL, SAMPLED_BATCHES = 0.9, 5
RECIPE = {"runs": 1, "epochs": 3, "schedule": "cosine", "rate": 3e-4}


def plain_loop(edition, sampled):
    settings, images, size = edition.settings, edition.materials.learning, edition.settings.size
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
    training, validation = images.filter(split="training"), images.filter(split="validation")

    def fit(epoch, table):
        batches = loader(table, learning=True)
        for step, (x, y) in enumerate(batches):
            optimiser.param_groups[0]["lr"] = learning_rate(settings, epoch + (step + 0.5) / len(batches))
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(network.train()(x), y).backward()
            optimiser.step()

    if sampled:
        fit(0, training[: settings.batch])  # The first step also prepares the kernels.
        some = SAMPLED_BATCHES * settings.batch
        learning, testing = timed(lambda: fit(0, training[:some]))[1], timed(lambda: accuracy(validation[:some]))[1]
        return settings.epochs * (learning * len(training) + testing * len(validation)) / some
    for epoch in range(settings.epochs):
        fit(epoch, training)
        reached = accuracy(validation)
    seconds = time.perf_counter() - start
    return judged("The plain loop", reached, accuracy(edition.materials.images), seconds)


def ours(edition):
    start = time.perf_counter()
    reached, seconds = edition.learning.history["validation_accuracy"][-1], time.perf_counter() - start
    return judged("lookalike", reached, edition.learning.performance["accuracy"][0], seconds)


def judged(who, reached, tested, seconds):
    print(f"{who}: {reached:.1%} of fold 2 after {seconds:.0f} s, and {tested:.1%} of fold 1.", flush=True)
    if reached < GOAL:
        raise SystemExit(f"{who} did not get there. Try more epochs.")
    return seconds


sampled, changes = "--sampled" in sys.argv, [word for word in sys.argv[1:] if word != "--sampled"]
with tempfile.TemporaryDirectory() as os.environ["LOOKALIKE_STORE"]:
    edition = Edition("crohnipi", "paper", **RECIPE | parse_changes(changes))
    own, theirs = ours(edition), plain_loop(edition, sampled)
print(HEADING)
report(f"Training to 90% on CrohnIPI, {edition.settings.size} px", "a plain loop" + ", sampled" * sampled, theirs, own)
