"""An estimate of a network's answer from an early layer, so that a plainly calm text can skip the rest."""

from safetensors.torch import load_file
from torch import Tensor, nn

from models.bundle import EXIT_WEIGHTS, Bundle
from models.networks.layers import masked
from models.networks.network import Network

_FEATURES = 128


class Estimator(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.features, self.answer = nn.Linear(width, _FEATURES), nn.Linear(_FEATURES, outputs)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.answer(masked(self.features(states).relu(), mask).amax(dim=1))
        return logits


class WithExit(nn.Module):
    def __init__(self, network: Network, layer: int, outputs: int) -> None:
        super().__init__()
        self.network, self.layer = network, layer
        self.estimator = Estimator(network.encoder.width, outputs)

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The network's answer, the estimate of it, and the states that the estimate is made from."""
        states = self.network.encoder.layers(ids, mask)
        early = states[self.layer]
        return self.network.head(states[-1], mask), self.estimator(early, mask), early


def with_exit(network: Network, bundle: Bundle, layer: int) -> WithExit:
    both = WithExit(network, layer, bundle.manifest.design.outputs)
    both.estimator.load_state_dict(load_file(bundle.file(EXIT_WEIGHTS)))
    return both.eval().requires_grad_(False)
