"""Fits one model for each line of JSON on stdin. A script for the R environment's Python: it is never imported."""

import json
import os
import sys
from importlib.util import find_spec, module_from_spec
from typing import Any


def serve(helpers: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever R prints must not land among the replies.
    for package in ("pymer4", "pymer4.tidystats"):  # Left unrun: they load a dozen R packages that no fit needs.
        sys.modules[package] = module_from_spec(find_spec(package))  # type: ignore[arg-type]
    from pymer4.tidystats.lmerTest import lmer
    from rpy2 import robjects as ro
    from rpy2.rinterface_lib.embedded import RRuntimeError

    r = ro.r
    r["source"](helpers)

    def table(frame: Any) -> dict[str, list[Any]]:
        return {name: list(column) for name, column in frame.items()}

    def fit(formula: str, data: Any) -> tuple[Any, list[str]]:
        # The arguments are R's already, and the wrapper that converts them would load all of pymer4.
        model = lmer.__wrapped__(ro.Formula(formula), data=data, control=r["control"])
        return model, list(r["troubles"](model))

    def answer(request: dict[str, Any]) -> dict[str, Any]:
        columns = {
            name: r["as_factor"](ro.IntVector(values), request["contrasts"])
            if name in request["factors"]
            else ro.FloatVector(values)
            for name, values in request["columns"].items()
        }
        data, formula = r["list2DF"](ro.ListVector(columns)), request["formula"]
        model, troubles = fit(formula, data)
        notes = []
        if troubles and request["simplify"] and r["has_correlations"](model)[0]:
            notes.append(f"{' and '.join(troubles)}: correlations between random effects were removed")
            (formula,), data = r["uncorrelated"](formula, data)
            model, troubles = fit(formula, data)
        while troubles and request["simplify"] and (simpler := r["without_weakest_slope"](model)):
            notes.append(f"{' and '.join(troubles)}: the random slope of {simpler[1]} was dropped")
            formula = simpler[0]
            model, troubles = fit(formula, data)
        tables = {name: table(frame) for name, frame in r["describe"](model).items()}
        if request["compare"]:
            tables["comparisons"] = table(r["compare"](model, data, *request["compare"]))
        return {"formula": formula, "notes": notes, "troubles": troubles, "tables": tables}

    for line in sys.stdin:
        try:
            reply = answer(json.loads(line))
        except RRuntimeError as error:
            reply = {"error": str(error).strip()[-500:]}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
