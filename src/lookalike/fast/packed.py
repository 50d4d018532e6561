"""A convolution whose weights are laid out for oneDNN once. torch's own lays them out again in every call."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor


class Packed:
    """The best layout depends on the input's shape, so for a new shape the `weights` are fetched again."""

    def __init__(
        self,
        weights: Callable[[], Tensor],
        stride: Sequence[int] = (1, 1),
        padding: Sequence[int] = (0, 0),
        groups: int = 1,
    ) -> None:
        self._weights, self._geometry = weights, (padding, stride, (1, 1), groups)
        self._shape = torch.Size()

    def __call__(self, images: Tensor, bias: Tensor | None = None) -> Tensor:
        """Channels last, and without gradients."""
        operations = torch.ops.mkldnn
        if images.shape != self._shape:
            self._packed = operations._reorder_convolution_weight(self._weights(), *self._geometry, images.shape)
            self._shape = images.shape
        return operations._convolution_pointwise(images, self._packed, bias, *self._geometry, "none", [], "")
