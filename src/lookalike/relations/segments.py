"""Cutting an image into superpixels."""

import math
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage import segmentation
from skimage.color import rgb2gray
from skimage.filters import sobel
from torch import Tensor

from lookalike.errors import LookalikeError, require_known
from lookalike.pixels import resize
from lookalike.relations.choices import MAX_SEGMENTS, Segmenter

Labels = NDArray[np.int64]

SEGMENTS = 50
_MOST_PIXELS = 1_000_000  # A larger image is cut at this size.


def segment(image: Tensor, segments: Any = None, segmenter: Any = "slic") -> Labels:
    """(H, W), numbered from 0 in order. `segments` is such labels, with any numbers, or the count to aim for.

    `segmenter` is one of scikit-image's by name, or a function from an (H, W, 3) array to labels.
    """
    if np.ndim(segments) == 0:
        count = SEGMENTS if segments is None else segments
        if not isinstance(count, int | float | np.number) or not 2 <= count <= MAX_SEGMENTS:
            raise LookalikeError(f"Ask for 2 to {MAX_SEGMENTS} segments, not {count!r}.")
        segments = segmenter(_array(image)) if callable(segmenter) else _cut(image, int(count), segmenter)
    if np.shape(segments) != image.shape[1:]:
        raise LookalikeError(f"The segments are {np.shape(segments)}, but the image is {tuple(image.shape[1:])}.")
    names, labels = np.unique(np.asarray(segments), return_inverse=True)
    if len(names) > MAX_SEGMENTS:
        raise LookalikeError(f"There are {len(names):,} segments. At most {MAX_SEGMENTS} can be explained.")
    return labels.astype(np.int64)


def exactly(image: Tensor, count: int, segmenter: Segmenter) -> Labels:
    """A finer cut, whose smallest segments join their most alike neighbours until no more than `count` are left."""
    labels, pixels = segment(image, 2 * count, segmenter), _array(image)
    while len(names := np.unique(labels)) > count:
        smallest = labels == names[np.bincount(labels.ravel())[names].argmin()]
        around = np.unique(labels[segmentation.find_boundaries(smallest) & ~smallest])
        colours = np.array([pixels[labels == name].mean(axis=0) for name in around])
        labels[smallest] = around[np.linalg.norm(colours - pixels[smallest].mean(axis=0), axis=1).argmin()]
    return segment(image, labels)


def _array(image: Tensor) -> NDArray[np.floating]:
    return image.permute(1, 2, 0).numpy()


def _cut(image: Tensor, count: int, segmenter: str) -> NDArray[np.integer]:
    require_known("segmenter", segmenter, get_args(Segmenter))
    _, height, width = image.shape
    shrink = min(1, math.sqrt(_MOST_PIXELS / (height * width)))
    pixels = _array(resize(image[None], (math.ceil(height * shrink), math.ceil(width * shrink)))[0])
    area = pixels[..., 0].size / count
    if segmenter == "slic":
        labels = segmentation.slic(pixels, n_segments=count, compactness=20, sigma=1)
    elif segmenter == "watershed":
        labels = segmentation.watershed(sobel(rgb2gray(pixels)), markers=count, compactness=0.001)
    elif segmenter == "felzenszwalb":
        labels = segmentation.felzenszwalb(pixels, scale=100, min_size=math.ceil(area / 3))
    else:  # With lime's own settings, which take no count.
        labels = segmentation.quickshift(pixels, kernel_size=4, max_dist=200, ratio=0.2, rng=0)
    return np.asarray(Image.fromarray(labels.astype(np.int32)).resize((width, height), Image.Resampling.NEAREST))
