"""Running one chapter with papermill."""

import logging
import sys
from pathlib import Path

import jupytext
import nbformat
import papermill
from nbclient.exceptions import DeadKernelError

from lookalike.book.kernel import Kernel
from lookalike.errors import LookalikeError
from lookalike.pipeline.edition import Edition
from lookalike.settings import differences


def execute_chapter(source: Path, target: Path, edition: Edition, results: Path, kernel: Kernel) -> None:
    """Execute a percent script for an edition, less the cells whose needs the study cannot meet."""
    notebook = jupytext.read(source)
    notebook.metadata.pop("jupytext", None)
    notebook.cells = [cell for cell in notebook.cells if all(map(edition.study.has, _needs(cell)))]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            tags = cell.metadata.setdefault("tags", [])
            tags.append("remove-cell" if "parameters" in tags else "hide-input")
    nbformat.write(notebook, target)

    changes = differences(edition.settings, edition.scale)
    changes = {name: "none" if value is None else value for name, value in changes.items()}
    declared = {name: changes.pop(name) for name in papermill.inspect_notebook(target) if name in changes}
    parameters = {
        "study": str(edition.path),
        "scale": edition.scale,
        "results": str(results),
        "settings": changes,
    }
    logging.getLogger("papermill.translators").setLevel(logging.ERROR)  # It asks for an optional formatter.
    try:
        executed = papermill.execute_notebook(
            target,
            target,
            parameters | declared,
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            stderr_file=sys.stderr,
            km=kernel.emptied(),
        )
    except papermill.PapermillExecutionError as error:
        cause = f"{error.ename}: {error.evalue}".removeprefix("LookalikeError: ")
        raise LookalikeError(f"The chapter {source.stem!r} failed. {cause}\nIts traceback is in {target}") from None
    except DeadKernelError:
        raise LookalikeError(f"The chapter {source.stem!r} failed: its kernel died, perhaps out of memory.") from None

    for cell in executed.cells:
        if "injected-parameters" in cell.metadata.get("tags", []):  # It holds local paths.
            cell.metadata["tags"].append("remove-cell")
    nbformat.write(executed, target)


def _needs(cell: nbformat.NotebookNode) -> list[str]:
    return [tag.removeprefix("needs-") for tag in cell.metadata.get("tags", []) if tag.startswith("needs-")]
