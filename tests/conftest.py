import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("LOOKALIKE_NO_SKIPS") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def shared_store(tmp_path_factory):
    """Tests never touch the user's store."""
    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOOKALIKE_STORE", str(folder))
        yield folder


@pytest.fixture
def real():
    """A path under LOOKALIKE_DATA."""

    def find(name):
        path = Path(os.environ.get("LOOKALIKE_DATA", "")) / name
        if "LOOKALIKE_DATA" not in os.environ or not path.exists():
            pytest.skip(f"needs {name} under LOOKALIKE_DATA")
        return path

    return find


STUDY = """
format = 1
name = "own"

[labels]
classes = ["clear", "spot"]
positive = "spot"

[images]
folder = "images"
table = "images.csv"

[display]
screen = [400, 300]
pixels_per_degree = 8

[observers]
groups = ["a", "b"]
reference = "b"
table = "observers.csv"

[[gaze]]
files = "gaze.csv"
"""


@pytest.fixture
def own_study(tmp_path):
    """A small study in plain files: 8 images of 80 x 48, centred, and 6 observers. Group b looks at the spot."""
    random = np.random.default_rng(0)
    folder = tmp_path / "study"
    (folder / "images").mkdir(parents=True)
    labels, gaze = ["image,label"], ["observer,image,x,y,duration_ms"]
    for i in range(8):
        pixels = random.integers(0, 90, (48, 80, 3), dtype=np.uint8)
        if i % 2:
            pixels[8:16, 56:64] = 255
        Image.fromarray(pixels).save(folder / "images" / f"im{i}.png")
        labels.append(f"im{i}.png,{'spot' if i % 2 else 'clear'}")
        for o in range(6):
            spots = random.normal((60, 12), 2, (4, 2)) if o >= 3 and i % 2 else random.uniform(0, (79, 47), (4, 2))
            gaze += [f"p{o},im{i}.png,{160 + x:.1f},{126 + y:.1f},200" for x, y in spots]
    (folder / "images.csv").write_text("\n".join(labels))
    (folder / "gaze.csv").write_text("\n".join(gaze))
    (folder / "observers.csv").write_text("\n".join(["observer,group", *(f"p{o},{'ab'[o // 3]}" for o in range(6))]))
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"
