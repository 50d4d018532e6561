"""Randomised layers, deletion and insertion, and localisation."""

import polars as pl
from markupsafe import Markup

from lookalike.attention.deletion import RANDOM
from lookalike.attention.similarity import of_images
from lookalike.attention.variants import METHODS
from lookalike.baselines import CENTRE
from lookalike.chapters.common import images, in_order, photos, standings, with_cell
from lookalike.chapters.page import Page
from lookalike.figures import curves, html, pictures
from lookalike.figures.encodings import Chart
from lookalike.figures.names import shown
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.faithfulness import OTHER_IMAGE, on_shared_images
from lookalike.pipeline.likeness import widest
from lookalike.randomising import DEPTHS
from lookalike.stats.intervals import image_means

NOTHING_POSITIVE = html.paragraph("The network calls none of the images that are examined here positive.")


def randomised_example(edition: Edition) -> Markup:
    image, attention = edition.faithfulness.examples[:1].drop("target", "positive"), edition.attention
    ((name, picture),) = photos(edition, image, outlined=False).items()
    depths = [edition.faithfulness.randomised_maps(depth) for depth in range(1, len(DEPTHS) + 1)]
    columns = [attention.as_rasters(of_images(maps, image), image) for maps in (attention.maps(1, image), *depths)]
    rows = {
        shown(method): [pictures.heat_tile(picture, shown(method), c.get(method, {}).get(name)) for c in columns]
        for method in METHODS
    }
    return pictures.grid(["trained", *DEPTHS], rows)


def randomisation_chart(edition: Edition) -> Chart:
    means = image_means(edition.faithfulness.randomisation, "cc", ["method", "depth"])
    return curves.randomisation(means, METHODS, DEPTHS, OTHER_IMAGE)


def randomisation(edition: Edition) -> Markup:
    """Whether each map outlives the loss of the head and of the last stage, which hold what was learnt."""
    found = edition.faithfulness.randomisation
    both = found.filter(depth=DEPTHS[1]).join(
        found.filter(depth=OTHER_IMAGE), on=["image", "method"], maintain_order="left"
    )
    means = image_means(both.with_columns(gain=pl.col("cc") - pl.col("cc_right")), "gain", ["method"])
    return html.paragraph(
        "With the head and the last stage random, is a map still more like the trained network's map of the same",
        "image than of another? By uncorrected 95% intervals over images:",
    ) + standings(
        means, "Yes, so part of it owes nothing to those layers", "No, it is less like it", "Too close to tell"
    )


def method_sets(edition: Edition, table: pl.DataFrame) -> dict[str, list[str]]:
    """The methods that have the most images and, if those are not all, all of them; each under a title."""
    every, sets = [method for method in edition.attention.methods if method in table["method"]], {}
    for methods in (widest(table, every), every):
        if methods and (count := on_shared_images(table, methods)["image"].n_unique()):
            sets[f"{len(methods)} of {len(edition.attention.methods)} methods, on {images(count)}"] = methods
    return sets


def deletion_chart(found: pl.DataFrame, methods: list[str]) -> Chart:
    return curves.deletion(on_shared_images(found, methods), [*methods, RANDOM])


def merits(edition: Edition, found: pl.DataFrame, values: dict[str, str]) -> Markup:
    """Each method's mean of each value, over all its own images."""
    table = in_order(found.group_by("method").len("images"), method=[*edition.attention.methods, RANDOM, CENTRE])
    for value in values:
        cells = with_cell(image_means(found, value, ["method"])).select("method", pl.col("cell").alias(value))
        table = table.join(cells, on="method", how="left", maintain_order="left")
    return html.table(table, {"method": "Map", "images": "Images", **values})


def deletion(areas: pl.DataFrame) -> Markup:
    gains = image_means(areas.filter(pl.col("method") != RANDOM), "gain", ["method"])
    return html.paragraph(
        "Set against a random map of the same image, by uncorrected 95% intervals over images:"
    ) + standings(gains, "More faithful", "Less faithful", "Not clearly different")


def against_likeness(page: Page, edition: Edition, table: pl.DataFrame | None, value: str, merit: str) -> None:
    """Show a merit of the maps against their likeness to gaze, if any map has both."""
    if table is None:
        return
    sets = method_sets(edition, table)
    panels = {title: edition.faithfulness.against_likeness(table, value, methods) for title, methods in sets.items()}
    drawn = [m for m in (*edition.attention.methods, CENTRE) if any(m in panel["method"] for panel in panels.values())]
    if not drawn:
        return
    first = next(iter(panels.values())).filter(pl.col("method") != CENTRE)
    if len(first) > 1:
        human, best = (shown(first.sort(column)["method"][-1]) for column in ("nss", "mean"))
        winner = "It also" if human == best else best
        page.show(
            html.paragraph(
                f"Of the methods that share {images(max(first['images']))}, {human} is on average the most like gaze.",
                f"{winner} scores best for {merit}.",
            )
        )
    title = merit[0].upper() + merit[1:]
    caption = f"{title} against likeness to gaze, on the same images, with 95% intervals."
    page.show(curves.against_likeness(panels, drawn, title), caption)


def no_masks(edition: Edition) -> Markup:
    if edition.materials.masks:
        return NOTHING_POSITIVE
    body = Markup(
        '<p>To score the maps against known regions, add <code>masks = "masks"</code> under <code>[images]</code> in '
        "the study's file: a folder of pictures, named as the images are, and black outside the region.</p>"
    )
    return html.notice("This study has no masks.", body)
