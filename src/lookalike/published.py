"""What the papers report, from data/published.toml."""

import tomllib
from functools import cache
from typing import Any

from lookalike import places


@cache
def published() -> dict[str, Any]:
    return tomllib.loads((places.CONTENT / "data" / "published.toml").read_text(encoding="utf-8"))
