"""The names and limits of LIME's settings and rankings."""

from typing import Literal

Segmenter = Literal["slic", "quickshift", "felzenszwalb", "watershed"]
Fill = Literal["black", "mean", "grey"]
Sampling = Literal["steady", "lime"]

MAX_SEGMENTS = 500
MAX_SAMPLES = 200_000

#: The rankings that the evaluation compares: each one's sampling, and the variant of its pair terms if it has any.
RANKINGS = {
    "lime": ("lime", None),
    "printed_pairs": ("lime", "printed"),
    "steady_pairs": ("steady", "default"),
    "steady": ("steady", None),
}
RANDOM_ORDER = "random_order"


def pair_passes(n: int) -> int:
    return 1 + n + n * (n - 1) // 2
