"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from lookalike.errors import LookalikeError
from lookalike.process import tune_process

app = typer.Typer(
    help="Does a neural network look where an expert looks?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def book(
    study: Annotated[str, typer.Argument(help="phantom, osie, crohnipi, or the path of a study file.")] = "phantom",
    scale: Annotated[str, typer.Option(help="smoke, laptop or paper.")] = "laptop",
    chapter: Annotated[str | None, typer.Option(help="Build a book of this chapter alone.")] = None,
    changes: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")] = None,
    out: Annotated[Path | None, typer.Option(help="The edition's folder; by default under _build.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to share the work.")
    ] = None,
) -> None:
    """Build a study's edition, from its raw data to HTML."""
    from lookalike.book.build import build
    from lookalike.pipeline.edition import Edition
    from lookalike.settings import parse_changes, settings_for

    if scheduler:
        os.environ["LOOKALIKE_SCHEDULER"] = scheduler  # The chapters' kernel reads it too.
    settings = parse_changes(changes or [])
    settings_for(scale, settings)  # Refuses `study` and `scale` too, which Edition would take for its own arguments.
    typer.echo(build(Edition(study, scale, **settings), chapter, out))


@app.command()
def relations(
    image: Annotated[Path, typer.Argument(help="The image to explain.")],
    network: Annotated[str | None, typer.Option(help="resnet18, 34 or 50 (default), vgg16, 19, inception_v3.")] = None,
    weights: Annotated[Path | None, typer.Option(help="A lookalike checkpoint; or a state dict of --network.")] = None,
    size: Annotated[int | None, typer.Option(min=32, max=2048, help="The network's input; by default its own.")] = None,
    target: Annotated[str | None, typer.Option(help="A class's name or number; by default the predicted one.")] = None,
    segments: Annotated[int, typer.Option(help="Superpixels to aim for.")] = 50,
    segmenter: Annotated[str, typer.Option(help="slic, watershed, felzenszwalb or quickshift.")] = "slic",
    labels: Annotated[Path | None, typer.Option(help="Your own segments: .npy, or a PNG with a colour each.")] = None,
    fill: Annotated[str, typer.Option(help="What hides a segment: black, grey or its mean.")] = "black",
    samples: Annotated[int, typer.Option(help="Masks behind LIME's weights.")] = 1000,
    sampling: Annotated[str | None, typer.Option(help="steady (default), or lime for lime's own masks.")] = None,
    variant: Annotated[str, typer.Option(help="default, or printed for the paper's method as printed.")] = "default",
    pairs: Annotated[bool, typer.Option(help="Whether to score every pair of segments.")] = True,
    top: Annotated[int, typer.Option(min=1, max=20, help="Segments in the explanation.")] = 3,
    settle: Annotated[float | None, typer.Option(help="Sample until a rerun gives that top with this chance.")] = None,
    budget: Annotated[int, typer.Option(help="The most forward passes that --settle may take.")] = 20_000,
    seed: int = 0,
    out: Annotated[Path | None, typer.Option(help="The folder to write; by default under _build.")] = None,
) -> None:
    """Explain one image with LIME and the relationships between its superpixels."""
    from lookalike import report

    net = report.open_network(network, weights, size)
    what = {
        "target": None if target is None else report.class_number(net, target),
        "segments": report.read_labels(labels) if labels else segments,
        "segmenter": segmenter,
        "fill": fill,
    }
    how = {"samples": samples, "sampling": sampling, "variant": variant, "pairs": pairs, "seed": seed}
    typer.echo(report.report(net, image, out, top, settle=settle, budget=budget, **what, **how))


@app.command()
def site(
    editions: Annotated[list[Path], typer.Argument(help="Built editions. The site opens on the first.")],
    out: Annotated[Path, typer.Option(help="The site's folder.")] = Path("_build/site"),
) -> None:
    """Gather built editions into one site. A private edition is refused."""
    from lookalike.book.site import gather

    typer.echo(gather(editions, out))


def main() -> None:
    tune_process()
    try:
        app()
    except LookalikeError as error:
        sys.exit(f"Error: {error}")
