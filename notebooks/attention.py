# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#       jupytext_version: 1.19.8
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Attention
#
# A network has no eyes to track. Its "attention" is a map, computed afterwards, of which pixels mattered to its
# answer, and there is more than one way to compute it.

# %% tags=["parameters"]
study = "phantom"
scale = "laptop"
# None leaves a setting to the scale. docs/settings.md lists them all.
seed = None
network = None
masks = None
variant = None
settings = {}  # any others, by name
results = None  # a folder for the tables, as CSV

# %%
from lookalike import Edition
from lookalike.chapters import attention
from lookalike.chapters.common import outline_note
from lookalike.chapters.page import Page

edition = Edition(study, scale, seed=seed, network=network, masks=masks, variant=variant, **settings)
page = Page(edition, results, needs=["maps", "gaze"])

# %% [markdown] tags=["needs-network"]
# ## Six methods
#
# Let $y$ be the score of the class that the network predicts, $x$ the image, and $A_k$ channel $k$ of its last
# convolutional stage.
#
# - **Gradient.** Which pixels would change the score fastest? The largest $\lvert \partial y / \partial x \rvert$
#   over the three colours, blurred.
# - **Guided backprop.** The same, with only positive signals let back through each ReLU. Its maximum over colours
#   is clipped at 0, and blurred.
# - **Grad-CAM.** Where are the features that raise the score?
#   $\operatorname{ReLU}\big(\sum_k \overline{\partial y / \partial A_k}\, A_k\big)$.
# - **Guided Grad-CAM.** Which fine details lie in those places? Guided backprop times Grad-CAM, blurred.
# - **Score-CAM.** How well does the image score when seen through each channel? $\sum_k w_k A_k$, with $w_k$ made
#   from that score.
# - **RISE.** Which regions, left visible by random masks $m_q$, go with a high score $c_q$?
#   $\frac{1}{Q}\sum_q c_q\, m_q$.
#
# The attention paper does not say how wide its blur is. Unless `blur` is set, it is that of the gaze maps.

# %% [markdown] tags=["needs-maps"]
# ## Side by side

# %% tags=["needs-maps"]
page.show(
    attention.gallery(edition),
    "Images drawn by lot, not picked for their maps. Each map runs from its own lowest value (purple) to its "
    f"highest (yellow), so compare places, not brightness.{outline_note(edition)}",
    paper="fig2",
)

# %% [markdown] tags=["needs-maps"]
# ## Explore

# %% tags=["needs-maps"]
attention.explorer(edition)

# %% [markdown] tags=["needs-network"]
# ## Two formulas that need a choice
#
# As the attention paper prints it, Score-CAM subtracts the score of a black image, which with two classes can
# turn the map upside down. Its RISE hides half the image behind hard black squares, unlike anything the network
# was trained on. This book departs from a printed formula only where another finds simulated lesions better. That
# choice was made once, and never by likeness to gaze.

# %% tags=["needs-network"]
page.show(attention.choices(edition))
page.show(attention.variants(edition), "The same images under each formula.")

# %% [markdown] tags=["needs-network"]
# RISE is random. If two sets of masks give two different maps, one map says little.

# %% tags=["needs-network"]
repeats = edition.attention.repeat_agreement()
page.show(
    attention.repeats(repeats),
    f"Correlation between two RISE maps, from independent sets of {edition.settings.masks:,} masks. "
    "At 1 the map is settled; near 0 it is noise.",
)
page.keep("rise_repeats", repeats)
