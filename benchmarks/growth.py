"""Time and peak memory at ten times the masks, images and observers, each in a process of its own; and `--help`."""

import subprocess
import sys

from racing import timed

SET_UP = """
import time, numpy as np, polars as pl, torch
from torch import nn
from lookalike import Classifier, Edition, explain, score_maps
tiny = nn.Sequential(nn.AvgPool2d(8), nn.Conv2d(3, 4, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Conv2d(4, 2, 1))
def scores(images, observers):
    random, values = np.random.default_rng(0), np.random.default_rng(1).random((600, 800))
    image, observer = np.indices((images, observers, 8))[:2].reshape(2, -1)
    x, y = random.integers((800, 600), size=(len(image), 2)).T
    fixations = pl.DataFrame({"image": image, "observer": observer, "x": x, "y": y})
    score_maps({str(i): values for i in range(images)}, fixations, 24)
def edition(images):
    import os, tempfile
    with tempfile.TemporaryDirectory() as os.environ["LOOKALIKE_STORE"]:
        Edition(scale="smoke", runs=1, test_images=images).likeness.scores
start = time.perf_counter()
"""
MEASURE = """
print(time.perf_counter() - start, int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 2**20)
"""
WORK = {
    "RISE at 640 px, a tiny network: masks": (
        "explain(Classifier(tiny), torch.rand(3, 640, 640), 'rise', masks={})",
        800,
    ),
    "`score_maps`, 22 observers: images": ("scores({}, 22)", 50),
    "`score_maps`, 50 images: observers": ("scores(50, {})", 22),
    "A `smoke` edition's score table: test images": ("edition({})", 25),
}

print("| Work | Amount | Seconds | Peak memory, GB |\n|---|---|---|---|")
for work, (call, amount) in WORK.items():
    scripts = [SET_UP + call.format(n) + MEASURE for n in (amount, 10 * amount)]
    runs = [subprocess.check_output([sys.executable, "-c", script]).split() for script in scripts]
    seconds, memory = (" → ".join(f"{float(run[i]):.3g}" for run in runs) for i in (0, 1))
    print(f"| {work} | {amount:,} → {10 * amount:,} | {seconds} | {memory} |", flush=True)
seconds = timed(lambda: subprocess.check_output([sys.executable, "-m", "lookalike", "--help"]))[1]
print(f"| `lookalike --help` | | {seconds:.2f} | |")
