"""Choose the default Score-CAM and RISE by how well they find the phantom's lesions. Gaze plays no part.

    .venv/bin/python benchmarks/choose_defaults.py

A map's score is the area under its ROC curve against the lesion's mask, over lesions that the network detects.
Several networks take part, because what one makes of a black image is a matter of chance. The best candidate
becomes the default if it beats the printed formula, the first of its method, by two standard errors.
"""

from itertools import product
from typing import get_args

import numpy as np
from scipy.stats import sem

from lookalike import Edition, Variant, explain, read_image
from lookalike.attention.variants import RiseEdges, RiseFill, RiseScore, ScoreCamWeights
from lookalike.images import read_rgb
from lookalike.metrics import auc

UNREPORTED_SEED = 9001  # No edition that the project builds or quotes uses it.
RUNS, LESIONS = 6, 4

edition = Edition("phantom", "laptop", phantom_seed=UNREPORTED_SEED, seed=UNREPORTED_SEED, runs=RUNS, test_images=100)
files, masks = dict(edition.materials.images.select("image", "path").rows()), edition.materials.masks
cases = {}
for run, network in edition.learning.networks.items():
    detected = edition.learning.predictions.filter(run=run, answer="pathological")["image"]
    net = network.open()
    cases |= dict.fromkeys([name for name in detected if name in masks and name not in cases][:LESIONS], net)


def area(method, variant, name):
    values = explain(cases[name], read_image(files[name]), [method], masks=edition.settings.masks, variant=variant)
    inside = read_rgb(masks[name])[..., 0] > 0
    return auc(values[method][inside], values[method][~inside]).mean()


candidates = [("score_cam", [weights], Variant(weights)) for weights in get_args(ScoreCamWeights)]
for choices in product(*map(get_args, (RiseScore, RiseEdges, RiseFill))):
    candidates.append(("rise", choices, Variant("baseline", *choices)))

print("| Method | Choices | AUC | Gain over print | Its standard error |\n|---|---|---|---|---|")
printed = {}
for method, choices, variant in candidates:
    areas = np.array([area(method, variant, name) for name in cases])
    gains = areas - printed.setdefault(method, areas)
    print(
        f"| {method} | {', '.join(choices)} | {areas.mean():.3f} | {gains.mean():+.3f} | {sem(gains):.3f} |", flush=True
    )
