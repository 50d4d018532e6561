"""Does a neural network look where an expert looks?

The public names load on first use, so that the command line starts without torch.
"""

import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lookalike.attention.explain import explain as explain
    from lookalike.attention.variants import Variant as Variant
    from lookalike.classifier import Classifier as Classifier
    from lookalike.comparison import score_maps as score_maps
    from lookalike.errors import LookalikeError as LookalikeError
    from lookalike.figures.superpixels import draw_graph as draw_graph
    from lookalike.figures.superpixels import draw_relations as draw_relations
    from lookalike.gaze.geometry import Display as Display
    from lookalike.gaze.reading import read_gaze as read_gaze
    from lookalike.pipeline.edition import Edition as Edition
    from lookalike.pixels import read_image as read_image
    from lookalike.relations.explain import explain_relations as explain_relations
    from lookalike.stats.mixed import fit_mixed as fit_mixed

_HOMES = {
    "Classifier": "classifier",
    "Display": "gaze.geometry",
    "Edition": "pipeline.edition",
    "LookalikeError": "errors",
    "Variant": "attention.variants",
    "draw_graph": "figures.superpixels",
    "draw_relations": "figures.superpixels",
    "explain": "attention.explain",
    "explain_relations": "relations.explain",
    "fit_mixed": "stats.mixed",
    "read_gaze": "gaze.reading",
    "read_image": "pixels",
    "score_maps": "comparison",
}
__all__ = list(_HOMES)

#: The store refuses source files that were edited after this moment: they may not be the code that is running.
LOADED_AT = time.time()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lookalike' has no attribute {name!r}")
    return getattr(import_module(f"lookalike.{_HOMES[name]}"), name)
