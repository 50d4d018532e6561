"""How often the book's tests find what is not there, and how often they would find what is."""

from functools import cached_property

import polars as pl

from lookalike.baselines import CENTRE
from lookalike.pipeline.edition import Edition
from lookalike.stats.design import Fitted
from lookalike.stats.lots import error_rates, models_by_lot, permutations_by_lot
from lookalike.stats.power import Variances
from lookalike.stats.session import fit_each

FEWEST = 4  # observers who can be split into two groups that each agree or disagree
_ENOUGH, _LOTS_AN_ENTRY = 6, 2


class Calibration:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._design, members = edition, edition.design, edition.gaze.members
        reference = members.get(self._design.reference, [])
        #: Who is split by lot: the reference group, or everyone if that is small.
        self.observers = reference if len(reference) >= _ENOUGH else [n for names in members.values() for n in names]

    @cached_property
    def p_values(self) -> pl.DataFrame:
        """lot, score, test, effect, p. The fixed map is the centre's, and both scores are NSS."""
        edition, design, s = self._edition, self._design, self._edition.settings
        chosen = self._edition.gaze.centre_scores().filter(pl.col("observer").is_in(self.observers))
        fixed_map = design.trials(chosen, "nss").select("observer", "image", "score")
        labels = dict(design.two_by_two(edition.materials.images).sort("image")["image", "label"].rows())
        overlaps = edition.gaze.overlaps.only(self.observers)

        def fitted(start: int) -> pl.DataFrame:
            lots = list(range(start, min(start + _LOTS_AN_ENTRY, s.lots)))
            return edition.store.value(models_by_lot, fixed_map, overlaps, labels, design.positive, lots, s.seed)

        tables = fit_each(fitted, range(0, s.lots, _LOTS_AN_ENTRY), "Fitting groups drawn by lot, in pairs")
        about = overlaps, self.observers, labels, design.positive, s.lots, s.seed
        return pl.concat([*tables, edition.store.value(permutations_by_lot, *about)])

    @property
    def error_rates(self) -> pl.DataFrame:
        return error_rates(self.p_values)

    @cached_property
    def method(self) -> str:
        """Whose NSS the power is for."""
        return self._edition.likeness.widest[0] if self._edition.study.has("maps") else CENTRE

    @cached_property
    def power_trials(self) -> pl.DataFrame:
        scores = self._edition.gaze.centre_scores() if self.method == CENTRE else self._edition.likeness.trials
        chosen = scores.filter(pl.col("method") == self.method, pl.col("label") == self._design.positive)
        return self._design.two_by_two(self._design.trials(chosen, "nss")).drop_nulls()

    @cached_property
    def power_fit(self) -> Fitted:
        """Our model of the positive images alone."""
        return self._design.fit(self.power_trials)

    @property
    def variances(self) -> Variances | None:
        return None if "refused" in self.power_fit else Variances.of(self.power_fit)
