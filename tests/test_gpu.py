"""Where a CUDA device is present, every other test runs its pretrained and trained networks on it. These compare it
with the CPU."""

import copy

import numpy as np
import pytest
import torch
from skimage import data

from lookalike import Classifier, explain, explain_relations
from lookalike.attention.rise import RiseMasks
from lookalike.attention.variants import METHODS, VARIANTS
from lookalike.masking import batch_size_for

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")]
CAT = torch.tensor(data.chelsea()).permute(2, 0, 1) / 255


@pytest.fixture(scope="module")
def nets():
    net = Classifier.pretrained("resnet18", 96)
    assert net.device.type == "cuda"
    return net, Classifier(copy.deepcopy(net.module).cpu(), net.layer, net.mean, net.std, net.size)


def assert_close(found, expected, tolerance):
    assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_map_equals_the_cpus(nets, variant):
    found, expected = (explain(net, CAT, masks=64, variant=variant) for net in nets)
    for method in METHODS:
        assert_close(found[method], expected[method], 1e-2)


@pytest.mark.parametrize("fill", ["black", "mean"])
@pytest.mark.parametrize("image", [CAT, CAT[:, :64, :80]])
def test_lime_and_its_pairs_equal_the_cpus(nets, image, fill):
    found, expected = (explain_relations(net, image, 8, 50, fill=fill, sampling="lime") for net in nets)
    assert_close(found.weights, expected.weights, 1e-3)
    assert_close(found.pairs, expected.pairs, 1e-3)


def test_masks_are_made_on_the_device_in_batches_that_fill_it():
    masks = RiseMasks(8, (48, 80), VARIANTS["default"], 0, "cuda")(slice(None))
    assert masks.is_cuda
    assert_close(masks.cpu().numpy(), RiseMasks(8, (48, 80), VARIANTS["default"], 0)(slice(None)).numpy(), 1e-5)
    assert batch_size_for(masks) > batch_size_for(masks.cpu())
