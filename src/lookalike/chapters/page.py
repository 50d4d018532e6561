"""A chapter's page: its opening lines, its figures, and the tables that it leaves as CSV."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from IPython.core.getipython import get_ipython
from IPython.display import display
from markupsafe import Markup

from lookalike.errors import LookalikeError, unknown
from lookalike.figures import html
from lookalike.figures.charts import specification
from lookalike.figures.encodings import Chart
from lookalike.figures.html import fill
from lookalike.pipeline.edition import NEEDS, Edition
from lookalike.published import published
from lookalike.settings import Settings, differences
from lookalike.tables import write_csv


class Page:
    """Opens a chapter: its scale, and what the study lacks of `needs`. Tables go to `results`, if given.

    The book leaves out each cell tagged `needs-<need>` whose need the study cannot meet.
    """

    def __init__(self, edition: Edition, results: str | None = None, needs: Sequence[str] = ()) -> None:
        _refuse_unknown_parameters()
        self._results = Path(results) if results else None
        lacking = [_lacks(need) for need in needs if not edition.study.has(need)]
        self.show(Markup().join([html.STYLE, scale_note(edition), *lacking]))

    def show(self, content: Markup | Chart, caption: Markup | str = "", paper: str | None = None) -> None:
        """`paper` names the figure or table of either paper that this one regenerates, in published.toml."""
        under = fill('<p class="lk-caption">{}</p>', caption) if caption else Markup()
        if paper:
            of_relations = paper in published()["relations"]["items"]
            name, items = ("Relations", published()["relations"]) if of_relations else ("Attention", published())
            source = '<p class="lk-paper" data-item="{}"><b>{} paper, {}.</b> Published: {}</p>'
            under += fill(source, paper, name, *items["items"][paper])
        if isinstance(content, Markup):
            display({"text/html": str(content + under)}, raw=True)
            return
        # The book draws the HTML with its own copy of Vega. JupyterLab prefers the specification.
        spec = specification(content)
        holder = fill(
            '<div class="lk-chart" role="img" aria-label="{}" data-chart="{}"></div>', caption, json.dumps(spec)
        )
        display({"text/html": str(holder), "application/vnd.vegalite.v5+json": spec}, raw=True)
        display({"text/html": str(under)}, raw=True)

    def keep(self, name: str, table: pl.DataFrame | None) -> None:
        if self._results and table is not None:
            self._results.mkdir(parents=True, exist_ok=True)
            write_csv(table, self._results / f"{name}.csv")


def _refuse_unknown_parameters() -> None:
    """papermill only warns of a name that the parameters cell lacks, and the chapter would then ignore its value."""
    shell = get_ipython()
    declared: list[str] = []
    for cell in shell.user_ns["In"] if shell else ():
        names = re.findall(r"^(\w+) = ", cell, re.MULTILINE)
        if not cell.startswith("# Parameters\n"):
            declared = declared or names
        elif declared and (strange := [name for name in names if name not in declared]):
            advice = 'Pass any other setting as -y "settings: {blur: 10}".'
            raise LookalikeError(f"{unknown('parameter', strange[0], declared)} {advice}")


def command(edition: Edition, scale: str | None = None, **more: object) -> str:
    """How to build this edition, or one with another scale or `more` settings. It names a study's file, but not the
    folder that holds it."""
    study = edition.path.stem if edition.built_in else shlex.quote(edition.path.name)
    changed = differences(edition.settings, edition.scale) | more
    changes = " ".join(f"{name}={_spelt(name, value)}" for name, value in changed.items())
    return f"make book STUDY={study} SCALE={scale or edition.scale}" + (f' SET="{changes}"' if changes else "")


def _spelt(name: str, value: object) -> str:
    """A setting's value as one would type it. A page never holds a local path."""
    return "FOLDER" if name == "imagenet" and value is not None else str(value).lower().replace(" ", "")


def scale_note(edition: Edition) -> Markup:
    changed = differences(edition.settings, "paper")
    if not changed:
        return html.paragraph("Built at paper scale: with the papers' settings wherever they give them.")
    rows = [
        (name, field.description, _spelt(name, changed[name]), _spelt(name, field.default))
        for name, field in Settings.model_fields.items()
        if name in changed
    ]
    table = pl.DataFrame(rows, ["Setting", "Meaning", "Here", "At paper scale"], orient="row")
    warning = ", which only tests the code: read nothing into its numbers" if edition.scale == "smoke" else ""
    summary = f"Built at {edition.scale} scale{warning}. Settings that differ from the papers' scale: {len(rows)}."
    rebuild = html.paragraph(fill("For the papers' scale: <code>{}</code>", command(edition, "paper")))
    return html.folded(summary, html.table(table) + rebuild)


def _lacks(need: str) -> Markup:
    what, lines = NEEDS[need]
    body = fill(
        "<p>What rests on that is left out of this page, and nothing is simulated in its place. To supply it, copy "
        "the study's file, add these keys, and run <code>make book STUDY=your-copy.toml</code>.</p><pre>{}</pre>",
        lines,
    )
    return html.notice(f"This study has no {what}.", body)
