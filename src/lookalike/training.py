"""Fine-tuning from ImageNet weights, resumable by epoch."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from torchvision.transforms import v2

from lookalike.classifier import folded
from lookalike.devices import best_device, exact_arithmetic
from lookalike.fast.convolutions import FastConvolutions
from lookalike.networks import ARCHITECTURES, Checkpoint, assemble, normalise, read_tensors, split_last_stage
from lookalike.pixels import read_resized
from lookalike.progress import track
from lookalike.store.entries import Draft

_BATCH = 32  # where the batch size cannot change the result
_JITTER = v2.Compose(
    [
        v2.RandomAffine(45, (0.05, 0.05), (0.9, 1.15), interpolation=v2.InterpolationMode.BILINEAR),
        v2.ColorJitter(brightness=0.2, contrast=0.2, saturation=0.2),
    ]
)


@dataclass(frozen=True)
class Backbone:
    """What decides a network's inputs, whatever the run."""

    network: str
    weights: Path
    size: int
    frozen: bool  # True: only the last stage and the head learn, from activations computed once


@dataclass(frozen=True)
class Recipe:
    classes: tuple[str, ...]
    views: int
    epochs: int
    patience: int
    rate: float
    batch: int
    seed: int
    run: int
    schedule: str = "fixed"
    jitter: bool = False
    precision: str = "full"


@dataclass(frozen=True)
class Examples:
    inputs: Path  # from `prepare_inputs`
    targets: NDArray[np.int64]  # of every image in it
    rows: NDArray[np.int64]  # those to use


def view(images: Tensor, number: int) -> Tensor:
    """One of the eight symmetries of a square: 0 is the image itself, 1 its mirror image."""
    return (images.flip(-1) if number % 2 else images).rot90(number // 2, (-2, -1))


def prepare_inputs(draft: Draft, files: Sequence[Path], backbone: Backbone, views: int) -> None:
    """Write `inputs.npy`, (images, views, C, H, W): the frozen layers' activations, or else pixels."""
    frozen_layers = split_last_stage(folded(assemble(backbone.network, read_tensors(backbone.weights))))[0]
    frozen_layers, fast, inputs = frozen_layers.to(best_device()), FastConvolutions(), None
    for start in track(range(0, len(files), _BATCH), "Reading images, in batches"):
        pixels = read_resized(files[start : start + _BATCH], backbone.size)
        if backbone.frozen:
            seen = [_outputs(frozen_layers, normalise(view(pixels, number) / 255), fast) for number in range(views)]
            batch = torch.stack(seen, dim=1).numpy()
        else:
            batch = pixels[:, None].numpy()
        if inputs is None:
            shape = (len(files), *batch.shape[1:])
            inputs = np.lib.format.open_memmap(draft.path / "inputs.npy", "w+", batch.dtype, shape)
        inputs[start : start + _BATCH] = batch
        inputs.flush()


def is_kept(epoch: int) -> bool:
    """The paper's schedule: the start, epochs 1 to 10, then every fifth."""
    return epoch <= 10 or epoch % 5 == 0


def checkpoint_path(run: Path, epoch: int) -> Path:
    return run / f"epoch-{epoch:03}.safetensors"


def best_epoch(history: pl.DataFrame) -> int:
    """The first epoch with the highest validation accuracy. The untrained start does not compete."""
    trained = history.filter(pl.col("epoch") > 0)
    return trained.sort("validation_accuracy", "epoch", descending=[True, False])["epoch"][0]


def train(draft: Draft, backbone: Backbone, training: Examples, validation: Examples, recipe: Recipe) -> None:
    """Write `history.csv`, the scheduled checkpoints and the best one. Test images are not an argument.

    AdamW. Each epoch's randomness depends on the seed, the run and the epoch alone, so a resumed run equals an
    unbroken one.
    """
    learner = _Learner(backbone, recipe)
    resume = draft.path / "resume"
    history = pl.DataFrame()
    for state in resume.glob("*.safetensors"):
        learner.restore(state)
        history = pl.read_parquet(state.with_suffix(".parquet").read_bytes())
    resume.mkdir(exist_ok=True)

    for epoch in track(range(len(history), recipe.epochs + 1), f"Training run {recipe.run}, in epochs"):
        if epoch > 1 and epoch - best_epoch(history) > recipe.patience:
            break
        loss = learner.fit_epoch(training, epoch) if epoch else None
        logits = _logits(learner.learning, validation.inputs, validation.rows)
        targets = torch.tensor(validation.targets[validation.rows])
        row = {
            "epoch": epoch,
            "training_loss": loss,
            "validation_loss": functional.cross_entropy(logits, targets).item(),
            "validation_accuracy": (logits.argmax(1) == targets).double().mean().item(),
        }
        history = pl.concat([history, pl.DataFrame([row], schema_overrides={"training_loss": pl.Float64})])

        outdated = list(resume.iterdir())
        learner.checkpoint().write(checkpoint_path(draft.path, epoch))
        learner.save(resume / f"{epoch}.safetensors")
        history.write_parquet(resume / f"{epoch}.parquet")
        unscheduled = [e for e in range(epoch + 1) if not is_kept(e) and e != best_epoch(history)]
        draft.keep(drop=outdated + [p for e in unscheduled if (p := checkpoint_path(draft.path, e)).exists()])

    history.write_csv(draft.path / "history.csv")
    shutil.rmtree(resume)


def predict(checkpoints: Sequence[Path], inputs: Path, frozen: bool) -> NDArray[np.float32]:
    """Class probabilities, (checkpoints, images, classes)."""
    probabilities = []
    for path in track(checkpoints, "Testing checkpoints"):
        module = Checkpoint.read(path).module().to(best_device())
        probabilities.append(_logits(split_last_stage(module)[1] if frozen else module, inputs).softmax(1))
    return torch.stack(probabilities).numpy()


def learning_rate(recipe: Recipe, epochs_done: float) -> float:
    """Fixed; or "cosine": it climbs through the first epoch, and falls along half a cosine to 0 at the last."""
    if recipe.schedule == "fixed":
        return recipe.rate
    return recipe.rate * min(1, epochs_done) * (1 + math.cos(math.pi * epochs_done / recipe.epochs)) / 2


def _batch(
    inputs: NDArray[np.generic], rows: NDArray[np.int64], views: NDArray[np.int64], jitter: bool = False
) -> Tensor:
    if inputs.dtype == np.uint8:
        pixels = [view(image, n) for image, n in zip(torch.tensor(inputs[rows, 0]), views, strict=True)]
        batch = normalise(torch.stack([_JITTER(image) for image in pixels] if jitter else pixels) / 255)
    else:
        batch = torch.tensor(inputs[rows, views])
    return batch.contiguous(memory_format=torch.channels_last)


@torch.no_grad()
def _outputs(module: nn.Module, batch: Tensor, fast: FastConvolutions) -> Tensor:
    batch = batch.to(best_device())
    with fast, exact_arithmetic():
        return module(batch).cpu()


def _logits(module: nn.Module, path: Path, chosen: NDArray[np.int64] | None = None) -> Tensor:
    inputs = np.load(path, mmap_mode="r")
    chosen = np.arange(len(inputs)) if chosen is None else chosen
    batches = np.array_split(chosen, math.ceil(len(chosen) / _BATCH))
    module, fast = module.eval(), FastConvolutions()
    return torch.cat([_outputs(module, _batch(inputs, rows, np.zeros_like(rows)), fast) for rows in batches])


class _Learner:
    """A network under a new head, with its optimiser."""

    def __init__(self, backbone: Backbone, recipe: Recipe) -> None:
        self.backbone, self.recipe, self.device = backbone, recipe, best_device()
        head = ARCHITECTURES[backbone.network].head
        tensors = read_tensors(backbone.weights)
        width, classes = tensors[f"{head}.weight"].shape[1], len(recipe.classes)
        start = self._random(0).uniform(-1, 1, (classes, width)) / math.sqrt(width)
        tensors |= {f"{head}.weight": torch.tensor(start).float(), f"{head}.bias": torch.zeros(classes)}
        self.module = assemble(backbone.network, tensors).to(self.device)
        self.learning = split_last_stage(self.module)[1] if backbone.frozen else self.module

        layers = set(self.learning.modules())
        if backbone.frozen:  # VGG's two hidden dense layers hold 120 million weights, and stay as they are.
            layers -= {m for m in layers if isinstance(m, nn.Linear) and m is not self.module.get_submodule(head)}
        self.trained = {
            name: tensor
            for name, tensor in self.module.state_dict(keep_vars=True).items()
            if self.module.get_submodule(name.rpartition(".")[0]) in layers
        }
        self.module.requires_grad_(False)
        parameters = [t.requires_grad_() for t in self.trained.values() if isinstance(t, nn.Parameter)]
        self.optimiser = torch.optim.AdamW(parameters, lr=recipe.rate, fused=True)

    def _random(self, epoch: int) -> np.random.Generator:
        return np.random.default_rng([self.recipe.seed, self.recipe.run, epoch])

    @torch.enable_grad()
    def fit_epoch(self, examples: Examples, epoch: int) -> float:
        random, recipe = self._random(epoch), self.recipe
        inputs = np.load(examples.inputs, mmap_mode="r")
        batches = np.array_split(random.permutation(examples.rows), math.ceil(len(examples.rows) / recipe.batch))
        total = 0.0
        self.learning.train()
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []), exact_arithmetic():
            torch.manual_seed(int(random.integers(2**63)))  # for dropout and jitter
            for step, rows in enumerate(batches):
                batch = _batch(inputs, rows, random.integers(recipe.views, size=len(rows)), recipe.jitter)
                batch, targets = batch.to(self.device), torch.tensor(examples.targets[rows], device=self.device)
                mixed = torch.autocast(self.device.type, torch.bfloat16, enabled=recipe.precision == "mixed")
                with mixed, FastConvolutions(learning=True):
                    loss = functional.cross_entropy(self.learning(batch), targets)
                self.optimiser.param_groups[0]["lr"] = learning_rate(recipe, epoch - 1 + (step + 0.5) / len(batches))
                self.optimiser.zero_grad()
                loss.backward()
                self.optimiser.step()
                total += loss.item() * len(rows)
        return total / len(examples.rows)

    def checkpoint(self) -> Checkpoint:
        tensors = {name: tensor.detach() for name, tensor in self.trained.items()}
        return Checkpoint(self.backbone.network, self.backbone.size, self.recipe.classes, tensors)

    def _moments(self) -> dict[str, Tensor]:
        state = self.optimiser.state
        return {f"{n}:{kind}": m for n, t in self.trained.items() for kind, m in state.get(t, {}).items()}

    def save(self, path: Path) -> None:
        save_file({name: t.detach().contiguous() for name, t in (self.trained | self._moments()).items()}, path)

    @torch.no_grad()
    def restore(self, path: Path) -> None:
        for stored, value in load_file(path).items():
            name, _, kind = stored.partition(":")
            tensor = self.trained[name]
            if not kind:
                tensor.copy_(value)
            else:  # The fused optimiser needs each moment laid out in memory as its parameter is.
                moment = value.to(self.device, copy=True) if kind == "step" else torch.empty_like(tensor).copy_(value)
                self.optimiser.state[tensor][kind] = moment
