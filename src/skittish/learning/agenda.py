"""Propagates changes of value backward through a model, touching only the states that they concern."""

from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from skittish._jit import dispatched, inlined, signed
from skittish.learning.model import Model


class Agenda(NamedTuple):
    """The states whose values may be out of date, oldest first."""

    ring: NDArray[np.uint32]  # its length is a power of two
    listed: NDArray[np.bool_]  # [states]
    ends: NDArray[np.int64]  # [2]: how many have been taken off, and put on

    @classmethod
    def blank(cls, states: int) -> Self:
        return cls(np.empty(1 << states.bit_length(), np.uint32), np.zeros(states, np.bool_), np.zeros(2, np.int64))


@inlined
def put(agenda: Agenda, state: int) -> None:
    agenda.ring[np.uintp(agenda.ends[1] & len(agenda.ring) - 1)] = state
    agenda.ends[1] += not agenda.listed[state]
    agenda.listed[state] = True


@inlined
def put_sources(agenda: Agenda, model: Model, state: int) -> None:
    """Put on the agenda every state that leads to this one."""
    at = model.inbound[state]
    while at:
        put(agenda, model.outcomes[at]["source"])
        at = model.outcomes[at]["cousin"]


@inlined
def take(agenda: Agenda) -> int:
    state = agenda.ring[np.uintp(agenda.ends[0] & len(agenda.ring) - 1)]
    agenda.ends[0] += 1
    agenda.listed[state] = False
    return signed(state)


@inlined
def waiting(agenda: Agenda) -> int:
    return int(agenda.ends[1] - agenda.ends[0])


class Planner(Protocol):
    def back_up(self, state: int) -> bool:
        """Work a state's value out again. Returns whether it changed enough to matter."""


@dispatched
def back_up(planner: Planner, state: int) -> bool:
    return planner.back_up(state)


@inlined
def propagate(planner: Planner, model: Model, agenda: Agenda, budget: int) -> None:
    """Back up at most `budget` states of the agenda, passing each change on to the states that lead there."""
    while budget and waiting(agenda):
        budget -= 1
        state = take(agenda)
        if back_up(planner, state):
            put_sources(agenda, model, state)
