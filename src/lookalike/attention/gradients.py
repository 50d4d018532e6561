"""Gradient, guided backprop, Grad-CAM and guided Grad-CAM. All explain a class's logit, and none is blurred here."""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from lookalike.classifier import Classifier, Target, class_of
from lookalike.devices import exact_arithmetic
from lookalike.errors import LookalikeError
from lookalike.pixels import resize

_RELUS = {torch.relu, torch.relu_, Tensor.relu, Tensor.relu_, functional.relu, functional.relu_}


class _Guide(TorchFunctionMode):
    """Watches a forward pass. While `on`, each of its ReLUs passes back only positive gradients.

    It sees calls, not modules, so functional, shared and in-place ReLUs are all guided, and one forward pass
    serves both the plain and the guided gradient.
    """

    on = False
    relus = 0

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func in _RELUS and result.requires_grad:
            self.relus += 1
            result.register_hook(lambda gradient: gradient.clamp(min=0) if self.on else None)
        return result


@torch.inference_mode(False)
@torch.enable_grad()
def gradient_maps(net: Classifier, images: Tensor, methods: Collection[str], target: Target) -> dict[str, Tensor]:
    """{method: (N, h, w)} for prepared images, from one forward pass and at most two backward ones.

    gradient: max over colours of |dy/dx|. guided_backprop: max over colours of the guided gradient, clipped at 0.
    grad_cam: ReLU(sum_k mean(dy/dA_k) A_k), at the target layer's resolution.
    guided_grad_cam: guided_backprop times the bilinearly enlarged Grad-CAM.
    """
    if not methods:
        return {}
    guided = "guided_backprop" in methods or "guided_grad_cam" in methods
    cam = "grad_cam" in methods or "guided_grad_cam" in methods
    images = images.clone(memory_format=torch.contiguous_format).requires_grad_()
    watching: AbstractContextManager[list[Tensor]] = net.watching() if cam else nullcontext([])
    with _Guide() as guide, watching as outputs:
        logits = net.logits(images)
    total = logits.gather(1, class_of(logits, target)[:, None]).sum()

    maps = {}
    with exact_arithmetic():
        if sources := [images] * ("gradient" in methods) + outputs:
            slopes = torch.autograd.grad(total, sources, retain_graph=guided)
        if "gradient" in methods:
            maps["gradient"] = slopes[0].abs().amax(dim=1)
        if cam:
            maps["grad_cam"] = (slopes[-1].mean(dim=(2, 3), keepdim=True) * outputs[0].detach()).sum(dim=1).clamp(min=0)
        if guided:
            if not guide.relus:
                raise LookalikeError("Guided backprop needs ReLUs, and none was seen in this network.")
            guide.on = True
            maps["guided_backprop"] = torch.autograd.grad(total, images)[0].amax(dim=1).clamp(min=0)
    if "guided_grad_cam" in methods:
        enlarged = resize(maps["grad_cam"][:, None], (images.shape[2], images.shape[3]))[:, 0]
        maps["guided_grad_cam"] = maps["guided_backprop"] * enlarged
    return {method: maps[method] for method in methods}
