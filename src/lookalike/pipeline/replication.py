"""Every test that the attention paper reports, made its way, with Cohen's d and our own test of the same effect."""

import polars as pl

from lookalike.gaze.scorer import METRICS
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.models import OUTCOME, Outcome
from lookalike.stats.design import Fitted, coefficient, effect, group_contrast, state
from lookalike.stats.intervals import Estimate

#: The first three come from one model of all images, and the last two from a model of each label's images.
EFFECTS = ("label", "group", "interaction", "positive", "negative")
_SCHEMA = {
    **dict.fromkeys(OUTCOME, pl.String),
    "covariate": pl.Boolean,
    "effect": pl.String,
    **dict.fromkeys(["t", "df", "p_paper"], pl.Float64),
    "fit": pl.String,
    **dict.fromkeys(["d", "d_low", "d_high", "p_ours"], pl.Float64),
}


def papers_tests(edition: Edition) -> pl.DataFrame:
    """A row for each outcome and effect, with the study taken as two groups by two labels.

    t has the paper's sign: the rest minus the reference group, and positive minus negative. d is the reference group
    minus the rest, and positive minus negative, on one row a trial. `p_ours` is the deciding test's, uncorrected.
    """
    design = edition.design
    labels = {"positive": design.positive, "negative": design.negative}
    averaged, stacked = ({o: design.two_by_two(t) for o, t in edition.models.trials(s).items()} for s in (False, True))
    ours = design.fit_all(averaged)
    for metric in METRICS:  # As the paper seems to, scores against both groups go into one model.
        outcome = Outcome("", "agreement", metric)
        averaged[outcome] = stacked[outcome] = design.two_by_two(design.trials(edition.gaze.agreement, metric))
    tables = {(outcome, "all"): trials for outcome, trials in stacked.items()}
    tables |= {
        (o, side): t.filter(pl.col("label") == name) for o, t in stacked.items() for side, name in labels.items()
    }
    papers = design.fit_all(tables, as_in_paper=True)

    groups = [{"group": design.reference}, {"group": design.rest}]
    pairs = {"label": [{"label": name} for name in labels.values()], "group": groups}
    pairs |= {side: [group | {"label": name} for group in groups] for side, name in labels.items()}
    rows = []
    for outcome, trials in averaged.items():
        sizes = dict(zip(pairs, design.effect_sizes(trials, list(pairs.values())).rows(), strict=True))
        for name in EFFECTS:
            fit = papers[outcome, name if name in labels else "all"]
            if row := coefficient(fit, "group" if name in labels else name):
                deciding = _deciding(edition, outcome, ours.get(outcome), name, labels.get(name))
                found = row["t"], row["df"], row["p"], state(fit), *sizes.get(name, (None,) * 3)
                rows.append((*outcome, name, *found, deciding.p if deciding else None))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _deciding(edition: Edition, outcome: Outcome, fit: Fitted | None, name: str, label: str | None) -> Estimate | None:
    if fit is not None:
        return group_contrast(fit, label) if label else effect(fit, name)
    if name == "label":
        return edition.agreement.label_effect(outcome.measure)
    return None if name == "group" else edition.agreement.gap(outcome.measure, label)
