"""The transforms of Winograd's F(4 x 4, 3 x 3) (Lavin and Gray 2016), at the points 0, 1, -1, 2, -2 and infinity.

Images are (N, H, W, channels) and tiles (count, 36, channels), numbered row by row through all the images. As torch
operations the transforms take six passes over memory, which eat most of the gain. Compiled, they take two.
"""

import numpy as np
from numba import njit, prange, uint64
from numpy.typing import NDArray

Singles = NDArray[np.float32]

#: Channels at a time. Every offset in a tile is then a constant, which lets the compiler use vector instructions.
LANES = 32
_TWO, _FOUR, _FIVE, _EIGHT = np.float32(2), np.float32(4), np.float32(5), np.float32(8)

_inline = njit(inline="always")
_parallel = njit(parallel=True, nogil=True, cache=True, fastmath={"contract"})


@_inline
def _line(tile: Singles, at: int, step: int) -> tuple[float, ...]:
    return tile[at], tile[at + step], tile[at + 2 * step], tile[at + 3 * step], tile[at + 4 * step], tile[at + 5 * step]


@_inline
def _spread_input(tile: Singles, start: int, step: int) -> None:
    """B^T, in place, on a row or a column of a tile."""
    for lane in range(LANES):
        at = start + lane
        a, b, c, d, e, f = _line(tile, at, step)
        even, odd, far_even, far_odd = e - _FOUR * c, d - _FOUR * b, e - c, _TWO * (d - b)
        tile[at], tile[at + 5 * step] = _FOUR * a - _FIVE * c + e, _FOUR * b - _FIVE * d + f
        tile[at + step], tile[at + 2 * step] = even + odd, even - odd
        tile[at + 3 * step], tile[at + 4 * step] = far_even + far_odd, far_even - far_odd


@_inline
def _spread_output(tile: Singles, start: int, step: int) -> None:
    """A: from four outputs to six points."""
    for lane in range(LANES):
        at = start + lane
        a, b, c, d, _, _ = _line(tile, at, step)
        even, odd, far_even, far_odd = a + c, b + d, a + _FOUR * c, _TWO * b + _EIGHT * d
        tile[at + step], tile[at + 2 * step] = even + odd, even - odd
        tile[at + 3 * step], tile[at + 4 * step], tile[at + 5 * step] = far_even + far_odd, far_even - far_odd, d


@_inline
def _collect(tile: Singles, start: int, step: int) -> None:
    """A^T: from six points to four outputs."""
    for lane in range(LANES):
        at = start + lane
        a, b, c, d, e, f = _line(tile, at, step)
        even, odd, far_even, far_odd = b + c, b - c, d + e, d - e
        tile[at], tile[at + step] = a + even + far_even, odd + _TWO * far_odd
        tile[at + 2 * step], tile[at + 3 * step] = even + _FOUR * far_even, odd + _EIGHT * far_odd + f


@_inline
def _corner(number: np.int64, height: int, width: int) -> tuple[np.int64, ...]:
    """A tile's image, top row and left column, in outputs of this size."""
    down, across = (height + 3) // 4, (width + 3) // 4
    return number // (down * across), number // across % down * 4, number % across * 4


@_parallel
def cut(images: Singles, tiles: Singles, first: int, padding: int, are_outputs: bool) -> None:
    """Fill `tiles`, from number `first` on, with a convolution's inputs, or with the gradients of its outputs."""
    _, height, width, channels = images.shape
    side, margin = (4, 0) if are_outputs else (6, 2 * padding - 2)
    for t in prange(len(tiles)):
        tile = np.empty(36 * LANES, np.float32)
        n, top, left = _corner(first + np.int64(t), height + margin, width + margin)
        for channel in range(0, channels, LANES):
            for i in range(side):
                for j in range(side):
                    y, x, at = top + i - padding, left + j - padding, (6 * i + j) * LANES
                    if 0 <= y < height and 0 <= x < width:
                        for lane in range(LANES):  # An unsigned index needs no test for counting from the end.
                            tile[uint64(at + lane)] = images[n, y, x, uint64(channel + lane)]
                    else:
                        for lane in range(LANES):
                            tile[uint64(at + lane)] = 0
            if are_outputs:
                for j in range(4):
                    _spread_output(tile, j * LANES, 6 * LANES)
                for i in range(6):
                    _spread_output(tile, 6 * i * LANES, LANES)
            else:
                for j in range(6):
                    _spread_input(tile, j * LANES, 6 * LANES)
                for i in range(6):
                    _spread_input(tile, 6 * i * LANES, LANES)
            for point in range(36):
                for lane in range(LANES):
                    tiles[t, point, uint64(channel + lane)] = tile[point * LANES + lane]


@_parallel
def paste(tiles: Singles, images: Singles, first: int, bias: Singles) -> None:
    """Write the outputs that `tiles` stand for."""
    _, height, width, channels = images.shape
    for t in prange(len(tiles)):
        tile = np.empty(36 * LANES, np.float32)
        n, top, left = _corner(first + np.int64(t), height, width)
        for channel in range(0, channels, LANES):
            for point in range(36):
                for lane in range(LANES):
                    tile[point * LANES + lane] = tiles[t, point, uint64(channel + lane)]
            for j in range(6):
                _collect(tile, j * LANES, 6 * LANES)
            for i in range(4):
                _collect(tile, 6 * i * LANES, LANES)
            for i in range(min(4, height - top)):
                for j in range(min(4, width - left)):
                    for lane in range(LANES):
                        at = uint64(channel + lane)
                        images[n, top + i, left + j, at] = tile[(6 * i + j) * LANES + lane] + bias[at]
