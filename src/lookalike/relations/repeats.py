"""Explaining one image over and over, by each of four methods, and the answer that they tend to."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lookalike.progress import track
from lookalike.relations.choices import RANDOM_ORDER, RANKINGS, pair_passes
from lookalike.relations.pairs import pair_terms, with_pairs
from lookalike.relations.sampling import SAMPLERS, SteadySampler
from lookalike.relations.scene import Scene
from lookalike.relations.surrogate import Floats, Game, every_mask, ranked, rerun_chance

MOST_TABLED = 12  # With no more segments than this, every mask is scored once, and repeats look their scores up.


def long_run(scene: Scene, samples: int, seed: int) -> dict[str, Any]:
    """The weights from samples that no repeat uses, or from `table`, the scores of `every_mask`; and the pair terms."""
    game = scene.open()
    table = game(every_mask(game.n)) if game.n <= MOST_TABLED else None
    sampler = SteadySampler(game, game.n, scene.seed(seed, "long run"))
    about = {"labels": game.labels, "target": game.target, "whole": game.whole, "table": table}
    pairs = {"default": pair_terms(game, game.n), "printed": pair_terms(game, game.n, printed=True)}
    return vars(sampler.fit(samples if table is None else len(table))) | about | {"pairs": pairs}


def samples_within(passes: int, method: str, n: int) -> int:
    """What a number of passes leaves for samples. Each method scores the whole image, which is lime's first sample."""
    sampling, pairs = RANKINGS[method]
    return passes - (sampling == "steady") - (pair_passes(n) if pairs else 0)


def curves(game: Game, values: Floats) -> Floats:
    """(2, steps): the score as the highest segments are deleted, and as they are inserted, up to half of them."""
    highest = ranked(values).argsort() < np.arange(1, max(len(values) // 2, 1) + 1)[:, None]
    return game(np.concatenate([~highest, highest])).reshape(2, -1)


def repeat(
    scene: Scene, reference: dict[str, Any], sizes: Sequence[int], passes: int, top: int, seed: int, repeats: list[int]
) -> dict[str, dict[str, Floats]]:
    """For each method, arrays with a row for each of these repeats. Repeats and samplers share no draws.

    `by_size` is its values at each number of samples. The rest is at an equal number of `passes`, where a mask that is
    drawn twice counts twice: `values`, their standard `errors`, the `chance` of the same top, and the `curves`.
    """
    n, table = len(reference["weights"]), reference["table"]
    game = scene.open() if table is None else lambda masks: table[masks @ 2 ** np.arange(n)]
    rows: dict[str, list[dict[str, Any]]] = {method: [] for method in [*RANKINGS, RANDOM_ORDER]}
    for number in track(repeats, "Repeating an explanation"):
        samplers = {name: kind(game, n, scene.seed(seed, name, number)) for name, kind in SAMPLERS.items()}
        by_size = {name: np.array([one.fit(size).weights for size in sizes]) for name, one in samplers.items()}
        for method, (sampling, variant) in RANKINGS.items():
            pairs = reference["pairs"][variant] if variant else np.zeros((n, n))
            found = samplers[sampling].fit(samples_within(passes, method, n))
            values = with_pairs(found.weights, pairs)
            rows[method].append(
                {
                    "by_size": with_pairs(by_size[sampling], pairs),
                    "values": values,
                    "errors": np.sqrt(np.diag(found.covariance)),
                    "chance": rerun_chance(values, found.covariance, top),
                    "curves": curves(game, values),
                }
            )
        by_lot = np.random.default_rng(scene.seed(seed, RANDOM_ORDER, number)).random(n)
        rows[RANDOM_ORDER].append({"values": by_lot, "curves": curves(game, by_lot)})
    return {
        method: {name: np.array([row[name] for row in found]) for name in found[0]} for method, found in rows.items()
    }
