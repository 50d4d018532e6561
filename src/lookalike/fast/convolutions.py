"""Which way each convolution takes. Whatever is not foreseen here goes to torch as it came."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.grad import conv2d_input
from torch.overrides import TorchFunctionMode

from lookalike.fast.packed import Packed
from lookalike.fast.tiles import LANES
from lookalike.fast.winograd import Winograd, tile_count, weight_gradient

_SUITED = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
_LEAST_TILES = 32  # With fewer, making and reading the larger weights costs more than it saves.
_LEAST_TILES_TO_LEARN = 96  # There they are made in every step.
_LEAST_CHANNELS, _LEAST_OUTPUTS_A_TILE = 64, 8


class FastConvolutions(TorchFunctionMode):
    """Inside it, conv2d gives the same values to rounding, channels last. It sees calls, so no module is changed.

    It keeps what it derives from each weight, so it serves only while the weights stay as they are. Gradients reach the
    weights only if it is `learning`.
    """

    def __init__(self, learning: bool = False) -> None:
        self._learning = learning
        self._layers: dict[tuple[int, ...], _Layer] = {}

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not torch.conv2d or kwargs or len(args) != 7 or not _foreseen(*args):
            return func(*args, **(kwargs or {}))
        images, weight, bias, stride, padding, *_ = args
        key = (id(weight), *stride, *padding)
        if key not in self._layers:
            self._layers[key] = _Layer(weight, stride, padding, self._learning)
        layer, images = self._layers[key], images.contiguous(memory_format=torch.channels_last)
        if self._learning:
            return _Convolve.apply(layer, images, weight, bias) if layer.tiled(images) else func(images, *args[1:])
        if images.requires_grad and torch.is_grad_enabled():
            return _Convolve.apply(layer, images, None, _fixed(bias))
        return (layer.winograd if layer.tiled(images) else layer.packed)(images, _fixed(bias))


def _foreseen(images: Any, weight: Any, bias: Any, stride: Any, padding: Any, dilation: Any, groups: Any) -> bool:
    """As nn.Conv2d calls it, with stored weights, in single precision on the CPU."""
    return (
        _SUITED
        and (type(images), type(weight), dilation, groups) == (Tensor, nn.Parameter, (1, 1), 1)
        and all(isinstance(pair, tuple) and len(pair) == 2 for pair in (stride, padding))
        and all(t.is_cpu and t.dtype == torch.float32 and t.ndim == 4 for t in (images, weight))
        and images.shape[1] == weight.shape[1]
        and not torch.is_autocast_enabled("cpu")
    )


def _fixed(bias: Tensor | None) -> Tensor | None:
    return None if bias is None else bias.detach()


def _turned(weight: Tensor) -> Tensor:
    """The weights that carry a gradient back."""
    return weight.flip(2, 3).transpose(0, 1)


class _Layer:
    def __init__(self, weight: Tensor, stride: tuple[int, int], padding: tuple[int, int], learning: bool) -> None:
        self._original = weight  # While it lives, no other tensor takes its id.
        self.weight, self.stride, self.padding, self.learning = weight.detach(), stride, padding, learning
        self.packed = Packed(weight.detach, stride, padding)
        self._tileable = (
            (weight.shape[2:], stride) == ((3, 3), (1, 1))
            and padding in ((0, 0), (1, 1))
            and all(count >= _LEAST_CHANNELS and not count % LANES for count in weight.shape[:2])
        )

    def tiled(self, images: Tensor) -> bool:
        """Whether Winograd's way is the faster for these images."""
        if not self._tileable:
            return False
        count = tile_count(images, self.padding[0])
        outputs = len(images) * math.prod(side + 2 * self.padding[0] - 2 for side in images.shape[2:])
        least = _LEAST_TILES_TO_LEARN if self.learning else _LEAST_TILES
        return count >= least and outputs >= _LEAST_OUTPUTS_A_TILE * count

    @cached_property
    def winograd(self) -> Winograd:
        return Winograd(self.weight, self.padding[0])

    @cached_property
    def backwards(self) -> Winograd:
        return Winograd(_turned(self.weight), 2 - self.padding[0])

    @cached_property
    def _by_phase(self) -> Packed:
        """With stride 2, the gradient is four convolutions of stride 1: one for each place in a 2 x 2 block."""
        odd = [side % 2 for side in self.weight.shape[2:]]
        phases = functional.pixel_unshuffle(functional.pad(self.weight, (0, odd[1], 0, odd[0])), 2)
        return Packed(_turned(phases).contiguous, padding=[side - 1 for side in phases.shape[2:]])

    def input_gradient(self, like: Tensor, gradient: Tensor) -> Tensor:
        gradient = gradient.contiguous(memory_format=torch.channels_last)
        if self.tiled(like):
            return self.backwards(gradient)
        if like.shape[1] <= 4 and self.stride == (2, 2):  # oneDNN would round three colours up to a whole vector.
            padded = functional.pixel_shuffle(self._by_phase(gradient), 2)
            (top, left), (height, width) = self.padding, like.shape[2:]
            return functional.pad(padded, (-left, width + left - padded.shape[3], -top, height + top - padded.shape[2]))
        return conv2d_input(like.shape, self.weight, gradient, self.stride, self.padding)


class _Convolve(torch.autograd.Function):
    """A gradient map rests on which of two equal values a max pool takes, and on exact zeros before a ReLU. Winograd's
    rounding breaks such ties in flat parts of an image, so there it takes only the way back."""

    @staticmethod
    def forward(context: Any, layer: _Layer, images: Tensor, weight: Tensor | None, bias: Tensor | None) -> Tensor:
        context.layer, context.like = layer, torch.empty_like(images, device="meta")
        if not layer.learning:
            return layer.packed(images, bias)
        context.save_for_backward(images)
        return Winograd(layer.weight, layer.padding[0])(images, _fixed(bias))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        layer, (_, of_images, of_weight, of_bias) = context.layer, context.needs_input_grad
        return (
            None,
            layer.input_gradient(context.like, gradient) if of_images else None,
            weight_gradient(context.saved_tensors[0], gradient, layer.padding[0]) if of_weight else None,
            gradient.sum(dim=(0, 2, 3)) if of_bias else None,
        )
