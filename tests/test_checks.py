"""Randomised layers, deletion, localisation and near-duplicates, against planted truths."""

import shutil

import numpy as np
import polars as pl
import pytest
import torch
from helpers import edit
from PIL import Image
from torchvision import models

from lookalike import Classifier, Edition
from lookalike.attention.deletion import areas, curves
from lookalike.attention.similarity import between_runs, localisation
from lookalike.attention.stored import explain_files
from lookalike.attention.variants import Variant
from lookalike.chapters.training import nearest_pairs
from lookalike.duplicates import nearest_images
from lookalike.randomising import DEPTHS, randomised
from lookalike.study.catalogue import paths

IMAGE = pl.DataFrame({"image": "i", "width": 80, "height": 48, "blur": 0.0})


def patch(top, left):
    values = np.zeros((48, 80))
    values[top : top + 8, left : left + 8] = 1
    return values


@pytest.mark.parametrize(
    ("network", "second", "last"), [("resnet18", "layer4.0.conv1", "conv1"), ("vgg16", "features.24", "features.0")]
)
def test_layers_go_random_from_the_top_down_and_in_the_end_all_have(network, second, last):
    with torch.device("meta"):
        names = list(models.get_model(network).state_dict())
    trained = dict.fromkeys(names, torch.zeros(2))
    changed = [
        {name for name, tensor in randomised(network, trained, depth, 0).items() if tensor is not trained[name]}
        for depth in (1, 2, len(DEPTHS) - 1, len(DEPTHS))
    ]
    assert changed[0] < changed[1] < changed[2] < changed[3] == set(names)
    assert {name.split(".")[0] for name in changed[0]} in ({"fc"}, {"classifier"})
    assert f"{second}.weight" in changed[1] - changed[0] and f"{last}.weight" in changed[3] - changed[2]


def test_a_randomised_network_explains_the_class_it_is_given_and_has_one_set_of_weights_for_a_seed():
    edition = Edition("phantom", "smoke", runs=1)
    network, files = edition.learning.networks[1], paths(edition.materials.images[:2])

    def maps(seed, targets):
        found = explain_files(network.randomised(2, seed), files, ["guided_backprop"], Variant(), targets=targets)
        return found["guided_backprop"]

    assert [np.array_equal(*pair) for pair in zip(maps(0, [0, 1]), maps(0, [1, 1]), strict=True)] == [False, True]
    assert not np.array_equal(maps(0, [0, 1]), maps(1, [0, 1]))


def test_deletion_and_insertion_favour_the_map_of_the_patch_that_decides():
    net = Classifier.from_function(lambda images: 0.05 + 0.9 * images[:, 8:16, 56:64].mean(axis=(1, 2, 3)))
    image = torch.tensor(patch(8, 56) + patch(30, 10)).float().expand(3, -1, -1)
    maps = {"right": patch(8, 56), "other": patch(30, 10), "inverted": -patch(8, 56), "flat": np.ones((4, 4))}
    found = curves(net, image, maps, [0])
    right = found.filter(method="right", share=0.02).row(0, named=True)
    assert (right["deletion"], right["insertion"]) == pytest.approx((found["insertion"][0], 0.95))
    merit = dict(areas(found.with_columns(image=pl.lit("i")))["method", "faithfulness"].rows())
    assert (
        merit["right"]
        > max(merit["other"], merit["random"])
        >= min(merit["other"], merit["random"])
        > merit["inverted"]
    )
    assert "flat" not in merit


def test_localisation_takes_a_mask_of_any_resolution(tmp_path):
    Image.fromarray(patch(8, 56)[::2, ::2] > 0).save(tmp_path / "mask.png")
    maps = {"right": {"i": patch(8, 56)}, "half": {"i": patch(8, 60)}, "flat": {"i": np.ones((3, 3))}}
    right, half = localisation(maps, {"i": tmp_path / "mask.png"}, IMAGE).rows()
    assert right[2:] == pytest.approx((1, 1), abs=0.04)
    assert half[2:] == pytest.approx((0.75, 0.5), abs=0.04)


def test_stability_is_the_mean_over_pairs_of_runs_that_have_a_map():
    runs = [{"m": {"i": values}} for values in (patch(8, 56), patch(8, 56), -patch(8, 56), np.ones((2, 2)))]
    assert between_runs(runs, IMAGE)["cc"].item() == pytest.approx(-1 / 3)
    assert between_runs(runs[2:], IMAGE).is_empty()


def test_a_turned_shifted_and_dimmed_copy_is_a_near_duplicate_and_independent_frames_are_not(tmp_path):
    edition = Edition("phantom", "smoke")
    tested, learnt = paths(edition.materials.images), paths(edition.leakage.learnt)
    copy = Image.open(learnt[7]).rotate(91, translate=(2, 1)).point(lambda value: 0.8 * value)
    copy.save(tmp_path / "copy.jpg", quality=60)
    found = nearest_images([tmp_path / "copy.jpg", *tested], learnt)
    assert found["nearest"][0] == 7
    assert found["similarity"][1:].max() < edition.settings.duplicate_from < found["similarity"][0]


def test_accuracy_is_given_again_without_the_leaked_images(own_study):
    folder = own_study.parent
    shutil.copytree(folder / "images", folder / "training")
    for i in range(12):
        pixels = np.random.default_rng(100 + i).integers(0, 90, (48, 80, 3), dtype=np.uint8)
        image = Image.open(folder / "images" / f"im{i}.png") if i < 2 else Image.fromarray(pixels)
        image.save(folder / "training" / f"t{i}.jpg", quality=95, subsampling=0)
    (folder / "training.csv").write_text(
        "image,label\n" + "\n".join(f"t{i},{['clear', 'spot'][i % 2]}" for i in range(12))
    )
    own_study.write_text(own_study.read_text() + '[training]\nfolder = "training"\ntable = "training.csv"')
    edition = Edition(own_study, "smoke", runs=1)
    assert set(edition.leakage.nearest[:2]["image", "nearest"].rows()) == {("im0.png", "t0.jpg"), ("im1.png", "t1.jpg")}
    rest = edition.learning.predictions.filter(~pl.col("image").is_in(["im0.png", "im1.png"]))
    without = edition.leakage.accuracy.filter(similarity=0.6).row(0, named=True)
    assert (without["left_out"], without["mean"]) == (2, (rest["answer"] == rest["label"]).mean())

    assert "<img" in nearest_pairs(edition)
    edit(own_study, 'name = "own"', 'name = "own"\npublishable = true')
    assert "<img" not in nearest_pairs(Edition(own_study, "smoke", runs=1))
