"""The measures behind the relations paper's tables, against planted truths and captum."""

from itertools import combinations
from math import factorial

import numpy as np
import polars as pl
import pytest
import torch
from captum.attr import LayerGradientXActivation, ShapleyValues
from scipy.special import expit
from skimage import data
from torch import nn

from lookalike import Classifier, Edition, explain_relations
from lookalike.chapters.relations_tables import over_lime
from lookalike.networks import ARCHITECTURES
from lookalike.relations import context, heat, measures, repeats, tcav
from lookalike.relations.choices import RANKINGS
from lookalike.relations.masked import MaskedImage
from lookalike.relations.scene import Scene
from lookalike.relations.shapley import shapley_interactions, shapley_values
from lookalike.relations.surrogate import every_mask

TABLE = np.random.default_rng(0).random(32)


def test_shapley_values_equal_captums():
    def game(masks):
        return torch.tensor(TABLE)[masks.long() @ 2 ** torch.arange(5)]

    theirs = ShapleyValues(game).attribute(torch.ones(1, 5))[0]
    assert shapley_values(TABLE) == pytest.approx(theirs.numpy(), abs=1e-5)


def test_shapley_interactions_follow_their_definition():
    expected = [
        sum(
            factorial(s.bit_count())
            * factorial(3 - s.bit_count())
            / factorial(4)
            * (TABLE[s | i | j] - TABLE[s | i] - TABLE[s | j] + TABLE[s])
            for s in range(32)
            if not s & (i | j)
        )
        for i, j in combinations([1, 2, 4, 8, 16], 2)
    ]
    assert shapley_interactions(TABLE) == pytest.approx(expected)
    masks = every_mask(4)
    triple = 0.6 * masks[:, 1:].all(axis=1) - 0.2 * masks[:, :2].all(axis=1)
    assert shapley_interactions(triple) == pytest.approx([-0.2, 0, 0, 0.3, 0.3, 0.3])


def test_no_repeat_votes_for_itself():
    assert measures.modal_share(np.eye(6), 1) == 0
    rows = np.eye(6)[[0, 0, 0, 0, 0, 0, 1, 2]]
    assert measures.modal_share(rows, 1) == 0.75
    assert measures.modal_share(rows, 1, standard=np.eye(6)[[1] * 8]) == 1 / 8
    assert measures.rerun_share(rows, 1) == 15 / 28


def test_a_top_is_a_set():
    assert measures.modal_share(np.array([[3, 2, 1], [2, 3, 1]] * 2), 2) == 1


def test_deletion_and_insertion_take_the_highest_segments_first():
    effects = np.array([0.1, 0.4, -0.1, 0.2])
    found = repeats.curves(lambda masks: masks @ effects, effects)
    assert found == pytest.approx(np.array([[0.2, 0], [0.4, 0.6]]))


def test_context_is_far_and_unimportant_and_shows_a_third_segment_at_work():
    def model(images):
        on = images[:, 0, :, 0] > 0
        return (
            0.1 + on @ np.r_[0.1, 0.1, 0, 0, 0, 0.1, 0.1, 0.1, 0, 0.05] + on[:, 0] * on[:, 1] * (0.1 + 0.1 * on[:, 4])
        )

    image, labels = torch.ones(3, 2, 10), np.arange(10)[None].repeat(2, axis=0)
    found = explain_relations(model, image, labels, 1024, target=1)
    terms = context.terms_in_context(MaskedImage(Classifier.from_function(model), image, labels, "black", 1), found)
    assert terms["first", "second", "context"].rows() == [(0, 1, 1), (0, 1, 2), (0, 1, 3)]
    # The farthest minor segments are 9 and 8, and then comes 4.
    assert terms.select(context.similarity(pl.col("alone"))).to_series().to_list() == pytest.approx([1, 1, 0.5])


class Counting:
    """Stands in for a saved network: it rises steeply with the centre's brightness. It counts its passes."""

    size, passes = 32, 0

    def open(self):
        def model(images):
            self.passes += len(images)
            return expit(200 * (images[:, 10:22, 10:22].mean(axis=(1, 2, 3)) - 0.42))

        return Classifier.from_function(model)


@pytest.fixture
def scene():
    return Scene(Counting(), next(iter(Edition().photographs.tested[0].values())), 14, "slic", "black")


@pytest.mark.parametrize("method", RANKINGS)
def test_equal_passes_are_what_the_public_call_spends(method, scene):
    sampling, variant = RANKINGS[method]
    reference = repeats.long_run(scene, 100, 0)
    ours = repeats.repeat(scene, reference, [50], 200, 3, 0, [7])[method]["values"][0]
    scene.network.passes = 0
    public = explain_relations(
        scene.network.open(),
        scene.image(),
        scene.labels(),
        repeats.samples_within(200, method, 14),
        pairs=bool(variant),
        seed=scene.seed(0, sampling, 7),
        variant=variant or "default",
        sampling=sampling,
    )
    assert ours == pytest.approx(public.importance, abs=1e-6)
    assert 170 < scene.network.passes <= 200 + (not variant)  # The call also reports the empty image's score.


def test_repeats_and_the_long_run_have_seeds_of_their_own(scene):
    seeds = [scene.seed(s, what, r) for s in (0, 1) for what in ("lime", "steady", "long run") for r in range(50)]
    assert len(set(seeds)) == len(seeds)


def test_rise_maps_agree_more_with_more_masks_and_never_share_them(scene):
    means = dict(heat.between_rise_maps(scene, [500, 2000], 0).group_by("samples").agg(pl.mean("share")).rows())
    assert 0 < means[500] < means[2000] < 0.99


def test_gains_are_paired_by_photograph():
    lime = np.array([0.1, 0.5, 0.8])
    values = np.r_[lime, lime + np.array([0.09, 0.1, 0.11])]
    table = pl.DataFrame({"network": "n", "image": list("abcabc"), "method": ["lime"] * 3 + ["x"] * 3, "match": values})
    assert over_lime(table, "match")["mean", "low", "high"].row(0) == pytest.approx((0.1, 0.07516, 0.12484), abs=1e-5)


def test_tcav_finds_the_colour_that_a_class_rests_on():
    module = nn.Sequential(nn.Tanh(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(3, 2, bias=False))
    module[3].weight.data = torch.tensor([[0.0, 0, 0], [1, 0, -1]])
    net, random = Classifier(module), torch.Generator().manual_seed(0)

    def pictures(*colour):
        return iter(torch.tensor(colour)[:, None, None] + 0.2 * torch.rand(12, 3, 1, 1, generator=random))

    red, blue, grey = (tcav.at_layer(net, module[0], pictures(*c)) for c in ((0.8, 0, 0), (0, 0, 0.8), (0.3,) * 3))
    scores = tcav.tcav_scores([red, blue], grey, tcav.at_layer(net, module[0], pictures(0.5, 0.2, 0.1), 1))
    assert scores == pytest.approx([1, 0], abs=1 / 24)
    assert not module[0]._forward_hooks


@pytest.mark.parametrize("name", ["resnet50", "inception_v3"])
def test_the_papers_networks_know_a_cup_of_coffee_and_give_tcav_captums_gradients(name):
    net, image = Classifier.pretrained(name), torch.tensor(data.coffee()).permute(2, 0, 1) / 255
    target = int(net.probabilities(image[None]).argmax())
    assert net.classes[target] == "espresso"
    layer = net.module.get_submodule(ARCHITECTURES[name].middle)
    theirs = LayerGradientXActivation(net.logits, layer, multiply_by_inputs=False)
    expected = theirs.attribute(image[None].clone().requires_grad_(), target=target).mean(dim=(2, 3))
    assert tcav.at_layer(net, layer, iter([image]), target) == pytest.approx(expected.cpu().numpy(), abs=1e-6)
