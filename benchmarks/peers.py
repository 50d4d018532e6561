"""Time the public calls beside the tools that people use now, in one run, with the same weights, threads and inputs.

    make bench
    .venv/bin/python benchmarks/peers.py score_cam rise    # only the rows whose function has one of these in its name

The answers are compared first, and a row whose answers differ stops the run.
"""

import os
import sys

from of_attention import gradient_maps, rise_of_frame, rise_of_photograph, score_cam
from of_lime import equal_variance, same_masks
from of_models import models
from of_scores import scores
from racing import HEADING, photographs

from lookalike import Classifier, explain

ROWS = [
    (gradient_maps, "resnet34", 1, 224),
    (gradient_maps, "resnet34", 16, 224),
    (gradient_maps, "resnet34", 64, 128),
    (gradient_maps, "resnet50", 1, 128),
    (gradient_maps, "resnet50", 8, 224),
    (gradient_maps, "vgg16", 1, 224),
    (gradient_maps, "vgg16", 16, 128),
    (score_cam, "resnet34", 224),
    (score_cam, "resnet50", 64),
    (score_cam, "vgg16", 96),
    (rise_of_frame, 128),
    (rise_of_photograph, "resnet34", 128),
    (equal_variance, "resnet34", 500, 128),
    (same_masks, "resnet50", 100, 224, (1200, 1600)),
    (scores, 1),
    (scores, 10),
    (models, 12, 25, 2),
    (models, 8, 250, 2),
    (models, 2, 250, 10),
]

os.environ["CUDA_VISIBLE_DEVICES"] = ""  # The peers run on the CPU.
explain(Classifier.pretrained("resnet34", 64), photographs(1, 64), "rise", masks=8)  # It loads numba's kernels.
print(HEADING)
for row, *arguments in ROWS:
    if any(word in row.__name__ for word in sys.argv[1:] or [""]):
        row(*arguments)
