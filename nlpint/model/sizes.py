"""A model's other sizes, on the inputs of the one in use."""

import numpy as np

from ..lower.network import Network
from .fitted import Model


def on_chosen_inputs(model: Model) -> tuple[Network, ...]:
    """Largest first. Inputs are centred, so dropping one puts it at about its average."""
    by_size = {}
    for member in (*model.front, model.member):
        rows = dict(zip(member.inputs, member.network.weights[0], strict=True))
        unused = np.zeros(member.network.widths[0])
        first = np.array([rows.get(k, unused) for k in model.member.inputs])
        net = Network([first, *member.network.weights[1:]], member.network.biases)
        by_size[net.n_parameters] = net
    return tuple(by_size[size] for size in sorted(by_size, reverse=True))
