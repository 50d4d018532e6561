import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from lookalike import LookalikeError, fit_mixed
from lookalike.stats.bootstrap import effect_sizes, mean_intervals, ratio_intervals
from lookalike.stats.design import effect, fit_design, group_contrast
from lookalike.stats.intervals import holm, t_test, wilson
from lookalike.stats.power import Variances
from lookalike.stats.session import fit_each
from lookalike.stats.trends import slopes


def trials(seed=0, observers=12, images=40, effect=0.0, slopes=0.0):
    """Group a scores `effect` more than group b, on label y alone."""
    random = np.random.default_rng(seed)
    o, i = (grid.ravel() for grid in np.mgrid[:observers, :images])
    score = random.normal(0, 0.3, observers)[o] + random.normal(0, 1, images)[i] + random.normal(0, 0.5, len(o))
    score += (i % 2) * (effect * (o % 2 == 0) + slopes * random.normal(size=observers)[o])
    score += (o % 2) * slopes * random.normal(size=images)[i]
    names = {"observer": o.astype(str), "image": i.astype(str)}
    return pl.DataFrame(
        names | {"group": np.array(["a", "b"])[o % 2], "label": np.array(["x", "y"])[i % 2], "score": score}
    )


def test_sleepstudy_as_published(real):
    fit = fit_mixed("Reaction ~ Days + (Days|Subject)", pd.read_csv(real("reference/sleepstudy.csv")))
    assert fit.coefficients.columns == ["term", "estimate", "std_error", "df", "t", "p"]
    assert fit.coefficients.filter(term="Days").drop("term", "t").row(0) == pytest.approx(
        (10.467, 1.546, 17, 3.26e-6), rel=2e-3
    )
    assert (fit.singular, fit.converged, fit.notes) == (False, True, [])


def test_penicillin_as_published(real):
    fit = fit_mixed("diameter ~ (1|plate) + (1|sample)", pl.read_csv(real("reference/Penicillin.csv")))
    assert fit.coefficients["estimate"].to_list() == pytest.approx([22.97], abs=5e-3)
    assert fit.random["sd"].to_list() == pytest.approx([0.8467, 1.9316, 0.5499], abs=1e-4)


def test_potdata_as_published(real):
    table = pl.read_csv(real("reference/potdata.csv")).with_columns(pl.exclude("biomass").cast(str))
    found = fit_mixed("biomass ~ CO2*nutrients + (1|chamber)", table).coefficients.filter(term="CO2675")
    assert found.drop("term", "t").row(0) == pytest.approx((2.0, 1.3503, 11.016, 0.1666), abs=1e-3)


def test_a_balanced_group_effect_is_a_t_test_on_observers_means_even_above_3000_rows():
    table = trials(images=300, effect=1)
    means = table.group_by("observer", "group").agg(pl.col("score").mean())
    expected = stats.ttest_ind(*(means.filter(group=group)["score"] for group in "ab"))
    found = fit_mixed("score ~ group + (1|observer) + (1|image)", table, compare="group").comparisons
    assert found.select("t", "df", "p").row(0) == pytest.approx((expected.statistic, 10, expected.pvalue), rel=1e-3)


def test_a_planted_effect_is_found_on_its_label_with_its_sign():
    fit = fit_design(trials(observers=30, effect=1.5, slopes=0.4), {"group": "b", "label": "x"}, as_in_paper=False)
    assert fit["notes"] == []
    assert "(1 + label | observer) + (1 + group | image)" in fit["formula"]
    x, y = fit["comparisons"].to_dicts()
    assert (x["versus"], x["within"], y["within"]) == ("a", "x", "y")
    assert x["low"] < 0 < x["high"]
    assert y["low"] < -1.5 < y["high"] < 0


def test_a_singular_fit_is_seen_simplified_and_reported():
    table = trials().with_columns(
        pl.col("score") - pl.col("score").mean().over("observer", "label") + pl.col("observer").cast(int)
    )
    formula = "score ~ label + (1 + label|observer) + (1|image)"
    assert fit_mixed(formula, table, simplify=False).singular
    fit = fit_mixed(formula, table)
    assert not fit.singular
    assert "correlations" in fit.notes[0] and "labelx by observer was dropped" in fit.notes[1]
    assert fit.random["term"].to_list() == ["(Intercept)", "(Intercept)", ""]


def test_an_unconverged_fit_is_seen_simplified_and_reported():
    """A slope on a huge scale defeats the optimiser. Which scale does depends on rounding, so several are tried."""
    formula, x = "score ~ x + (1|observer) + (0 + x|observer) + (1|image)", 1 + pl.col("image").cast(int) / 40
    table = trials().with_columns(pl.col("score") + x * pl.col("observer").cast(int))
    scaled = [table.with_columns(x=x * scale) for scale in np.geomspace(3e3, 3e4, 6)]
    failing = [table for table in scaled if not fit_mixed(formula, table, simplify=False).converged]
    fit = fit_mixed(formula, failing[0])
    assert "unconverged: the random slope of x by observer was dropped" in fit.notes[0]
    assert fit.converged


def test_names_and_levels_stay_text_and_missing_rows_are_counted():
    level = 'x\'); stop("v0_") #'
    table = trials().select(
        pl.col("observer").replace({"0": "007", "1": "NA"}),
        pl.col("group").replace({"a": "NA", "b": level}).alias("the group"),
        score=pl.when(pl.int_range(pl.len()) > 1).then("score"),
    )
    fit = fit_mixed("score ~ `the group` + (1|observer)", table)
    assert fit.coefficients["term"].to_list() == ["(Intercept)", f"the group{level}"]
    assert (fit.rows, fit.dropped) == (478, 2)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("score ~ grop + (1|observer)", "Did you mean 'group'"),
        ("score ~ quit() + (1|observer)", "Unknown function"),
        ("score ~ group; 1 + (1|observer)", "cannot hold ';'"),
        ("score ~ group", "random term"),
        ("label ~ (1|observer)", "must be numeric"),
        ("score ~ (1|observer:image)", "lme4 cannot fit.*observer:image"),
        ("score ~ ((1|observer)", "lme4 cannot fit"),
    ],
)
def test_a_bad_formula_is_named(formula, cause):
    with pytest.raises(LookalikeError, match=f"(?s){cause}"):
        fit_mixed(formula, trials())


def test_the_design_shrinks_to_what_a_study_has():
    reference = {"group": "a", "label": "x"}
    one_group = fit_design(trials().filter(group="a"), reference, as_in_paper=False)
    assert (one_group["tests"]["term"].to_list(), one_group["comparisons"]) == (["label"], None)
    assert "observers" in fit_design(trials(observers=2), reference, as_in_paper=False)["refused"]


def test_intervals_cover_the_true_mean_about_as_often_as_they_claim():
    found = pl.concat(mean_intervals(trials(seed, 24), ["score"], ["label"], 300, seed) for seed in range(100))
    assert 0.88 <= ((found["low"] < 0) & (found["high"] > 0)).mean() <= 0.99


def test_holm_and_wilson():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    assert wilson(45, 50) == pytest.approx(tuple(stats.binomtest(45, 50).proportion_ci(method="wilson")))


def test_both_models_effects_are_differences_of_cell_means():
    table = trials(effect=1.5).with_columns(pl.col("score") + 3 * (pl.col("label") == "y"))
    cell = {(g, label): m for g, label, m in table.group_by("group", "label").agg(pl.mean("score")).rows()}
    gaps = {label: cell["a", label] - cell["b", label] for label in "xy"}
    rises = {group: cell[group, "y"] - cell[group, "x"] for group in "ab"}
    ours, papers = fit_each(lambda how: fit_design(table, {"group": "a", "label": "x"}, how), [False, True], "")
    terms = ("group", "label", "interaction")
    expected = [np.mean(list(gaps.values())), np.mean(list(rises.values())), gaps["y"] - gaps["x"]]
    assert [effect(ours, term).estimate for term in terms] == pytest.approx(expected)
    assert [effect(papers, term, True).estimate for term in terms] == pytest.approx(
        [gaps["x"], rises["a"], expected[2]]
    )
    assert group_contrast(ours, "y").estimate == pytest.approx(gaps["y"])
    assert effect(ours, "interaction").p == pytest.approx(ours["tests"]["p"][2], rel=1e-4)


def test_the_covariate_takes_away_a_difference_that_dispersion_makes():
    table = trials(observers=30)
    noise = np.random.default_rng(1).normal(size=len(table))
    table = table.with_columns(dispersion=pl.Series(noise) + 3 * (pl.col("group") == "a"))
    table = table.with_columns(pl.col("score") + 2 * pl.col("dispersion"))
    without, held = (fit_design(t, {"group": "a", "label": "x"}, False) for t in (table.drop("dispersion"), table))
    assert group_contrast(without, "y").low > 4
    assert abs(group_contrast(held, "y").estimate) < 0.5
    assert abs(effect(held, "interaction").estimate) < 0.7


def test_cohens_d_is_the_textbooks_and_its_interval_covers_although_observers_differ():
    pair = [[{"group": "a"}, {"group": "b"}]]
    table = trials(effect=1)
    a, b = (table.filter(group=group)["score"].to_numpy() for group in "ab")
    expected = stats.ttest_ind(a, b).statistic * np.sqrt(1 / len(a) + 1 / len(b))
    assert effect_sizes(table, pair, 50, 0)["d"].item() == pytest.approx(expected)
    found = pl.concat(effect_sizes(trials(seed, 24), pair, 300, seed) for seed in range(150))
    assert 0.88 <= ((found["d_low"] < 0) & (found["d_high"] > 0)).mean() <= 0.99


def test_a_share_is_not_clipped_and_is_undefined_where_its_denominator_may_be_0():
    table = trials().with_columns(whole=pl.col("score") - pl.mean("score").over("label") + 9 * (pl.col("label") == "y"))
    found = ratio_intervals(table.with_columns(part=-2 * pl.col("whole")), ["label"], 200, 0)
    assert found["mean"].to_list() == [None, pytest.approx(-2)]


def test_t_tests_are_scipys():
    a, b = np.random.default_rng(0).normal(size=9), np.random.default_rng(1).normal(1, 3, 14)
    for ours, theirs in (
        (t_test(pl.Series(a)), stats.ttest_1samp(a, 0)),
        (t_test(pl.Series(a), pl.Series(b)), stats.ttest_ind(a, b, equal_var=False)),
    ):
        assert ours[1:] == pytest.approx((*theirs.confidence_interval(), theirs.pvalue))
    assert t_test(pl.Series([1.0, None])) is None


@pytest.mark.parametrize(("observers", "images", "d"), [(5, 20, 0.8), (20, 10, 0.6), (11, 100, 0.5), (8, 30, 0)])
def test_power_is_the_share_of_simulated_studies_that_find_the_effect(observers, images, d):
    """The studies are tested by the quasi-F of a balanced ANOVA, which is what the mixed model comes to."""
    variances, random, studies = Variances(0.2, 0.3, 0.05, 0.45), np.random.default_rng(0), 2000
    shapes = [(2, observers, 1), (1, 1, images), (1, 1, images), (2, observers, images)]
    parts = [random.normal(0, v**0.5, (studies, *s)) for v, s in zip(vars(variances).values(), shapes, strict=True)]
    scores = parts[0] + parts[1] + (parts[2] + d / 2) * np.array([1, -1])[:, None, None] + parts[3]
    by_observer, by_image = scores.mean(axis=3, keepdims=True), scores.mean(axis=2, keepdims=True)
    residual = scores - by_observer - by_image + by_image.mean(axis=3, keepdims=True)
    dfs = [2 * observers - 2, images - 1, (2 * observers - 2) * (images - 1)]
    gaps = (by_image[:, 0] - by_image[:, 1])[:, 0]
    squares = [
        by_observer.var(axis=2, ddof=1).sum(axis=(1, 2)) / observers,
        gaps.var(axis=1, ddof=1) / images,
        -2 * (residual**2).sum(axis=(1, 2, 3)) / dfs[2] / (observers * images),
    ]
    df = sum(squares) ** 2 / sum(s**2 / n for s, n in zip(squares, dfs, strict=True))
    found = np.abs(gaps.mean(axis=1)) / np.sqrt(sum(squares)) > stats.t.isf(0.025, df)
    assert variances.power(d, observers, images) == pytest.approx(found.mean(), abs=0.03)


def test_variances_come_from_the_fit_and_size_a_study():
    random, n, images = np.random.default_rng(0), 60, 80
    sign = np.where(np.arange(n) % 2, 1, -1)[:, None]
    scores = random.normal(0, 1, (n, 1)) + random.normal(0, 2, images) + sign * random.normal(0, 0.5, images)
    table = pl.DataFrame({"cell": range(n * images), "score": (scores + random.normal(0, 0.7, scores.shape)).ravel()})
    observer, image = pl.col("cell") // images, pl.col("cell") % images
    table = table.select("score", observer=observer.cast(str), image=image.cast(str), group=(observer % 2).cast(str))
    found = Variances.of(fit_design(table.with_columns(label=pl.lit("x")), {"group": "0", "label": "x"}, False))
    assert np.sqrt(list(vars(found).values())) == pytest.approx([1, 2, 0.5, 0.7], rel=0.2)
    needed = found.observers_needed(0.5, images)
    assert found.power(0.5, needed - 1, images) < 0.8 <= found.power(0.5, needed, images)
    assert found.observers_needed(0.05, images) is None


def checkpoints(seed, slope, scatter):
    random, tables = np.random.default_rng(seed), []
    for epoch in range(10):
        accuracy, luck = 0.5 + epoch / 20, random.normal(0, scatter)
        nss = pl.col("score") / 10 + luck + slope * accuracy * (pl.col("group") == "a")
        tables.append(trials(10 * seed + epoch, 6, 8).with_columns(run=1, epoch=epoch, accuracy=accuracy, nss=nss))
    return slopes(pl.concat(tables), ["accuracy"], "a", 100, seed)


def test_a_planted_slope_comes_back_and_the_scatter_of_checkpoints_makes_none():
    assert checkpoints(0, 2, 0)["estimate"].to_list() == pytest.approx([2, 0, 2], abs=0.4)
    assert np.mean([checkpoints(seed, 0, 0.5)["p"][0] < 0.05 for seed in range(40)]) <= 0.1
