"""The one channel between a game and its navigator. Only percepts pass through it."""

from collections.abc import Sequence
from typing import Any

from skittish.errors import SkittishError, call_checked
from skittish.navigators.decision import Decision
from skittish.navigators.registry import NavigatorSpec, make_navigator, navigator_name
from skittish.navigators.team import Team
from skittish.simulation.scenario import Scenario
from skittish.simulation.simulator import Percept
from skittish.world.moves import Cell


class Pilot:
    """Builds a navigator with what the scenario lets it know, and asks no more of it than the scenario needs."""

    def __init__(self, scenario: Scenario, navigator: NavigatorSpec, seed: int, **settings: Any) -> None:
        grid = scenario.grid if scenario.mapped else scenario.grid.blank()
        name = navigator_name(navigator)
        if scenario.sight is not None:
            settings["sight"] = scenario.sight
        self._goal = None if scenario.hidden else scenario.goal
        first = scenario.goals[0] if scenario.goals else self._goal
        self.navigator: Any = (
            Team(grid, len(scenario.starts), first, navigator=navigator, seed=seed, **settings)
            if scenario.teammates
            else make_navigator(navigator, grid, goal=first, seed=seed, **settings)
        )
        if scenario.goals:
            if not hasattr(self.navigator, "goals"):
                raise SkittishError(f"for several goals, navigator {name} must subclass BaseNavigator")
            self.navigator.visit, self.navigator.goals = scenario.visit, scenario.goals
        if scenario.reach > 1:  # at less, only a shared cell loses
            self.navigator.reach = scenario.reach
        hazards = "opponents, obstacles" if scenario.obstacles else "opponents"
        self._complaint = f"navigator {name} needs a method step(position, {hazards}), named just so"
        if (scenario.sight or scenario.collapses) and not hasattr(self.navigator, "observe"):
            raise SkittishError(f"with sight or collapses, navigator {name} needs a method observe(free, blocked)")

    def observe(self, percept: Percept) -> None:
        if len(percept.free) or len(percept.blocked):
            self.navigator.observe(free=percept.free, blocked=percept.blocked)
        if percept.goal != self._goal:
            self.navigator.goal = self._goal = percept.goal

    def decide(self, positions: Sequence[Cell], percept: Percept) -> tuple[Decision, ...]:
        if isinstance(self.navigator, Team):
            return tuple(self.navigator.step(positions, percept.opponents, percept.obstacles))
        extra = {"obstacles": percept.obstacles} if percept.obstacles else {}
        answer = call_checked(self._complaint, self.navigator.step, positions[0], opponents=percept.opponents, **extra)
        return (answer if isinstance(answer, Decision) else Decision(getattr(answer, "cell", answer)),)
