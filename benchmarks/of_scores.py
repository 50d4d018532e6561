"""NSS and CC, beside scipy's blur with pysaliency's metrics."""

import runpy
from importlib.metadata import distribution

import numpy as np
import polars as pl
from racing import race
from scipy.ndimage import gaussian_filter

from lookalike import score_maps

# The package as a whole needs pkg_resources, which setuptools has dropped. Its metrics need only numpy.
NSS, CC = map(runpy.run_path(distribution("pysaliency").locate_file("pysaliency/metrics.py")).get, ("NSS", "CC"))


def scores(count):
    random = np.random.default_rng(0)
    maps = {str(i): random.random((600, 800)) for i in range(count)}
    rows = [
        (name, f"{o:02}", *random.integers((800, 600)).tolist()) for name in maps for o in range(22) for _ in range(8)
    ]
    fixations = pl.DataFrame(rows, ["image", "observer", "x", "y"], orient="row")

    def with_pysaliency():
        for (name,), trials in fixations.group_by("image", maintain_order=True):
            for trial in trials.partition_by("observer"):
                looked, x, y = np.zeros((600, 800)), trial["x"].to_numpy(), trial["y"].to_numpy()
                looked[y, x] = 1
                yield NSS(maps[name], x, y).mean(), CC(maps[name], gaussian_filter(looked, 24, mode="constant"))

    race(
        f"NSS and CC, 22 observers, {count} at 800 x 600",
        "scipy and pysaliency",
        lambda: np.transpose(list(with_pysaliency())),
        lambda: score_maps(maps, fixations, 24).select("nss", "cc").to_numpy().T,
        1e-3,  # scipy cuts its Gaussian at 4 sigma.
    )
