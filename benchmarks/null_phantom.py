"""How often the verdicts find a difference between groups when the phantom has none.

    .venv/bin/python benchmarks/null_phantom.py SEEDS

Each seed draws new frames and observers, trains a small network, and goes through every verdict. A study counts as
false if any of its verdicts is a false finding. Holm's correction should keep that to 5% of studies.
"""

import sys

from lookalike import Edition
from lookalike.pipeline.verdicts import FALSE_FINDING
from lookalike.stats.intervals import wilson

SMALL = {"test_images": 40, "probed_images": 20, "masked_images": 2, "other_networks": "none", "permutations": 1000}

seeds, false = int(sys.argv[1]), 0
for seed in range(1, seeds + 1):
    table = Edition("phantom", "smoke", expertise_effect=0, phantom_seed=seed, **SMALL).verdicts.table
    found = table.filter(verdict=FALSE_FINDING)["claim"].to_list()
    false += bool(found)
    print(f"Seed {seed}: {', '.join(found) or 'no false finding'}", flush=True)
low, high = wilson(false, seeds)
print(f"{false} of {seeds} studies made a false finding: {false / seeds:.1%} (95% interval {low:.1%} to {high:.1%}).")
