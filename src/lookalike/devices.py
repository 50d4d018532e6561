"""Where networks run: on a CUDA device if there is one. CUDA_VISIBLE_DEVICES chooses it, or hides them all."""

from contextlib import AbstractContextManager, nullcontext

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def exact_arithmetic() -> AbstractContextManager[None]:
    """Left alone, cuDNN rounds a convolution's inputs to 10 bits, and may add in another order each time."""
    if not torch.cuda.is_available():
        return nullcontext()
    return torch.backends.cudnn.flags(enabled=torch.backends.cudnn.enabled, deterministic=True, allow_tf32=False)
