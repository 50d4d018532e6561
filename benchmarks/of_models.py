"""The book's two models, beside a pymer4 `fit()` for each. Both clocks include the start of R."""

import json
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from racing import report, require_same, timed

from lookalike.stats import session
from lookalike.stats.design import fit_design
from lookalike.toolbox import run_in

PEER = """
import json, pathlib, sys
sys.path.append("more")
import polars as pl
from pymer4.models import lmer
found = []
for path in sorted(pathlib.Path().glob("*.parquet")):
    ours = path.stem.endswith("False")
    random = "(1 + label|observer) + (1 + group|image)" if ours else "(1|observer) + (1|image)"
    model = lmer("score ~ group * label + " + random, data=pl.read_parquet(path))
    model.set_factors({"group": ["a", "b"], "label": ["no", "yes"]})
    if ours:
        model.set_contrasts({"group": "contr.sum", "label": "contr.sum"})
    model.fit()
    found.append(model.result_fit["t_stat"].to_list())
print(json.dumps(found))
"""


def trials(images, copies, seed):
    """22 observers, with every random effect of our model."""
    random = np.random.default_rng(seed)
    observer, image = np.indices((copies, 22, images))[1:].reshape(2, -1)
    group, label = observer % 2, image % 2
    by_observer, by_image = random.normal(0, 0.4, (2, 22)), random.normal(0, 0.4, (2, images))
    score = 0.3 * group * label + random.normal(size=len(image))
    score += (
        by_observer[0, observer] + label * by_observer[1, observer] + by_image[0, image] + group * by_image[1, image]
    )
    names = {"observer": observer.astype(str), "image": image.astype(str)}
    levels = {"group": np.array(["a", "b"])[group], "label": np.array(["no", "yes"])[label]}
    return pl.DataFrame(names | levels | {"score": score})


def models(outcomes, images, runs):
    """For each outcome, our model of the trials, and the paper's of those of all runs stacked."""
    jobs = [(trials(images, runs if paper else 1, seed), paper) for seed in range(outcomes) for paper in (False, True)]
    prefix = session.r_prefix()

    def ours():
        while session._idle:
            session._idle.pop().close()
        return session.fit_each(lambda job: fit_design(job[0], {"group": "a", "label": "no"}, job[1]), jobs, "Fitting")

    with tempfile.TemporaryDirectory() as folder:
        run_in(prefix, ["python", "-I", "-m", "pip", "install", "--target=more", "pyarrow"], Path(folder))  # for fit()
        for number, (table, paper) in enumerate(jobs):
            table.write_parquet(Path(folder, f"{number:03}-{paper}.parquet"))
        printed, theirs = timed(lambda: run_in(prefix, ["python", "-I", "-c", PEER], Path(folder)))
    (fits, own), work = timed(ours), f"{len(jobs)} mixed models of {22 * images:,} and {22 * images * runs:,} rows"
    pairs = zip(json.loads(printed.splitlines()[-1]), fits, strict=True)
    whole = [(t, fit["coefficients"]["t"]) for t, fit in pairs if not fit["notes"]]  # pymer4 simplifies nothing.
    require_same(work, *zip(*whole, strict=True), 1e-2)
    report(work, "pymer4's `fit()`", theirs, own)
