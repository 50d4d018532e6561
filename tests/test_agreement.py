"""Agreement between observers, its permutation test, and the book's measure of its own error rates."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest

from lookalike import Edition
from lookalike.gaze.agreement import Overlaps, group_agreement, measure_overlaps, pairwise_shared, saturation
from lookalike.gaze.maps import ImageGaze
from lookalike.metrics import cc
from lookalike.stats.lots import error_rates, permutations_by_lot
from lookalike.stats.permutation import permute_groups

NAMES = [f"p{number}" for number in range(10)]
LABELS = {f"i{number:02}": "xy"[number % 2] for number in range(16)}
IMAGES = pl.DataFrame({"image": list(LABELS), "width": 80, "height": 48, "sigma": 5.0})


def gaze(seed, focus=0.0):
    """Observers differ in how widely they look. On y images the first five also look more narrowly, by `focus`."""
    random, rows = np.random.default_rng(seed), []
    spreads = random.uniform(6, 12, len(NAMES))
    for image, label in LABELS.items():
        spot = random.uniform((20, 15), (60, 33))
        for number, name in enumerate(NAMES):
            spread = spreads[number] * (1 - focus * (number < 5 and label == "y"))
            if random.random() > 0.1:
                rows += [(name, image, *p) for p in random.normal(spot, spread, (4, 2)).clip(0, (79, 47))]
    return pl.DataFrame(rows, ["observer", "image", "x", "y"], orient="row")


def overlaps(points, images=IMAGES):
    return Overlaps(**measure_overlaps(points, images))


def permuted(seed, focus=0.0, permutations=100):
    found = permute_groups(overlaps(gaze(seed, focus)), NAMES[:5], NAMES[5:], LABELS, "y", permutations, seed)
    return found.filter(measure="nss", contrast="within")


def test_references_have_equal_size_and_never_hold_the_observer():
    """Everyone looks at a place of their own, so only a reference that held the observer could predict them."""
    points = pl.DataFrame({"observer": NAMES[:8], "image": "i", "x": 10.0 + 20 * np.arange(8), "y": 20.0})
    image = pl.DataFrame({"image": "i", "width": 160, "height": 40, "sigma": 1.5})
    found = group_agreement(overlaps(points, image), {"few": NAMES[:3], "many": NAMES[3:8]}, 0)
    assert set(found["members"]) == {2}
    assert found["nss"].max() < 0
    assert found["nss"].to_list() == pytest.approx([found["nss"][0]] * 16)  # It would differ with the size.


def test_shared_variance_and_the_first_point_of_the_curve_come_from_pairs_of_rasters():
    points = gaze(0).filter(image="i00")
    maps = ImageGaze(points, (48, 80), 5).rasters
    pairs = np.array([cc(first, second) for first, second in combinations(maps, 2)])
    assert pairwise_shared(overlaps(points), NAMES)["shared"].mean() == pytest.approx((pairs**2).mean())
    curve = saturation(overlaps(points), NAMES, 200, 0).group_by("members").agg(pl.mean("cc")).sort("members")["cc"]
    assert curve[0] == pytest.approx(pairs.mean(), abs=0.02)
    assert curve[-1] == pytest.approx(np.mean([cc(own, maps.sum(axis=0) - own) for own in maps]))


def test_a_planted_gap_is_found_on_its_label_alone():
    x, y, interaction = permuted(1, focus=0.7, permutations=1000).to_dicts()
    assert (x["within"], y["within"], interaction["within"]) == ("x", "y", None)
    assert x["p"] > 0.05 > max(y["p"], interaction["p"])
    assert x["low"] < 0 < y["low"]
    assert interaction["estimate"] == pytest.approx(y["estimate"] - x["estimate"])


def test_the_estimate_is_the_difference_between_the_groups_own_agreement():
    points = gaze(2).filter(pl.col("observer").n_unique().over("image") == 10)  # No reference is then drawn by lot.
    found = overlaps(points)
    scores = group_agreement(found, {"a": NAMES[:5], "b": NAMES[5:]}, 0).filter(
        pl.col("image").replace_strict(LABELS) == "y", pl.col("observer").is_in(NAMES[:5]) == (pl.col("against") == "a")
    )
    test = permute_groups(found, NAMES[:5], NAMES[5:], LABELS, "y", 20, 5).filter(contrast="within", within="y")
    means = [scores.filter(against=group).select(pl.mean("nss", "cc")).row(0) for group in "ab"]
    assert test["estimate"].to_list() == pytest.approx(np.subtract(*means))


def test_without_a_gap_one_study_in_twenty_finds_one_and_intervals_agree_with_p():
    found = pl.concat(permuted(seed) for seed in range(80))
    assert 0.01 <= (found["p"] < 0.05).mean() <= 0.10
    assert ((found["p"] < 0.05) == (found["low"] * found["high"] > 1e-9)).all()


def test_error_rates_count_findings_among_the_lots_that_were_tested():
    p_values = permutations_by_lot(overlaps(gaze(3)), NAMES, LABELS, "y", 30, 0)
    assert p_values["p"].n_unique() > 20
    planted = p_values.with_columns(p=pl.when(pl.col("lot") >= 10).then(pl.col("lot") / 300))
    found = error_rates(planted).row(0, named=True)
    assert (found["lots"], found["findings"], found["rate"]) == (20, 5, 0.25)
    assert found["low"] < 0.25 < found["high"]


@pytest.mark.slow
def test_on_osies_observers_split_by_lot_the_permutation_test_errs_in_2_to_8_per_cent(real):
    real("osie")
    edition = Edition("osie")
    observers, labels = edition.calibration.observers, dict(edition.materials.images["image", "label"].rows())
    found = error_rates(permutations_by_lot(edition.gaze.overlaps, observers, labels, "face", 400, 0))
    assert (len(observers), found["lots"].to_list()) == (15, [400, 400])
    assert found["rate"].is_between(0.02, 0.08).all()
