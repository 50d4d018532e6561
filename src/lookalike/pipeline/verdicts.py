"""A verdict on each of the attention paper's claims, for this study."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from lookalike.pipeline.edition import NEEDS, Edition
from lookalike.pipeline.evidence import Evidence, Part
from lookalike.published import published
from lookalike.stats.intervals import ALPHA, holm

SUPPORTED, CONTRADICTED, UNDECIDED = "supported", "contradicted", "undecided"
NOT_TESTABLE = "not testable with these data"
RECOVERED, MISSED, FALSE_FINDING, RIGHTLY_NONE = (
    "planted effect recovered",
    "planted effect missed",
    "false finding",
    "nothing planted, nothing found",
)
_SIMULATED = {
    SUPPORTED: "found in simulation",
    CONTRADICTED: "reversed in simulation",
    UNDECIDED: "not found in simulation",
}
_SCHEMA = {
    **dict.fromkeys(["claim", "text", "why", "of", "test"], pl.String),
    **dict.fromkeys(["estimate", "low", "high", "p"], pl.Float64),
    "parts": pl.Int64,
}


def deciding_part(parts: Sequence[Part]) -> tuple[Part, float] | None:
    """A claim holds only if all of its parts do, so the weakest decides, at its own p. One reversed part is enough to
    contradict it, so that part's p is multiplied by their number. None if no verdict can be reached."""
    known = [(part, part.found.p, part.found.estimate) for part in parts if part.found]
    if against := [(part, min(p * len(parts), 1)) for part, p, estimate in known if estimate <= 0]:
        return min(against, key=lambda item: item[1])
    complete = [(part, p) for part, p, _ in known if len(known) == len(parts)]
    return max(complete, key=lambda item: item[1], default=None)


class Verdicts:
    def __init__(self, edition: Edition) -> None:
        self._edition, self._evidence = edition, Evidence(edition)
        self._claims: dict[str, dict[str, Any]] = published()["claims"]
        #: Whether the observers are the phantom's, whose truth is known.
        self.planted = any("{phantom-observers}" in part.files for part in edition.study.gaze)

    def _obstacle(self, claim: dict[str, Any]) -> str | None:
        edition = self._edition
        if lacking := [need for need in claim["needs"] if not edition.study.has(need)]:
            return f"The study has no {NEEDS[lacking[0]][0]}."
        if claim.get("groups") and len(edition.gaze.members) < 2:
            return "The study has only one group with gaze."
        if claim.get("expertise", claim.get("groups")) and not edition.panel.differ_in_expertise:
            return "The study's groups are not known to differ in expertise."
        return None

    def _weighed(self, name: str, claim: dict[str, Any]) -> dict[str, Any]:
        if why := self._obstacle(claim):
            return {"why": why}
        parts = getattr(self._evidence, name)()
        if not (decided := deciding_part(parts)):
            return {"why": claim.get("too_few", "There are too few data.")}
        part, p = decided
        assert part.found
        return {"of": part.of, "test": part.test, **part.found._asdict(), "p": p, "parts": len(parts)}

    def _worded(self, name: str, outcome: str) -> str:
        """Simulated data are no evidence. On the phantom a verdict says whether the analysis found the truth."""
        if outcome == NOT_TESTABLE or not self._edition.study.simulated:
            return outcome
        claim = self._claims[name]
        if self.planted and claim.get("groups") and not self._edition.settings.expertise_effect:
            return RIGHTLY_NONE if outcome == UNDECIDED else FALSE_FINDING
        if self.planted and claim.get("planted"):
            return RECOVERED if outcome == SUPPORTED else MISSED
        return _SIMULATED[outcome]

    @cached_property
    def table(self) -> pl.DataFrame:
        """claim, text, verdict, and either `why` it cannot be tested, or the deciding part: of, test, estimate, low,
        high, p, and `p_holm` over all the claims that can be."""
        rows = [{"claim": n, "text": claim["text"], **self._weighed(n, claim)} for n, claim in self._claims.items()]
        table = pl.DataFrame(rows, _SCHEMA)
        tested = table.drop_nulls("p")
        corrected = tested.select("claim").with_columns(p_holm=pl.Series(holm(tested["p"].to_numpy())))
        table = table.join(corrected, on="claim", how="left", maintain_order="left")
        verdicts = []
        for name, estimate, p in table["claim", "estimate", "p_holm"].rows():
            clear = SUPPORTED if p is not None and estimate > 0 else CONTRADICTED
            verdicts.append(self._worded(name, NOT_TESTABLE if p is None else clear if p < ALPHA else UNDECIDED))
        return table.insert_column(2, pl.Series("verdict", verdicts))
