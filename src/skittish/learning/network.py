"""Sarsa(lambda) on a network of Gaussian radial basis functions: the danger paper's second learner."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from skittish._jit import inlined
from skittish._random import fraction, pick
from skittish.learning.lanes import LANES, add_scaled, dot, multiply
from skittish.learning.settings import Settings

Floats = NDArray[np.float64]

_FAINT = 1e-100  # traces are rescaled before they come near subnormal numbers, which are slow


def gaussians(width: int, height: int, centres: tuple[int, int]) -> tuple[Floats, Floats]:
    """The features of Araiza-Illan & Dodd eqs 4-5, in two factors: those of cell (x, y) are `across[x] * down[y]`.

    The centres form a lattice from corner to corner, and sigma is half their mean spacing. The bias follows them, and
    zeros pad the rest of the lanes.
    """
    sides = (width, height)
    spacings = [(side - 1) / max(count - 1, 1) for side, count in zip(sides, centres, strict=True)]
    sigma = max(sum(spacings) / 4, 0.5)
    lattice = np.indices(centres).reshape(2, -1)
    count = lattice.shape[1]
    across, down = (np.zeros((side, (count // LANES + 1) * LANES)) for side in sides)
    for factor, places, spacing in zip((across, down), lattice, spacings, strict=True):
        distances = np.arange(len(factor))[:, None] - places * spacing
        factor[:, :count], factor[:, count] = np.exp(-(distances**2) / (2 * sigma**2)), 1
    return across, down


def approximate(values: Floats, centres: tuple[int, int] = (6, 5)) -> Floats:
    """The network's least-squares fit to a map of `values`, such as rewards, indexed [y, x]."""
    across, down = gaussians(values.shape[1], values.shape[0], centres)
    normal = (across.T @ across) * (down.T @ down)
    weights = np.linalg.lstsq(normal, ((values @ across) * down).sum(axis=0))[0]
    return np.asarray((down * weights) @ across.T)


class Network(NamedTuple):
    """A vector of weights for each action."""

    weights: Floats  # [actions * features]: theta
    traces: Floats  # [actions * features]: e, once multiplied by `fading`
    fading: Floats  # [1]: decaying this one number spares a pass over the traces
    across: Floats  # [width, features]
    down: Floats  # [height, features]
    features: Floats  # [features]: phi of the state last looked at
    q: Floats  # [actions]: its values; after a random choice, only that of the action chosen
    alpha: float
    gamma: float
    decay: float  # gamma * lambda

    @classmethod
    def blank(cls, width: int, height: int, actions: int, settings: Settings) -> Self:
        across, down = gaussians(width, height, settings.centres)
        size = across.shape[1]
        weights, traces, features = _aligned(actions * size), _aligned(actions * size), _aligned(size)
        rates = settings.alpha, settings.gamma, settings.gamma * settings.trace_decay
        return cls(weights, traces, np.ones(1), across, down, features, np.zeros(actions), *rates)

    def begin(self, state: int, epsilon: float, bits: np.uint64) -> int:
        for i in range(len(self.traces)):
            self.traces[i] = 0
        self.fading[0] = 1
        return _choose(self, state, epsilon, bits)

    def advance(
        self, state: int, action: int, reward: float, reached: int, ended: bool, epsilon: float, bits: np.uint64
    ) -> int:
        """e += phi(s); theta += alpha (r + gamma Q(s', a') - Q(s, a)) e; e *= gamma lambda: eqs 2-3."""
        size, fading = len(self.features), self.fading[0]
        expected = _value(self, action)
        for block in range(0, size, LANES):
            add_scaled(self.traces, action * size + block, self.features, block, 1 / fading)
        following = _choose(self, reached, epsilon, bits)
        error = reward + (0.0 if ended else self.gamma * self.q[np.uintp(following)]) - expected
        step = self.alpha * fading * error
        if step:
            for block in range(0, len(self.weights), LANES):
                add_scaled(self.weights, block, self.traces, block, step)
        self.fading[0] = fading = fading * self.decay
        if fading < _FAINT:
            for i in range(len(self.traces)):
                trace = self.traces[i] * fading
                self.traces[i] = trace if abs(trace) > _FAINT else 0.0
            self.fading[0] = 1
        return following

    def action_values(self) -> Floats:
        weights = self.weights.reshape(len(self.q), -1).T
        with np.errstate(invalid="ignore", over="ignore"):  # the caller reports divergence
            return np.asarray(self.across @ (self.down[:, :, None] * weights)).reshape(-1, len(self.q))

    @property
    def turns_at_once(self) -> int:
        return max((1 << 28) // len(self.weights), 1)


def _aligned(size: int) -> Floats:
    """Zeros that begin on a cache line, so that no vector straddles two."""
    room = np.zeros(size + 8)
    return room[-room.ctypes.data % 64 // 8 :][:size]


@inlined
def _value(network: Network, action: int) -> float:
    size = len(network.features)
    value = dot(network.weights, action * size, network.features, 0)
    for block in range(LANES, size, LANES):
        value += dot(network.weights, action * size + block, network.features, block)
    return float(value)


@inlined
def _choose(network: Network, state: int, epsilon: float, bits: np.uint64) -> int:
    """Look at a state, and choose epsilon-greedily with ties broken at random."""
    width, size = network.across.shape
    y, x = divmod(np.uint32(state), np.uint32(width))
    for block in range(0, size, LANES):
        multiply(network.features, block, network.across, x * size + block, network.down, y * size + block)
    actions = len(network.q)
    if fraction(bits) < epsilon:
        greedy = pick(bits, actions)
        network.q[np.uintp(greedy)] = _value(network, greedy)
        return greedy
    best, runner_up, worst, greedy = -np.inf, -np.inf, np.inf, 0
    for action in range(actions):
        network.q[action] = value = _value(network, action)
        greedy = action if value > best else greedy
        best, runner_up, worst = max(best, value), max(runner_up, min(best, value)), min(worst, value)
    if best > runner_up:
        return greedy
    return pick(bits, actions) if best == worst else _any_best(network.q, best, bits)


@inlined
def _any_best(q: Floats, best: float, bits: np.uint64) -> int:
    """One of the actions that tie, at random."""
    leaders = count = 0  # four bits for each of at most nine
    for action in range(len(q)):
        leaders |= (action * (q[action] == best)) << 4 * count
        count += q[action] == best
    return int(leaders >> 4 * pick(bits, count) & 15)
