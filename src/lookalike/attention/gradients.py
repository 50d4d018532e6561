"""Gradient, guided backprop, Grad-CAM and guided Grad-CAM. All explain a class's logit, and none is blurred here."""

from collections.abc import Callable, Collection
from typing import Any

import torch
from captum.attr import LayerGradCam
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from lookalike.classifier import Classifier, Target, class_of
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


def _explained_logit(images: Tensor, net: Classifier, target: Target) -> Tensor:
    logits = net.logits(images)
    return logits.gather(1, class_of(logits, target)[:, None])[:, 0]


def grad_cam(net: Classifier, images: Tensor, target: Target) -> Tensor:
    """ReLU(sum_k mean(dy/dA_k) A_k), at the target layer's resolution: (N, h, w)."""
    method = LayerGradCam(_explained_logit, net.target_layer())
    maps = method.attribute(images, additional_forward_args=(net, target), relu_attributions=True)
    if maps.ndim != 4:
        raise LookalikeError(f"The layer {net.layer!r} must give (N, channels, h, w) for the CAM methods.")
    return maps[:, 0].detach()


@torch.inference_mode(False)
@torch.enable_grad()
def gradient_maps(net: Classifier, images: Tensor, methods: Collection[str], target: Target) -> dict[str, Tensor]:
    """{method: (N, h, w)} for prepared images.

    gradient: max over colours of |dy/dx|. guided_backprop: max over colours of the guided gradient, clipped at 0.
    guided_grad_cam: guided_backprop times the bilinearly enlarged Grad-CAM.
    """
    images = images.clone(memory_format=torch.contiguous_format)
    maps = {}
    guided = "guided_backprop" in methods or "guided_grad_cam" in methods
    if "grad_cam" in methods or "guided_grad_cam" in methods:
        maps["grad_cam"] = grad_cam(net, images, target)
    if guided or "gradient" in methods:
        with _Guide() as guide:
            total = _explained_logit(images.requires_grad_(), net, target).sum()
        if "gradient" in methods:
            maps["gradient"] = torch.autograd.grad(total, images, retain_graph=guided)[0].abs().amax(dim=1)
        if guided:
            if not guide.relus:
                raise LookalikeError("Guided backprop needs ReLUs, and none was seen in this network.")
            guide.on = True
            maps["guided_backprop"] = torch.autograd.grad(total, images)[0].amax(dim=1).clamp(min=0)
    if "guided_grad_cam" in methods:
        enlarged = resize(maps["grad_cam"][:, None], (images.shape[2], images.shape[3]))[:, 0]
        maps["guided_grad_cam"] = maps["guided_backprop"] * enlarged
    return {method: maps[method] for method in methods}
