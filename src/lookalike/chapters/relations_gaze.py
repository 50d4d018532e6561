"""LIME, with and without pairs, against gaze."""

import polars as pl
from markupsafe import Markup

from lookalike.attention.variants import METHODS
from lookalike.baselines import CENTRE, PEERS
from lookalike.chapters.common import estimate, images, photos
from lookalike.figures import charts, html, pictures
from lookalike.figures.encodings import Chart
from lookalike.figures.names import shown
from lookalike.gaze.scorer import METRICS
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.relations import IMPORTANCE, WEIGHTS


def gallery(edition: Edition) -> Markup:
    chosen, group = edition.attention.gallery, edition.study.observers.reference
    rows = {shown(method): maps for method, maps in edition.relations.maps.items()}
    rows[f"Gaze: {group}"] = edition.gaze.rasters(chosen)[group]
    under = photos(edition, chosen)
    tiles = {
        row: [pictures.heat_tile(p, row, maps.get(name)) for name, p in under.items()] for row, maps in rows.items()
    }
    return pictures.grid(chosen["label"].to_list(), tiles)


def _means(edition: Edition) -> pl.DataFrame:
    return edition.gaze.means(edition.relations.scores, METRICS, ["method", "group"])


def chart(edition: Edition) -> Chart:
    table, order = _means(edition), [PEERS, IMPORTANCE, WEIGHTS, *METHODS, CENTRE]
    table, titles = table.with_columns(label=pl.col("measure").str.to_uppercase()), list(map(shown, METRICS))
    return charts.intervals(table, "method", order, edition.panel.groups, titles, "Mean", [0], own_scales=True)


def verdict(edition: Edition) -> Markup:
    group = edition.study.observers.reference
    gains = edition.relations.pair_gains().filter(group=group, measure="nss")
    if gains.is_empty():
        return html.paragraph(f"No image has gaze from “{group}” and a map from every method that is not constant.")
    mean, low, high, count = gains["mean", "low", "high", "images"].row(0)
    answer = "That shows no clear difference."
    if low is not None and low * high > 0:
        answer = f"So here the relationships make the map {'more' if low > 0 else 'less'} like gaze."
    means = _means(edition).filter(~pl.col("method").is_in([PEERS, CENTRE]), group=group, measure="nss")
    order = means.sort("mean", descending=True)["method"].to_list()
    return html.paragraph(
        f"Against “{group}”, on {images(count)}, adding the pairs changes LIME's NSS by {estimate(mean, low, high)}.",
        answer,
        f"By mean NSS, among the {len(order)} methods LIME takes place {order.index(WEIGHTS) + 1}, and LIME with pairs",
        f"place {order.index(IMPORTANCE) + 1}.",
        "Intervals from so few images are rough." if count < 20 else "",
        "The gaze is simulated, so this says nothing of people." if edition.study.simulated else "",
    )
