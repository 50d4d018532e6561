"""Two ways to choose masks and estimate LIME's weights. Both tend to the same weights.

A sampler's first masks do not depend on how many follow. So it can be asked for more, and gives what a new one would.
"""

from typing import NamedTuple

import numpy as np

from lookalike.relations.guide import Guide
from lookalike.relations.surrogate import (
    Floats,
    Game,
    Masks,
    Surrogate,
    assessed,
    every_mask,
    fit_as_lime,
    fit_exactly,
    nearness,
    regress,
)

_LEARNT = 1024  # the most masks that a guide learns from: its cost grows with their cube
_STAGE = 2048  # the most masks in a stage
_POOL = 24  # candidates for each mask of a stage
_EVEN = 0.15  # the share of a stage that ignores the guide, which bounds the harm that a bad one can do
_GUESSES, _GUESSES_AT_ONCE = 16, 16_384  # for each scored mask, to find the guide's own weights


class LimeSampler:
    """lime's own masks for a seed: the whole image, and then each segment shown with probability 1/2."""

    def __init__(self, game: Game, n: int, seed: int) -> None:
        self._game, self._n, self._seed = game, n, seed

    def fit(self, samples: int) -> Surrogate:
        masks = np.random.RandomState(self._seed).randint(0, 2, (samples, self._n)).astype(bool)
        masks[0] = True
        return fit_as_lime(masks, self._game(masks))


class _Stage(NamedTuple):
    start: int
    guide: Guide
    most_need: float
    usual_need: float

    def preference(self, need: Floats) -> Floats:
        """How much likelier a mask is in this stage than under even draws."""
        return _EVEN + (1 - _EVEN) * np.minimum(need, self.most_need) / self.usual_need


class SteadySampler:
    """Importance sampling with a control variate, both from a `Guide`.

    Masks come in stages that double. The first is drawn evenly; each later one favours masks whose score the guide
    cannot foresee. The fit undoes that preference, and takes the guide's guess as one more column. That column's
    share of the weights costs no passes, as the guide can be asked about any number of masks.
    """

    def __init__(self, game: Game, n: int, seed: int) -> None:
        self._game, self._n, self._seed = game, n, seed
        self._first = max(64, 4 * n)
        self._masks = self._even(self._first, 0)
        self._stages: list[_Stage] = []
        self._guides: dict[int, Guide] = {}

    def fit(self, samples: int) -> Surrogate:
        if 2**self._n <= samples:
            return fit_exactly(self._game, self._n)
        while len(self._masks) < samples:
            self._plan_stage()
        masks = self._masks[:samples]
        scores = self._game(masks)
        if samples <= self._first:
            return fit_as_lime(masks, scores)
        guide, shares = self._guide(samples), self._shares(masks)
        guesses = guide.guess(masks, own=True)[0]
        scale = guesses.std() or 1
        slopes, covariance = regress(np.column_stack([masks, guesses / scale]), scores, nearness(masks) * shares)
        guessed, doubt = self._weights_of(guide, samples)
        total = np.column_stack([np.eye(self._n), guessed / scale])
        covariance = total @ covariance @ total.T + (slopes[-1] / scale) ** 2 * doubt
        return assessed(total @ slopes, covariance, masks, scores, shares)

    def _even(self, count: int, *stream: int) -> Masks:
        return np.random.default_rng([self._seed, *stream]).integers(0, 2, (count, self._n), dtype=bool)

    def _guide(self, samples: int) -> Guide:
        count = min(samples, _LEARNT)
        if count not in self._guides:
            self._guides[count] = Guide(self._masks[:count], self._game(self._masks[:count]))
        return self._guides[count]

    def _plan_stage(self) -> None:
        start = len(self._masks)
        count, guide, random = min(start, _STAGE), self._guide(start), np.random.default_rng([self._seed, 1, start])
        pool = self._even(_POOL * count, 2, start)
        need = _need(guide, pool)
        most = need.max()
        for _ in range(20):  # A mask with more need would be drawn twice, and pass for two pieces of evidence.
            most = _POOL * np.minimum(need, most).mean()
        stage = _Stage(start, guide, most, np.minimum(need, most).mean())
        bounds = np.cumsum(stage.preference(need))
        chosen = bounds.searchsorted((random.permutation(count) + random.random()) / count * bounds[-1])
        self._stages.append(stage)
        self._masks = np.concatenate([self._masks, pool[chosen]])

    def _shares(self, masks: Masks) -> Floats:
        """How much likelier each mask is under even draws than under all the stages together."""
        stages = [stage for stage in self._stages if stage.start < len(masks)]
        needs = {guide: _need(guide, masks, own=True) for guide in {stage.guide for stage in stages}}
        counts = np.diff([*(stage.start for stage in stages), len(masks)])
        later = (c * s.preference(needs[s.guide]) for s, c in zip(stages, counts, strict=True))
        return len(masks) / (self._first + sum(later, np.zeros(len(masks))))

    def _weights_of(self, guide: Guide, samples: int) -> tuple[Floats, Floats]:
        """LIME's weights for the guide's guesses, and their covariance."""
        count = _GUESSES * samples
        if 2**self._n <= min(count, _GUESSES_AT_ONCE):
            masks = every_mask(self._n)
            return regress(masks, guide.guess(masks)[0], nearness(masks))[0], self._doubt_of_unseen(masks, samples)
        lots = (self._even(min(count, _GUESSES_AT_ONCE), 3, start) for start in range(0, count, _GUESSES_AT_ONCE))
        weights, covariances = zip(*(regress(m, guide.guess(m)[0], nearness(m)) for m in lots), strict=True)
        return np.mean(weights, axis=0), np.mean(covariances, axis=0) / len(weights)

    def _doubt_of_unseen(self, masks: Masks, samples: int) -> Floats:
        """Among few masks the draws repeat, so the guide looks better on them than it is on the others. This is the
        covariance that those others add, if a guide that saw no mask twice is right about how far it misses."""
        seen = list(dict.fromkeys((self._masks[:samples] @ 2 ** np.arange(self._n)).tolist()))
        spreads = Guide(masks[seen[:_LEARNT]], self._game(masks[seen[:_LEARNT]])).guess(masks)[1]
        spreads[seen] = 0
        return regress(masks, spreads * (-1) ** masks.sum(axis=1), nearness(masks))[1]  # No weight absorbs these signs.


def _need(guide: Guide, masks: Masks, own: bool = False) -> Floats:
    return nearness(masks) * (guide.guess(masks, own)[1] + 1e-12)


SAMPLERS: dict[str, type[SteadySampler | LimeSampler]] = {"steady": SteadySampler, "lime": LimeSampler}
