import copy

import numpy as np
import pytest
import torch
from helpers import captum_maps
from scipy.ndimage import gaussian_filter
from torch import nn
from torch.nn import functional
from torchvision import models

from lookalike import Classifier, LookalikeError, Variant, explain
from lookalike.attention.rise import RiseMasks, draw_cells
from lookalike.attention.variants import GRADIENT_METHODS, METHODS
from lookalike.networks import MEAN, STD, assemble, imagenet_weights, normalise, read_tensors

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:captum")


class Toy(nn.Module):
    def __init__(self, relus="separate", outputs=3):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.norm, self.last = nn.Conv2d(3, 4, 3, padding=1), nn.BatchNorm2d(4), nn.Conv2d(4, 6, 4, 4)
        self.drop, self.head = nn.Dropout(), nn.Linear(6, outputs)
        shared = nn.ReLU(inplace=True)
        self.one, self.two = {
            "separate": (nn.ReLU(), nn.ReLU()),
            "shared": (shared, shared),
            "functional": (functional.relu, torch.Tensor.relu_),
            "none": (nn.Tanh(), nn.Tanh()),
        }[relus]
        self.double().eval()

    def forward(self, x):
        return self.head(self.drop(self.two(self.last(self.one(self.norm(self.first(x))))).mean((2, 3))))


IMAGES = torch.rand(2, 3, 48, 80, dtype=torch.float64, generator=torch.Generator().manual_seed(0))


def maps(module, images=IMAGES, methods=METHODS, **settings):
    return explain(Classifier(module, "last"), images, methods, **{"masks": 20} | settings)


def assert_same(found, expected, tolerance=1e-9):
    assert found.keys() == expected.keys()
    for method, values in expected.items():
        assert np.ptp(np.asarray(values)) > 0, method
        assert np.abs(found[method] - np.asarray(values)).max() <= tolerance * np.abs(np.asarray(values)).max(), method


@pytest.mark.parametrize("relus", ["separate", "shared", "functional"])
def test_gradient_maps_equal_captums_however_the_relus_are_written(relus):
    plain = Toy()
    assert_same(maps(Toy(relus), methods=GRADIENT_METHODS), captum_maps(plain, plain.last, IMAGES))


@pytest.mark.parametrize(
    ("name", "layer"), [("resnet34", "layer4"), ("vgg16", "features.29"), ("vgg19", "features.35")]
)
def test_gradient_maps_equal_captums_on_the_papers_architectures(name, layer):
    torch.manual_seed(1)
    module = models.get_model(name, num_classes=2).double().eval()
    found = explain(Classifier(module, layer), IMAGES[:1], GRADIENT_METHODS)
    assert_same(found, captum_maps(module, module.get_submodule(layer), IMAGES[:1]), 1e-6)


def test_a_pretrained_network_is_torchvisions_function_and_knows_a_cat():
    from skimage.data import chelsea

    cat = torch.tensor(chelsea()).permute(2, 0, 1)[None] / 255
    net, plain = Classifier.pretrained("resnet18"), assemble("resnet18", read_tensors(imagenet_weights("resnet18")))
    assert torch.allclose(net.logits(cat), plain(normalise(net.prepare(cat), MEAN, STD)), atol=1e-3)
    assert net.classes[net.logits(cat).argmax()] in ("tabby", "tiger cat", "Egyptian cat")


def test_guided_backprop_refuses_a_network_without_relus():
    with pytest.raises(LookalikeError, match="needs ReLUs"):
        maps(Toy("none"), methods=["guided_backprop"])


@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode])
def test_a_frozen_model_in_training_mode_gives_the_same_maps_and_is_left_as_it_was(context):
    module = Toy().train().requires_grad_(False)
    module.head.eval()
    before = copy.deepcopy(module.state_dict())
    expected = maps(Toy())
    with context():
        assert_same(maps(module), expected)
        with pytest.raises(LookalikeError, match="target must be"):
            maps(module, target=3)
    assert (module.training, module.norm.training, module.head.training) == (True, True, False)
    assert all(torch.equal(before[name], tensor) for name, tensor in module.state_dict().items())
    assert not any(parameter.requires_grad for parameter in module.parameters())


def test_no_hook_or_gradient_is_left_behind():
    module = Toy()
    for _ in range(50):
        maps(module, IMAGES[:1], masks=2)
    assert not any(m._forward_hooks or m._forward_pre_hooks or m._backward_hooks for m in module.modules())
    assert all(parameter.grad is None for parameter in module.parameters())
    assert not IMAGES.requires_grad


def test_one_logit_is_two_classes():
    module = Toy(outputs=1)
    probabilities = Classifier(module).probabilities(IMAGES)
    assert torch.allclose(probabilities[:, 1], module(IMAGES).sigmoid()[:, 0])
    assert not np.allclose(*(maps(module, methods="grad_cam", target=t)["grad_cam"] for t in (0, 1)))


def test_an_all_negative_cam_is_a_constant_map_and_not_nan():
    module = Toy()
    with torch.no_grad():
        module.head.weight.copy_(-module.head.weight.abs())
    found = explain(Classifier(module, "two"), IMAGES, ["grad_cam", "guided_grad_cam"])
    assert not np.any(list(found.values()))


def test_dead_channels_make_no_nan():
    module = Toy()
    for dead in (slice(0, 1), slice(None)):
        with torch.no_grad():
            module.last.weight[dead], module.last.bias[dead] = 0, -1
        assert all(np.isfinite(values).all() for values in maps(module).values())
    assert not maps(module)["score_cam"].any()


@pytest.mark.parametrize("size", [1, 7, 64])
def test_the_batch_size_changes_nothing_and_is_kept_to(size):
    module, sizes = Toy(), []
    module.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    assert_same(maps(module, batch_size=size, masks=70), maps(Toy(), masks=70))
    assert max(sizes) == size


@pytest.mark.parametrize("size", [None, (32, 64)])
def test_every_map_has_the_images_shape_and_peaks_at_a_planted_patch(size):
    """The network adds up how far the image's red rises above a threshold."""
    module = nn.Sequential(nn.Conv2d(3, 1, 1), nn.ReLU(), nn.AvgPool2d(4), nn.AdaptiveAvgPool2d(1), nn.Conv2d(1, 1, 1))
    with torch.no_grad():
        module[0].weight[:] = torch.tensor([1.0, 0, 0])[:, None, None]
        module[0].bias[:], module[4].weight[:], module[4].bias[:] = -0.5, 100, 0
    image = torch.full((3, 48, 80), 0.2)
    image[0, 8:16, 56:68] = 1
    for variant in ("default", "printed"):
        for method, values in explain(
            Classifier(module, "2", size=size), image, blur=2, masks=512, variant=variant
        ).items():
            row, column = np.unravel_index(values.argmax(), (48, 80))
            assert values.shape == (48, 80)
            assert 6 <= row < 18 and 54 <= column < 70, (method, variant)


def test_printed_score_cam_equals_a_loop_over_the_equations():
    module, image = Toy(), IMAGES[:1]
    with torch.no_grad():
        channels = module.last(module.one(module.norm(module.first(image))))
        expected = 0
        for channel in functional.interpolate(channels, (48, 80), mode="bilinear")[0]:
            mask = (channel - channel.min()) / (channel.max() - channel.min())
            expected += (module(image * mask)[0, 1] - module(image * 0)[0, 1]) * channel
    assert_same(maps(module, image[0], ["score_cam"], target=1, variant="printed"), {"score_cam": expected})


def test_printed_rise_equals_a_loop_over_the_equations():
    module, image = Toy(), IMAGES[:1]
    with torch.no_grad():
        masks = functional.interpolate(
            RiseMasks(30, (48, 80), Variant(), seed=3).cells(slice(None)).double(), (48, 80)
        )[:, 0]
        expected = sum(module(image * mask).softmax(1)[0, 1] * mask for mask in masks) / 30
    assert_same(maps(module, image[0], ["rise"], target=1, variant="printed", masks=30, seed=3), {"rise": expected})


def test_each_balanced_mask_is_distributed_as_an_independent_one():
    third_rows = [next(draw_cells(4, 3, "balanced", np.random.default_rng(seed)))[2] for seed in range(2000)]
    assert np.bincount(np.array(third_rows) @ [1, 2, 4]) / 2000 == pytest.approx([1 / 8] * 8, abs=0.03)


def test_balanced_masks_are_steadier_than_independent_ones():
    def spread(sampling):
        variant = Variant(rise_sampling=sampling)
        return np.std([maps(Toy(), IMAGES[0], "rise", masks=64, variant=variant, seed=s)["rise"] for s in range(3)], 0)

    assert spread("balanced").mean() < spread("independent").mean() / 3


def test_named_images_of_mixed_sizes_and_the_blur():
    images = {"wide": IMAGES[0], "tall": IMAGES[1].mT}
    found = maps(Toy(), images, ["gradient", "grad_cam"], blur=3)
    for name, image in images.items():
        alone = maps(Toy(), image, ["gradient", "grad_cam"])
        alone["gradient"] = gaussian_filter(alone["gradient"], 3, mode="constant", truncate=9)
        assert_same({method: found[method][name] for method in found}, alone)


@pytest.mark.parametrize(
    ("images", "settings", "cause"),
    [
        (IMAGES * 255, {}, r"in \[0, 1\]"),
        (IMAGES.permute(0, 2, 3, 1), {}, r"must be \(N, 3, H, W\)"),
        (IMAGES, {"methods": ["gradcam"]}, "Did you mean 'grad_cam'"),
        (IMAGES, {"masks": 10**9}, "masks from 2"),
    ],
)
def test_bad_input_is_named(images, settings, cause):
    with pytest.raises(LookalikeError, match=cause):
        maps(Toy(), images, **settings)


def test_a_plain_function_has_rise_but_no_gradients():
    net = Classifier.from_function(lambda images: images[:, 8:16, 56:68].mean(axis=(1, 2, 3)))
    found = explain(net, IMAGES[0], ["rise"], target=1, masks=512, variant="printed")["rise"]
    assert found[8:16, 56:68].mean() > found[30:].max()
    with pytest.raises(LookalikeError, match="no gradients"):
        explain(net, IMAGES, ["gradient"])
