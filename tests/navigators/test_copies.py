import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import skittish as sk


def reasons(decision):
    return decision._replace(route=decision.route.tolist())


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
@pytest.mark.parametrize(
    ("size", "rules"), [(24, {}), (100, {}), (24, {"sight": 6, "mapped": False, "hidden": True})], ids=str
)
def test_a_copy_decides_as_the_original_did_whatever_was_played_in_between(clone, size, rules):
    game = sk.deal("scatter", 3, size=size, opponents=12 if size > 24 else 3, speeds=0.5, **rules)
    grid = sk.Grid.unmapped(size, size) if rules else game.grid
    world, percepts, decisions = sk.Simulator(game), [], []
    navigator = sk.Navigator(grid, None if rules else game.goal, sight=game.sight, budget=20_000)

    def step(navigator, position, percept):
        navigator.observe(percept.free, percept.blocked)
        return reasons(navigator.step(position, percept.opponents))

    while world.outcome is None and world.tick < 30:
        if world.tick == 6:
            saved = clone(navigator)
        percepts.append((world.robots[0], world.sense()))
        decisions.append(step(navigator, *percepts[-1]))
        world.step(decisions[-1].cell)
    assert any(decision.work for decision in decisions[6:])

    def replay(twin):
        return [step(twin, *percept) for percept in percepts[6:]]

    with ThreadPoolExecutor(1) as fresh:  # a new thread has no distances cached
        assert fresh.submit(replay, clone(saved)).result() == replay(saved) == decisions[6:]


def test_a_copied_team_or_crowd_decides_as_the_original():
    grid, hunter = sk.Grid([[0] * 16] * 16), [(8, 8)]
    for group in (sk.Team(grid, 2, (15, 15), budget=10_000), sk.Crowd(grid)):
        cells = [decision.cell for decision in group.step([(3, 3), (4, 6)], hunter)]
        twin = pickle.loads(pickle.dumps(group))
        assert [*map(reasons, twin.step(cells, hunter))] == [*map(reasons, group.step(cells, hunter))]
