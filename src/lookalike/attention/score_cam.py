"""Score-CAM: each channel of the target layer is weighed by how well the image scores through it."""

import torch
from torch import Tensor

from lookalike.attention.variants import ScoreCamWeights
from lookalike.classifier import Classifier
from lookalike.masking import masked_scores
from lookalike.pixels import resize


@torch.no_grad()
def score_cam(
    net: Classifier, image: Tensor, target: int, weights: ScoreCamWeights, batch_size: int | None = None
) -> Tensor:
    """sum_k w_k A_k for a prepared image (3, H, W), at the target layer's resolution.

    With y the class's logit for the image times channel k (enlarged, then scaled to [0, 1]), w_k is
    - baseline: y - y(black), and the map is not clipped (the attention paper's Eq. 3-4);
    - probability: the class's probability, and the map is clipped at 0;
    - softmax: the softmax of y over channels, and the map is clipped at 0.
    Constant channels make no mask, and are skipped.
    """
    with net.watching() as outputs:
        net.logits(image[None])
    channels = outputs[0][0].contiguous()
    varying = channels[channels.amax(dim=(1, 2)) > channels.amin(dim=(1, 2))]
    if not len(varying):
        return torch.zeros_like(channels[0])

    def masks(part: slice) -> Tensor:
        enlarged = resize(varying[None, part], (image.shape[1], image.shape[2]))[0]
        low, high = enlarged.amin(dim=(1, 2), keepdim=True), enlarged.amax(dim=(1, 2), keepdim=True)
        return (enlarged - low) / (high - low).clamp(min=torch.finfo(enlarged.dtype).tiny)

    score = net.probabilities if weights == "probability" else net.logits
    batches = masked_scores(lambda shown: score(shown)[:, target], image, masks, len(varying), None, batch_size)
    scores = torch.cat([scores for _, scores in batches])
    if weights == "baseline":
        scores -= net.logits(torch.zeros_like(image[None]))[0, target]
    elif weights == "softmax":
        scores = scores.softmax(dim=0)
    found = torch.tensordot(scores, varying.double(), dims=1)
    return found if weights == "baseline" else found.clamp(min=0)
