import pickle

import numpy as np
import pytest

import skittish as sk
from skittish.world.moves import MOVES, STAY

pytest.importorskip("pettingzoo")
from pettingzoo.test import parallel_api_test, parallel_seed_test

from skittish.adapters.zoo import PursuitEnv, parallel_env

EAST, WEST = MOVES.index((1, 0)), MOVES.index((-1, 0))
HALL = sk.Grid(np.zeros((1, 12)))
CROWD = sk.Scenario(
    sk.Grid(np.zeros((8, 8))),
    (0, 0),
    (7, 7),
    [sk.Opponent("erratic", (7, 0), 0.5), sk.Opponent("chaser", (0, 7), 2)],
    teammates=[(1, 1)],
    collapses=[sk.Collapse(1, [(7, 0)])],
    sight=2,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "settings",
    [
        {"levels": 8},
        {"control": "robots", "task": "search", "levels": 8},
        {"control": "both", "scenario": CROWD},
        {"control": "both", "version": 1, "difficulty": "medium"},
        {"control": "both", "version": 1, "scenario": CROWD},
    ],
)
def test_pettingzoos_own_tests(settings):
    parallel_api_test(PursuitEnv(**settings))
    parallel_seed_test(lambda: PursuitEnv(**settings))


def test_observations_and_state_lie_in_their_spaces():
    env = PursuitEnv("both", scenario=CROWD)
    observations, _ = env.reset(seed=0)
    assert observations["robot_0"]["hazards"].tolist() == [[-1, -1], [-1, -1]]
    assert observations["pursuer_1"]["robot"].tolist() == [[0, 0], [1, 1]]
    assert [seen["self"].tolist() for seen in observations.values()] == [[0, 0], [1, 1], [7, 0], [0, 7]]
    while env.agents:
        observations = env.step(dict.fromkeys(env.agents, EAST))[0]
        assert all(env.observation_space(agent).contains(seen) for agent, seen in observations.items())
        assert env.state_space.contains(env.state())


def test_pursuers_see_the_navigators_move_first_so_they_can_do_all_that_ours_do():
    game = sk.Scenario(sk.generate_map("scatter", 12, seed=2), (0, 0), (11, 11), [sk.Opponent("chaser", (9, 9))])
    trace, env = sk.run(game, "costmap"), PursuitEnv("pursuers", "costmap", scenario=game)
    observations, _ = env.reset(seed=0)
    for tick in range(trace.ticks):
        assert tuple(observations["pursuer_0"]["robot"]) == trace.path[tick + 1]
        move = MOVES.index(tuple(trace.hazards[tick + 1, 0] - trace.hazards[tick, 0]))
        observations, *_, infos = env.step({"pursuer_0": move})
    assert infos == {"pursuer_0": {"outcome": trace.outcome}}


@pytest.mark.parametrize(("speed", "columns"), [(0.5, [8, 7, 7]), (3, [5, 2, 0])])
def test_a_pursuer_moves_at_its_speed_and_is_paid_for_a_catch(speed, columns):
    env = PursuitEnv("both", scenario=sk.Scenario(HALL, (0, 0), (11, 0), [sk.Opponent("still", (8, 0), speed)]))
    env.reset()
    steps = [env.step({"robot_0": STAY, "pursuer_0": WEST}) for _ in columns]
    assert [step[0]["pursuer_0"]["self"][0] for step in steps] == columns
    caught = columns[-1] == 0
    assert steps[-1][1] == {"robot_0": -caught, "pursuer_0": caught}
    assert bool(env.agents) != caught


def test_a_relative_observation_is_from_the_agents_own_cell_and_a_pursuers_route_leads_to_the_robot():
    env = parallel_env(
        "both", scenario=sk.Scenario(HALL, (2, 0), (11, 0), [sk.Opponent("still", (6, 0))]), shaping=True
    )
    robot, pursuer = env.reset()[0].values()
    assert (robot[3:9].tolist(), pursuer[3:9].tolist()) == ([0, 0, 0, 1, 0, 0.25], [-1, 0, 0.25, 0, 0, 0])
    assert (robot[18 + EAST], pursuer[18 + WEST], pursuer[18 + EAST]) == (1, 1, -1)
    rewards = env.step({"robot_0": EAST, "pursuer_0": STAY})[1]
    assert rewards["robot_0"] == -rewards["pursuer_0"] == pytest.approx((9 - 0.99 * 8) / 9)


def test_copies_play_different_levels():
    first, second = (pickle.loads(copy) for copy in [pickle.dumps(parallel_env("both"))] * 2)
    first.reset(), second.reset()
    assert first.scenario.grid != second.scenario.grid


def test_supersuit_flattens_and_vectorises():
    supersuit = pytest.importorskip("supersuit")
    one = supersuit.pettingzoo_env_to_vec_env_v1(supersuit.flatten_v0(parallel_env("both", opponents=2, limit=5)))
    envs = supersuit.concat_vec_envs_v1(one, 2)
    envs.reset(seed=0)
    steps = [envs.step(np.full(6, STAY)) for _ in range(10)]
    assert {step[0].shape for step in steps} == {(6, 84)}
    assert [step[3].all() for step in steps] == ([False] * 4 + [True]) * 2


def test_mistakes_are_named():
    with pytest.raises(sk.SkittishError, match="did you mean 'pursuers'"):
        PursuitEnv("pursuer")
    with pytest.raises(sk.SkittishError, match="no opponents"):
        PursuitEnv(opponents=[], levels=1)
    env = PursuitEnv("both", levels=1)
    with pytest.raises(sk.SkittishError, match="reset"):
        env.step({})
    env.reset()
    with pytest.raises(sk.SkittishError, match="no action was given for pursuer_0"):
        env.step({"robot_0": 0})
