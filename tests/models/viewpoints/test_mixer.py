import numpy as np
import pytest

from musiclib.models.viewpoints.mixer import ExpertMixer, Weights, shipped_mixer
from musiclib.models.viewpoints.system import Predictions


def test_the_mixer_follows_the_true_gradient():
    random = np.random.default_rng(0)
    shipped = shipped_mixer("rhythm both")
    weights = Weights(*(each.astype(float) for each in shipped.weights))
    mixer, experts = ExpertMixer(weights, shipped.usual_confidence), len(weights.expert)
    predictions = Predictions(random.normal(size=(6, 5, experts)), random.random((6, 3, experts)))
    targets = random.integers(5, size=6)

    def cross_entropy():
        return -np.log(mixer.mix(predictions)[np.arange(6), targets]).mean()

    for weight, gradient in zip(weights, mixer.gradients(predictions, targets), strict=True):
        nudge = 1e-7 * random.normal(size=weight.shape)
        before = cross_entropy()
        weight += nudge
        assert cross_entropy() - before == pytest.approx((gradient * nudge).sum(), rel=1e-3)
