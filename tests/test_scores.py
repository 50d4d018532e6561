import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from scipy.ndimage import gaussian_filter
from scipy.stats import entropy
from sklearn.metrics import roc_auc_score

from lookalike import Edition, LookalikeError, score_maps
from lookalike.baselines import elsewhere_table, peer_table
from lookalike.gaze.agreement import Overlaps, leave_one_out, measure_overlaps
from lookalike.gaze.maps import ImageGaze
from lookalike.gaze.scorer import ALL_METRICS
from lookalike.metrics import cc, density, kl, sim
from lookalike.rasters import rasterise


def looks(xs, ys, observer="a"):
    return pl.DataFrame({"observer": observer, "image": "i", "x": xs, "y": ys}, strict=False)


def random_looks(random, shape, observers=4):
    sizes = random.integers(1, 9, observers)
    return pl.concat(looks(*random.uniform(0, shape[::-1], (n, 2)).T, str(o)) for o, n in enumerate(sizes))


def pixels(points):
    return points["y"].to_numpy().astype(int), points["x"].to_numpy().astype(int)


def nss(values, rows, columns):
    looked = np.zeros(values.shape, bool)
    looked[rows, columns] = True
    return ((values - values.mean()) / values.std())[looked].mean()


def scipy_map(points, shape, sigma):
    raster = np.zeros(shape)
    raster[pixels(points)] = 1
    blurred = gaussian_filter(raster, sigma, mode="constant", truncate=12)
    return blurred / blurred.sum()


def test_each_fixated_pixel_counts_once():
    hot = np.zeros((4, 4))
    hot[1, 2] = 1
    found = score_maps({"i": hot}, looks([2.1, 2.5, 2.9, 0], [1, 1, 1.5, 3]), sigma=1)
    assert found["nss"].to_list() == pytest.approx([1.807], abs=5e-4)


@pytest.mark.parametrize("seed", range(12))
def test_scores_without_rasters_equal_scipys_blur(seed):
    random = np.random.default_rng(seed)
    shape, sigma = (random.integers(30, 90), random.integers(91, 160)), random.choice([1, 2.5, 6, 15, 40])
    points, values = random_looks(random, shape), random.random(shape) ** 4
    own = points.partition_by("observer")
    maps = np.array([scipy_map(mine, shape, sigma) for mine in own])

    found = score_maps({"i": values}, points, sigma)
    assert found["cc"].to_list() == pytest.approx([np.corrcoef(values.flat, m.flat)[0, 1] for m in maps], abs=1e-6)
    assert found["nss"].to_list() == pytest.approx([nss(values, *pixels(mine)) for mine in own])

    others = [np.delete(maps, i, axis=0).mean(axis=0) for i in range(4)]
    image = pl.DataFrame({"image": "i", "height": shape[0], "width": shape[1], "sigma": sigma})
    found = leave_one_out(Overlaps(**measure_overlaps(points, image)), list("0123"))
    assert found["cc"].to_list() == pytest.approx(list(map(cc, others, maps)), abs=1e-6)
    assert found["nss"].to_list() == pytest.approx([nss(others[i], *pixels(own[i])) for i in range(4)], abs=1e-6)
    assert ImageGaze(points, shape, sigma).rasters == pytest.approx(maps, abs=1e-9 * maps.max())


def test_the_definitions_give_pysaliencys_values(real):
    case = json.loads(real("reference/pysaliency_vectors.json").read_text())
    y, x = np.mgrid[:40, :40]
    model = np.exp(-0.5 * ((x - 20) ** 2 + (y - 20) ** 2) / np.sqrt(40**2 + 40**2))
    fixations = pl.DataFrame(case["fixations"])
    each_alone = fixations.with_row_index("observer")  # pysaliency counts a repeated pixel each time.
    found, expected = score_maps({"0": model, "1": model}, each_alone, 10, ALL_METRICS), case["expected"]
    assert found["nss"].mean() == pytest.approx(expected["nss"])
    assert found["auc"].mean() == pytest.approx(expected["auc_uniform"])
    even, humans = np.full((40, 40), 1 / 1600), []
    for points in fixations.partition_by("image"):
        raster = np.zeros((40, 40))
        raster[pixels(points)] = 1
        humans.append(density(gaussian_filter(raster, 10)))
    assert np.mean([cc(model, human) for human in humans]) == pytest.approx(expected["cc"], abs=1e-6)
    assert sim(np.array(humans), density(model)).mean() == pytest.approx(expected["sim"], abs=1e-6)
    assert sim(density(model), even) == pytest.approx(expected["sim_vs_uniform"], abs=1e-5)
    assert kl(even, density(model)) == pytest.approx(expected["kl_uniform_as_truth"])
    assert found["sauc"].to_list() == pytest.approx(expected["shuffled_auc_per_fixation"])


@pytest.mark.parametrize("seed", range(6))
def test_further_metrics_equal_scikit_learns_and_scipys(seed):
    """The other image is half the size, so its pixel centres fall on this one's odd rows and columns."""
    random, shape, sigma = np.random.default_rng(seed), (128, 256), 9
    values = (random.random(shape) * 20).round() + 1 - 5 * (seed % 2)  # with ties, and at times below 0
    points, other = random_looks(random, shape), random_looks(random, (64, 128)).with_columns(image=pl.lit("j"))
    maps = {"i": values, "j": np.eye(64, 128)}
    found = score_maps(maps, pl.concat([points, other]), sigma, ALL_METRICS).filter(image="i")

    rows, columns = pixels(other)
    elsewhere = values[2 * rows + 1, 2 * columns + 1]
    predicted = values - min(values.min(), 0)
    predicted /= predicted.sum()
    counts = np.zeros((128, 128))
    np.add.at(counts, (2 * rows + 1, columns), 1)
    habits = rasterise(counts, shape, sigma)
    for row, mine in zip(found.to_dicts(), points.partition_by("observer"), strict=True):
        fixated, truth = values[pixels(mine)], scipy_map(mine, shape, sigma)
        for metric, negatives in (("auc", values.ravel()), ("sauc", elsewhere)):
            area = roc_auc_score([1] * len(fixated) + [0] * len(negatives), [*fixated, *negatives])
            assert row[metric] == pytest.approx(area)
        assert row["sim"] == pytest.approx(1 - np.abs(truth - predicted).sum() / 2)
        assert row["kl"] == pytest.approx(entropy(truth.ravel(), predicted.ravel() + 2.2204e-16), abs=1e-6)
        ours, theirs = (0.99 * p[pixels(mine)] / p.sum() + 0.01 / p.size for p in (predicted, habits))
        assert row["ig"] == pytest.approx(np.log2(ours / theirs).mean())


def test_with_one_image_the_metrics_that_need_others_are_null():
    found = score_maps({"i": np.eye(48, 80)}, looks([3], [3]), 2, ["auc", "sauc", "ig"])
    assert found.select(pl.col("auc", "sauc", "ig").is_null()).row(0) == (False, True, True)


def test_the_floor_never_sees_its_own_image_and_the_ceiling_never_its_own_observer():
    spots = {"i": 15.0, "j": 65.0, "k": 65.0}
    points = pl.concat(looks([x], [20.0], o).with_columns(image=pl.lit(i)) for i, x in spots.items() for o in "abc")
    points = pl.concat([points, looks([40.0], [40.0], "stray")])
    images = pl.DataFrame({"image": list(spots), "width": 80, "height": 48, "sigma": 2.0, "blur": 0.0})
    floor, ceiling = (step(["i", "j"], points, images, ALL_METRICS) for step in (elsewhere_table, peer_table))
    assert floor.filter(image="i")["nss"].max() < 0 < floor.filter(image="j")["nss"].min()
    assert floor["ig"].abs().max() < 1e-9
    assert ceiling.filter(observer="stray")["nss"].item() < 0
    assert ceiling.filter(image="j").select(pl.col("cc", "sim", "kl").mean()).row(0) == pytest.approx(
        (1, 1, 0), abs=1e-6
    )
    quick = leave_one_out(Overlaps(**measure_overlaps(points, images[:2])), ["a", "b", "c", "stray"])
    assert ceiling["nss"].to_list() == pytest.approx(quick["nss"].to_list(), abs=1e-5)


def test_leave_one_out_on_osie_equals_the_reference(real):
    real("osie")
    reference = pl.read_csv(real("reference/osie_leave_one_out.csv")).with_columns(
        observer=pl.format("eye {}", pl.col("observer").cast(str).str.zfill(2))
    )
    found = Edition("osie").gaze.leave_one_out.filter(group="eye")
    both = reference.join(found, on=["image", "observer"])
    assert len(both) == 300
    assert (both["nss"] - both["loo_nss"]).abs().max() < 1e-5
    assert (both["cc"] - both["loo_cc"]).abs().max() < 1e-5
    assert found.select(pl.col("nss", "cc").mean()).row(0) == pytest.approx((3.6881, 0.6893), abs=5e-5)


def test_a_constant_map_has_no_score_even_once_it_is_blurred():
    flat = rasterise(np.full((4, 4), 0.1, np.float32), (48, 80), blur=5)
    assert score_maps({"i": flat}, looks([3], [4]), 2, ALL_METRICS).select(ALL_METRICS).rows() == [(None,) * 7]


def test_points_off_the_image_are_counted_and_observers_stay_text():
    points = pd.DataFrame({"observer": ["007", "007", "7"], "image": "i", "x": [79, 80, np.nan], "y": 1})
    found = score_maps({"i": np.eye(48, 80)}, points, sigma=2, metrics=["nss"])
    assert found.select("observer", "dropped", pl.col("nss").is_null()).rows() == [("007", 1, False), ("7", 1, True)]


@pytest.mark.parametrize(
    ("maps", "sigma", "cause"),
    [({"j": np.eye(4)}, 1, "No map is named"), ({"i": np.ones((3, 4, 4))}, 1, "shape"), ({"i": np.eye(4)}, 0, "sigma")],
)
def test_bad_input_is_named(maps, sigma, cause):
    with pytest.raises(LookalikeError, match=cause):
        score_maps(maps, looks([1], [1]), sigma)


@pytest.mark.parametrize("source", [(4, 7), (48, 80), (128, 128)])
def test_resizing_and_blurring_equal_torch_and_scipy(source):
    values = np.random.default_rng(0).random(source)
    resized = torch.nn.functional.interpolate(
        torch.tensor(values)[None, None], (48, 80), mode="bilinear", antialias=True
    )
    assert rasterise(values, (48, 80)) == pytest.approx(resized[0, 0].numpy())
    assert rasterise(values, (48, 80), 3) == pytest.approx(
        gaussian_filter(resized[0, 0], 3, mode="constant", truncate=9)
    )
