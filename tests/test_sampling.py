"""LIME's weights against exact ones, on planted models whose every mask can be scored."""

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.linear_model import LinearRegression

from lookalike import explain_relations
from lookalike.relations.measures import rerun_share
from lookalike.relations.sampling import SAMPLERS, SteadySampler
from lookalike.relations.surrogate import every_mask, fit_exactly, rerun_chance

N = 16


def planted(seed):
    """Log odds with main effects and 40 interactions, as a probability."""
    random = np.random.default_rng(seed)
    effects, groups, sizes = random.normal(0.5, 1.5, N), random.random((N, 40)) < 0.2, random.normal(0, 0.2, 40)
    return lambda masks: expit((masks - 0.5) @ effects - 2 + np.cos(np.pi * masks @ groups) @ sizes)


@pytest.fixture(scope="module")
def runs():
    """For each sampler and each of 12 models: the exact weights, and 10 fits of 300 samples."""
    games = [planted(seed) for seed in range(12)]
    exact = [fit_exactly(game, N).weights for game in games]
    return {
        name: [
            (exact[i], [kind(game, N, 10 * i + seed).fit(300) for seed in range(10)]) for i, game in enumerate(games)
        ]
        for name, kind in SAMPLERS.items()
    }


def errors(found):
    return np.array([[fit.weights - exact for fit in fits] for exact, fits in found])


def test_the_exact_weights_are_the_weighted_regression_over_all_masks():
    masks, game = every_mask(N), planted(0)
    distance = 1 - np.sqrt(masks.sum(axis=1) / N)
    theirs = LinearRegression().fit(masks, game(masks), np.sqrt(np.exp(-(distance**2) / 0.25**2)))
    assert fit_exactly(game, N).weights == pytest.approx(theirs.coef_, abs=1e-9)


def test_steady_weights_are_unbiased_and_nearer_the_truth_than_limes(runs):
    steady, lime = errors(runs["steady"]), errors(runs["lime"])
    assert np.mean(steady**2) < np.mean(lime**2) / 2
    assert np.mean(steady.mean(axis=1) ** 2) < 1.4 * np.mean(steady**2) / 10  # Noise alone gives a tenth.


@pytest.mark.parametrize("sampling", SAMPLERS)
def test_intervals_hold_the_exact_weights_95_times_in_100(runs, sampling):
    spreads = np.sqrt([[np.diag(fit.covariance) for fit in fits] for _, fits in runs[sampling]])
    assert np.mean(np.abs(errors(runs[sampling])) <= 1.96 * spreads) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize("sampling", SAMPLERS)
def test_the_stated_chance_of_the_same_top_is_what_reruns_show(runs, sampling):
    stated, observed = [], []
    for _, fits in runs[sampling]:
        for k in (1, 2, 3, 4):
            stated.append(np.mean([rerun_chance(fit.weights, fit.covariance, k) for fit in fits]))
            observed.append(rerun_share(np.array([fit.weights for fit in fits]), k))
    assert np.mean(stated) == pytest.approx(np.mean(observed), abs=0.08)
    assert np.corrcoef(stated, observed)[0, 1] > 0.6  # Ten reruns measure each share only roughly.


@pytest.mark.parametrize("sampling", SAMPLERS)
def test_asking_for_more_gives_what_a_new_run_would_and_wastes_no_pass(sampling):
    game, asked = planted(1), set()

    def recording(masks):
        asked.update(map(bytes, masks))
        return game(masks)

    grown = SAMPLERS[sampling](recording, N, 3)
    for samples in (20, 100, 290):
        found = grown.fit(samples)
        assert len(asked) <= samples
    assert np.array_equal(found.weights, SAMPLERS[sampling](game, N, 3).fit(290).weights)


@pytest.mark.parametrize("scale", [0, 0.02, 50])
def test_steady_weights_of_an_additive_model_are_exact_even_beyond_0_and_1(scale):
    effects = scale * np.linspace(-1, 1, N)
    found = SteadySampler(lambda masks: 0.5 + masks @ effects, N, 0).fit(200)
    assert found.weights == pytest.approx(effects, abs=1e-8)


def test_a_rare_mask_that_matters_is_not_drawn_over_and_over():
    asked = []

    def faint(masks):
        asked.append(masks)
        return expit(3 * masks.sum(axis=1) - 95.0)

    SteadySampler(faint, 40, 0).fit(600)
    assert len(np.unique(asked[-1], axis=0)) > 595
    assert asked[-1][160:].mean() > 0.58  # After the even stage, it leans to masks that show more.


def stripes(effects, **settings):
    """Explain 16 stripes, of a model with these effects and some interactions."""
    game, labels = planted(0), np.arange(N)[None].repeat(3, axis=0)

    def model(images):
        masks = images[:, 0, :, 0] > 0
        return expit((masks - 0.5) @ effects + 4 * game(masks) * masks[:, -1] * masks[:, -2])

    return explain_relations(model, torch.ones(3, 3, N), labels, 70, pairs=False, target=1, **settings)


def test_sampling_goes_on_until_the_top_is_settled():
    effects = np.array([3, 2.5, 2.1, 1.9, *[0] * 12])
    first, settled = stripes(effects), stripes(effects, settle=0.97)
    assert first.chance(3) < 0.97 <= settled.chance(3)
    assert 70 < settled.samples < 5000 and sorted(settled.top(3)) == [0, 1, 2]


def test_a_tie_stops_at_the_budget_and_says_that_it_is_unsettled():
    found = stripes(np.array([3, 3, 3, 3, 3, 3, *[0] * 10]), settle=0.97, budget=400, sampling="lime")
    assert found.passes <= 400 and found.samples > 390 and found.chance(3) < 0.5


def test_a_class_that_barely_survives_masking_gets_a_warning():
    labels = np.arange(N)[None].repeat(3, axis=0)
    for power, warned in ((1, False), (20, True)):
        found = explain_relations(lambda x, p=power: x.mean(axis=(1, 2, 3)) ** p, torch.ones(3, 3, N), labels, 200)
        assert ("barely survives" in found.warning) == warned
    gone = explain_relations(lambda x: x.min(axis=(1, 2, 3)) * 0, torch.ones(3, 3, N), labels, 200, target=1)
    assert "barely survives" in gone.warning


def test_intervals_hold_when_there_are_so_few_masks_that_draws_repeat():
    held = []
    for seed in range(24):
        noise = np.random.default_rng(seed).normal(0, 1.5, 256)

        def rough(masks, noise=noise):
            return expit(masks @ np.linspace(0, 4, 8) - 13 + noise[masks @ 2 ** np.arange(8)])

        found = SteadySampler(rough, 8, seed).fit(250)
        held.append(np.abs(found.weights - fit_exactly(rough, 8).weights) <= 1.96 * np.diag(found.covariance) ** 0.5)
    assert np.mean(held) > 0.9
