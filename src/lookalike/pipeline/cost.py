"""A rough cost of an edition, before it starts."""

import time

import torch

from lookalike.attention.deletion import SHARES
from lookalike.classifier import Classifier
from lookalike.masking import batch_size_for
from lookalike.pipeline.attention import Attention
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.faithfulness import MASKED_DEPTHS
from lookalike.randomising import DEPTHS
from lookalike.relations.choices import pair_passes
from lookalike.training import is_kept

_TRAINING_STEP, _GRADIENT_MAPS, _CHANNELS = 4, 5, 512  # in forward passes


def _passes(edition: Edition, attention: Attention, main: bool) -> int:
    s, probed, trained = attention.learning.settings, len(edition.materials.probed), edition.study.has("training")
    runs, masking = s.runs if trained else 1, s.masks + _CHANNELS
    passes = len(attention.masked) * min(runs, s.masked_runs or runs) * masking
    passes += runs * len(attention.images) * _GRADIENT_MAPS
    if trained:
        passes += runs * s.epochs * len(edition.materials.learning) * _TRAINING_STEP
    if main:  # The checks, LIME, and the checkpoints.
        passes += (len(attention.masked) if edition.study.has("gaze") else 1) * (s.samples + pair_passes(s.segments))
        passes += min(s.randomised_images, len(attention.masked), probed) * len(MASKED_DEPTHS) * masking
        passes += probed * (len(DEPTHS) * _GRADIENT_MAPS + len(SHARES) * (len(attention.methods) + 1))
        passes += trained * runs * sum(map(is_kept, range(s.epochs + 1))) * probed * _GRADIENT_MAPS
    return passes


def _evaluation_passes(edition: Edition) -> int:
    """Of the relations paper's tables, for one network."""
    s, photographs = edition.settings, len(edition.photographs.tested[0])
    repeats = s.long_run + s.repeats * (2 * max(s.most_samples, s.equal_passes) + 5 * s.tested_segments)
    each = min(repeats + pair_passes(s.tested_segments), 2**s.tested_segments) + s.samples + pair_passes(s.segments)
    each += 3 * s.concept_repeats * s.concept_examples
    return photographs * each + min(photographs, s.rise_photographs or photographs) * 2 * s.most_samples


@torch.no_grad()
def _rate(net: Classifier) -> float:
    net = net.tuned()
    batch = net.prepare(torch.zeros(1, 3, 8, 8))
    batch = batch.repeat(batch_size_for(batch), 1, 1, 1)
    net.logits(batch).cpu()  # The first pass also prepares the kernels.
    start = time.perf_counter()
    net.logits(batch).cpu()
    return len(batch) / (time.perf_counter() - start)


def describe_cost(edition: Edition) -> str:
    """Forward passes for training, maps and repeats, and their time at the rates that this machine shows now."""
    passes, seconds = 0, 0.0
    for name, attention in edition.lineup.attention.items() if edition.study.has("network") else ():
        own = edition.study.network
        net = edition.learning.networks[1].open() if own else Classifier.pretrained(name, edition.settings.size)
        count = _passes(edition, attention, main=name == edition.lineup.main)
        passes, seconds = passes + count, seconds + count / _rate(net)
    for network in edition.photographs.networks.values():
        count = _evaluation_passes(edition)
        passes, seconds = passes + count, seconds + count / _rate(network.open())
    return (
        f"From an empty store this takes up to about {passes:,} forward passes: some {seconds / 3600:,.1f} hours on "
        "this machine. A build that is stopped resumes where it was."
    )
