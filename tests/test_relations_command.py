import json

import numpy as np
import polars as pl
import pytest
from PIL import Image
from skimage import data
from typer.testing import CliRunner

from lookalike import Classifier, LookalikeError, explain_relations, read_image
from lookalike.cli import app

SMALL = ["--network", "resnet18", "--size", "64"]


@pytest.fixture(autouse=True)
def cat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(data.chelsea()[:200, :300]).save("cat.png")


def run(*arguments):
    return CliRunner().invoke(app, ["relations", *arguments], catch_exceptions=False).output


def test_the_command_writes_what_the_library_finds(tmp_path):
    printed = run("cat.png", *SMALL, "--segments", "9", "--samples", "80", "--target", "Tabby", "--seed", "2")
    found = explain_relations(Classifier.pretrained("resnet18", 64), read_image("cat.png"), 9, 80, target=281, seed=2)
    out = tmp_path / "_build" / "relations-cat.png"
    assert pl.read_csv(out / "ranking.csv").sort("segment")["importance"].to_numpy() == pytest.approx(found.importance)
    assert pl.read_csv(out / "pairs.csv")["effect"].sum() == pytest.approx(found.pairs.sum())
    assert np.array_equal(np.load(out / "segments.npy"), found.segments)
    assert json.loads((out / "summary.json").read_text())["top"] == found.top(3)
    assert f"with pairs: {', '.join(map(str, found.top(3)))}." in printed
    sizes = {path.stem: Image.open(path).size for path in out.glob("*.png")}
    assert sizes == dict.fromkeys(["segments", "lime", "relations"], (640, 427)) | {"graph": (640, 640)}


def test_own_labels_are_the_same_as_numbers_greys_or_colours(tmp_path):
    labels = np.arange(300)[None].repeat(200, axis=0) // 100
    np.save("labels.npy", labels + 7)
    Image.fromarray((labels + 300).astype(np.uint16)).save("grey.png")
    Image.fromarray((255 * np.eye(3, dtype=np.uint8))[2 - labels]).save("colour.png")
    for name in ("labels.npy", "grey.png", "colour.png"):
        run("cat.png", *SMALL, "--labels", name, "--out", "out")
        assert np.array_equal(np.load("out/segments.npy"), labels)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dog.png", *SMALL], "Cannot read the image dog.png"),
        (["cat.png", *SMALL, "--out", "."], "did not make"),
        (["cat.png", *SMALL, "--target", "taby"], "Did you mean 'tabby'"),
        (["cat.png", "--weights", "cat.png"], "Cannot read the weights"),
        (["cat.png", "--network", "inception_v3", "--size", "64"], "at least 75 pixels"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(arguments, cause, tmp_path):
    with pytest.raises(LookalikeError, match=cause):
        run(*arguments)
    assert [path.name for path in tmp_path.iterdir()] == ["cat.png"]
