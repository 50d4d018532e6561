"""One explanation with relationships, told in tables, pictures and words."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from markupsafe import Markup
from PIL import Image

from lookalike.chapters.common import with_cell
from lookalike.figures import html, pictures
from lookalike.figures.html import fill, number
from lookalike.figures.names import shown
from lookalike.figures.superpixels import SIDE, draw_graph, draw_relations
from lookalike.images import image_size
from lookalike.pipeline.edition import Edition
from lookalike.pipeline.relations import Explanation
from lookalike.pixels import read_image
from lookalike.relations.choices import pair_passes
from lookalike.relations.surrogate import Masks


def _tile(picture: Image.Image, alt: str) -> Markup:
    return pictures.tile(pictures.address(picture, SIDE), alt)


def _drawn(explanation: Explanation, k: int | None, with_pairs: bool = True) -> Markup:
    found = explanation.found
    alt = f"The image with superpixels {found.top(k, with_pairs)} lit" if k else "The image's numbered superpixels"
    return _tile(draw_relations(read_image(explanation.scene.file), found, k, with_pairs), alt)


def _under_masks(
    edition: Edition, explanation: Explanation, masks: Masks, names: Sequence[str]
) -> list[tuple[Markup, str]]:
    seen, (width, height), tiles = edition.relations.shown(explanation, masks), image_size(explanation.scene.file), []
    for name, image, score in zip(names, seen["images"], seen["scores"], strict=True):
        picture = Image.fromarray((255 * image.transpose(1, 2, 0)).round().astype(np.uint8))
        tile = _tile(picture.resize((300, max(300 * height // width, 1))), "The image with superpixels hidden")
        tiles.append((tile, f"{name} = {score:.2g}"))
    return tiles


def _strongest(explanation: Explanation) -> tuple[int, int]:
    sizes = explanation.found.pair_table()
    return sizes.row(sizes["effect"].abs().arg_max() or 0)[:2]


def steps(explanation: Explanation, k: int) -> Markup:
    found, n = explanation.found, len(explanation.found.weights)
    return html.flow(
        {
            "Cut": f"the image into {n} superpixels",
            "Weigh": f"each one by LIME, from {found.samples:,} masked images",
            "Relate": f"every pair, from {pair_passes(n):,} more",
            "Rank": "by the weight and half of each pair term",
            "Draw": f"the top {k}, and the edges between them",
        }
    )


def setting(explanation: Explanation) -> Markup:
    found, network = explanation.found, explanation.scene.network
    return html.paragraph(
        f"The image is {explanation.chosen}. At {network.size} pixels a side, {shown(network.architecture)} calls it",
        f"“{explanation.predicted}”, with a probability of {found.probability:.2f}. It has {len(found.weights)}",
        f"superpixels, and the explanation takes {found.passes:,} forward passes. With about half of them hidden the",
        f"probability averages {found.masked_mean:.3f}, and with all hidden it is {found.empty:.3f}.",
        f"LIME's linear fit explains {found.fit:.0%} of the variation between its samples.",
        "That is a poor fit, so its weights tell only a small part of the story." if found.fit < 0.5 else "",
    )


def lime_steps(edition: Edition, explanation: Explanation) -> Markup:
    found, picture = explanation.found, pictures.photo(explanation.scene.file)
    masks = np.random.default_rng(edition.settings.seed).random((4, len(found.weights))) < 0.5
    ends = [
        (_drawn(explanation, None), "The superpixels"),
        (
            pictures.heat_tile(picture, "LIME's weights", found.weights[found.segments]),
            "Their weights: yellow is highest",
        ),
    ]
    return pictures.strip(ends) + pictures.strip(_under_masks(edition, explanation, masks, ["f"] * 4), small=True)


def pair_masks(edition: Edition, explanation: Explanation) -> Markup:
    (i, j), masks = _strongest(explanation), np.zeros((4, len(explanation.found.weights)), bool)
    masks[:, i], masks[:, j] = [1, 1, 0, 0], [1, 0, 1, 0]
    names = [f"f({i}, {j})", f"f({i})", f"f({j})", "f(nothing)"]
    return pictures.strip(_under_masks(edition, explanation, masks, names), small=True)


def matrix(explanation: Explanation, k: int) -> Markup:
    found, chosen = explanation.found, explanation.found.top(max(k, 5))
    columns = {str(j): [None if i == j else float(found.pairs[i, j]) for i in chosen] for j in chosen}
    table = pl.DataFrame({"row": chosen} | columns)
    return html.table(table, {"row": "Superpixel"} | {name: f"{name}|.5f" for name in columns})


def before_and_after(explanation: Explanation, k: int) -> Markup:
    lime, ours = _drawn(explanation, k, with_pairs=False), _drawn(explanation, k)
    return pictures.strip([(lime, f"LIME's top {k}"), (ours, f"The top {k} with pairs, and their edges")])


def graph(explanation: Explanation, k: int) -> Markup:
    chosen = explanation.found.top(max(k, 5))
    return pictures.strip([(_tile(draw_graph(explanation.found, len(chosen)), f"A graph of superpixels {chosen}"), "")])


def top_table(explanation: Explanation, k: int) -> Markup:
    rows = explanation.found.table().filter((pl.col("rank") <= k + 2) | (pl.col("lime_rank") <= k))
    columns = {"rank": "Rank", "segment": "Superpixel", "lime_rank": "LIME's rank", "cell": "LIME's weight"}
    columns |= {"pair_share": "Half its pair terms|.3f", "importance": "Importance|.3f"}
    return html.table(with_cell(rows, ".3f", ["weight", "low", "high"]), columns)


def verdict(explanation: Explanation, k: int) -> Markup:
    found = explanation.found
    new, old = found.top(k), found.top(k, with_pairs=False)
    joined, left = [n for n in new if n not in old], [n for n in old if n not in new]
    change = f"Adding the pairs leaves the top {k} as LIME had it, as a set."
    if joined:
        words = "Adding the pairs brings {} into the top {}, in place of {}."
        change = fill(words, html.listing(joined), k, html.listing(left))
    chances = (
        f"A rerun with another seed would give the same top {k} with a chance of {found.chance(k):.0%}, and the same",
        f"top {k} by weight with a chance of {found.chance(k, with_pairs=False):.0%}.",
    )
    if not found.pairs.any():
        return html.paragraph("Every pair term is 0.", *chances, found.warning)
    i, j = _strongest(explanation)
    strongest = f"The strongest pair is {i} with {j}, at {number(found.pairs[i, j], '+.2g')}."
    return html.paragraph(change, strongest, *chances, found.warning)


def printed_shift(explanation: Explanation, variant: str) -> Markup:
    found = explanation.found
    upper = found.pairs[np.triu_indices(len(found.pairs), k=1)]
    other = upper + found.empty if variant == "printed" else upper - found.empty
    return html.paragraph(
        f"This edition {'leaves that term out, as printed' if variant == 'printed' else 'includes that term'}.",
        f"Here it is {found.empty:.2g}, and it decides the sign of {(np.sign(upper) != np.sign(other)).sum()}",
        f"of the {len(upper)} pairs. It moves every importance alike, so it never changes the ranking.",
    )


def other_networks(edition: Edition, k: int) -> Markup:
    """The figures of the photograph again, folded, for each further network."""
    parts = []
    for one in edition.relations.by_other_networks():
        body = setting(one) + verdict(one, k) + before_and_after(one, k) + graph(one, k) + matrix(one, k)
        parts.append(html.folded(f"The same for {shown(one.scene.network.architecture)}", body))
    return Markup().join(parts)
