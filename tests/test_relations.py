import numpy as np
import pytest
import torch
from lime.lime_image import LimeImageExplainer
from PIL import ImageColor
from skimage import data
from skimage.segmentation import quickshift

from lookalike import Classifier, LookalikeError, draw_graph, draw_relations, explain_relations
from lookalike.figures.names import LOWERS, RAISES
from lookalike.pixels import resize
from lookalike.relations.segments import exactly

IMAGE = 0.2 + 0.8 * torch.rand(3, 48, 80, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
CAT = torch.tensor(data.chelsea()[::3, ::3]).permute(2, 0, 1) / 255
STRIPES = np.repeat(np.arange(4), 20)[None].repeat(48, axis=0)


def visible(images):
    return (images[:, 0, ::20, 0] > 0).astype(float)


def additive(images):
    return 0.2 + visible(images) @ [0.1, -0.1, 0.3, 0.05]


def interacting(images):
    on = visible(images)
    return additive(images) + 0.25 * on[:, 0] * on[:, 3] - 0.08 * on[:, 1] * on[:, 2]


def wavy(images):
    p = 0.5 + 0.5 * np.sin((images * np.linspace(0, 0.004, 80)[:, None]).sum(axis=(1, 2, 3)))
    return np.column_stack([1 - p, p])


@pytest.mark.parametrize(("fill", "colour"), [("black", 0), ("mean", None), ("grey", 0.5), ((1, 0, 0.2), (1, 0, 0.2))])
def test_weights_equal_limes_own(fill, colour):
    segments = np.arange(48)[:, None] // 16 * 4 + STRIPES
    theirs = LimeImageExplainer(random_state=5).explain_instance(
        IMAGE.permute(1, 2, 0).numpy(),
        wavy,
        labels=[1],
        top_labels=None,
        hide_color=colour,
        num_samples=200,
        segmentation_fn=lambda _: segments,
        random_seed=0,
    )
    ours = explain_relations(wavy, IMAGE, segments, samples=200, target=1, seed=5, fill=fill, sampling="lime")
    assert ours.weights == pytest.approx([weight for _, weight in sorted(theirs.local_exp[1])], abs=1e-9)
    assert np.abs(ours.weights).max() > 1e-4


def test_given_masks_are_fitted_as_lime_fits_them():
    masks = np.random.default_rng(0).random((90, 4)) < 0.7
    masks[0] = True  # lime measures distances from its first row.
    scores = interacting(masks[:, STRIPES, None] * IMAGE.permute(1, 2, 0).numpy())
    explainer = LimeImageExplainer()
    explainer.data_labels = lambda *_, **__: (masks.astype(int), scores[:, None])
    theirs = explainer.explain_instance(np.zeros((48, 80, 3)), None, [0], 0, None, segmentation_fn=lambda _: STRIPES)
    ours = explain_relations(interacting, IMAGE, STRIPES, masks, target=1)
    assert ours.weights == pytest.approx([weight for _, weight in sorted(theirs.local_exp[0])], abs=1e-9)


def test_the_printed_variant_samples_as_lime_does():
    choices = [{"variant": "printed"}, {"sampling": "lime"}, {}]
    printed, lime, default = (explain_relations(wavy, IMAGE, 12, 100, **more).weights for more in choices)
    assert np.array_equal(printed, lime) and not np.allclose(default, lime)


def test_an_additive_model_has_no_relationships_except_as_printed():
    assert explain_relations(additive, IMAGE, STRIPES, target=1).pairs == pytest.approx(np.zeros((4, 4)))
    printed = explain_relations(additive, IMAGE, STRIPES, target=1, variant="printed")
    assert printed.pairs == pytest.approx(-0.2 * (1 - np.eye(4)))


def test_planted_interactions_come_back_with_their_sign_and_size():
    found = explain_relations(Classifier.from_function(interacting), IMAGE, STRIPES, target=1)
    expected = np.zeros((4, 4))
    expected[0, 3], expected[1, 2] = 0.25, -0.08
    assert found.pairs == pytest.approx(expected + expected.T)
    assert found.importance - found.weights == pytest.approx([0.125, -0.04, -0.04, 0.125])
    assert (found.top(1), found.top(4)[-1]) == ([0], 1)  # Signed: the negative segment comes last.


def test_a_segment_that_only_works_alone_falls_to_last_with_a_warning():
    def jealous(images):
        on = visible(images)
        return on[:, 0] * np.where(on.sum(axis=1) == 2, 0.1, 0.9)

    found = explain_relations(jealous, IMAGE, STRIPES, target=1)
    assert (found.top(1, with_pairs=False), found.top(4)[-1]) == ([0], 0)
    assert "pair terms vary more" not in explain_relations(additive, IMAGE, STRIPES, target=1).warning
    assert "pair terms vary more" in found.warning


@pytest.mark.parametrize("names", [[1, 2, 3, 4], [2, 5, 9, 40]])
def test_the_numbering_of_segments_does_not_matter(names):
    first, second = (explain_relations(interacting, IMAGE, s, samples=50) for s in (STRIPES, np.array(names)[STRIPES]))
    assert np.array_equal(second.segments, STRIPES)
    assert np.array_equal(first.importance, second.importance)


def test_one_seed_gives_one_result_whatever_ran_before():
    first = explain_relations(wavy, IMAGE, 12, samples=40, seed=1)
    np.random.seed(99)
    other = explain_relations(wavy, IMAGE, 12, samples=40, seed=2)
    assert np.array_equal(first.weights, explain_relations(wavy, IMAGE, 12, samples=40, seed=1).weights)
    assert not np.array_equal(first.weights, other.weights)


def test_all_pairs_cost_what_the_formula_says():
    scored, n = [], 20

    def counting(images):
        scored.append(len(images))
        return wavy(images)

    found = explain_relations(counting, IMAGE, np.arange(80)[None].repeat(48, axis=0) // 4, samples=30)
    assert sum(scored) == found.passes == 1 + 30 + 1 + n + n * (n - 1) // 2  # The first is the whole image.


@pytest.mark.parametrize("fill", ["black", "mean", "grey"])
def test_an_image_that_the_network_shrinks_is_masked_at_its_own_size(fill):
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 5), torch.nn.Tanh(), torch.nn.Flatten(), torch.nn.Linear(768, 3))
    net = Classifier(module.double(), size=(16, 20))

    def slowly(images):
        return net.probabilities(resize(torch.tensor(images).permute(0, 3, 1, 2), (16, 20))).detach()

    fast, plain = (explain_relations(model, IMAGE, 8, 40, fill=fill) for model in (net, slowly))
    assert fast.importance == pytest.approx(plain.importance, abs=1e-12)
    assert np.abs(fast.importance).max() > 1e-3


@pytest.mark.parametrize(
    "segmenter", ["slic", "watershed", "felzenszwalb", "quickshift", lambda pixels: pixels[..., 0] > 0.5]
)
def test_each_segmenter_numbers_every_pixel_from_zero(segmenter):
    found = explain_relations(lambda images: images.mean(axis=(1, 2, 3)), CAT, 12, 10, pairs=False, segmenter=segmenter)
    assert found.segments.shape == CAT.shape[1:]
    assert np.unique(found.segments).tolist() == list(range(len(found.weights))) != [0]
    if segmenter == "quickshift":
        theirs = quickshift(CAT.permute(1, 2, 0).numpy(), kernel_size=4, max_dist=200, ratio=0.2, rng=0)
        assert np.array_equal(found.segments, theirs)


@pytest.mark.parametrize("count", [6, 10, 25])
def test_an_image_can_be_cut_into_an_exact_number_of_segments(count):
    assert exactly(CAT, count, "slic").max() == count - 1


def test_one_segment_takes_all_that_the_image_adds():
    found = explain_relations(additive, IMAGE, np.zeros((48, 80)), target=1)
    assert (found.weights, found.chance(3)) == (pytest.approx([0.35]), 1)


def test_pictures_show_the_top_with_edges_by_sign_and_strength():
    found = explain_relations(interacting, IMAGE, STRIPES, target=1)
    for picture in (draw_relations(IMAGE, found, 4), draw_graph(found)):
        blue, red = ((np.asarray(picture) == ImageColor.getrgb(c)).all(axis=2).sum() for c in (RAISES, LOWERS))
        assert blue > 1.5 * red and (red > 0 or picture.width > picture.height)  # In a row, blue covers red.
    lit = np.asarray(draw_relations(IMAGE, found, 1))[:100].reshape(100, 4, -1).mean(axis=(0, 2))
    assert lit[0] > 2 * lit[1:].max()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"segmenter": "slick", "segments": 9}, "Did you mean 'slic'"),
        ({"fill": (255, 0, 0)}, "from 0 to 1"),
        ({"samples": np.ones((9, 5))}, r"\(rows, 4\)"),
        ({"samples": 10**9}, "200,000 samples"),
        ({"settle": 95}, "between 0 and 1"),
        ({"settle": 0.9, "budget": 500}, "budget is 1,012 to"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_settings_are_refused_before_any_pass(settings, cause):
    with pytest.raises(LookalikeError, match=cause):
        explain_relations(pytest.fail, IMAGE, **{"segments": STRIPES} | settings)


def test_a_model_that_gives_nan_is_refused():
    with pytest.raises(LookalikeError, match="not finite"):
        explain_relations(lambda images: np.where(images.any(axis=(1, 2, 3)), 0.7, np.nan), IMAGE, STRIPES)


@pytest.mark.parametrize(
    ("segments", "cause"), [(STRIPES.T, "but the image is"), (np.arange(3840).reshape(48, 80), "At most")]
)
def test_bad_segments_are_refused(segments, cause):
    with pytest.raises(LookalikeError, match=cause):
        explain_relations(wavy, IMAGE, segments)
