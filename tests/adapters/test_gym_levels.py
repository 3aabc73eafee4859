"""The `v1` environments: their levels, relative observations and shaping."""

import numpy as np
import pytest
from scipy.stats import ks_2samp

import skittish as sk
from skittish.world.fields import tick_field
from skittish.world.moves import MOVES, STAY

gymnasium = pytest.importorskip("gymnasium")
from gymnasium.utils.env_checker import check_env  # noqa: E402

from skittish.adapters.gym import NavigatorPolicy, as_navigator  # noqa: E402

EVADE, SEARCH = "skittish/Evade-v1", "skittish/Search-v1"
EAST, SOUTH, WEST = (MOVES.index(shift) for shift in ((1, 0), (0, 1), (-1, 0)))
HALL = sk.Grid(np.zeros((1, 6)))
ROOMS = sk.generate_map("rooms", 22, 14)
MIXED = {
    "map": ["scatter", "rooms", "maze", "warehouse"],
    "size": [9, 17],
    "opponents": [0, 1, 3],
    "kinds": ["chaser", "interceptor", "guard", "patroller"],
    "speeds": [0.5, 1.5],
}


def restless(observation):
    """A policy that any change in an observation changes."""
    return int(np.abs(observation * np.arange(len(observation)) * 1e3).sum()) % 9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (EVADE, {"shaping": True}),
        (SEARCH, {"difficulty": "medium", "split": "test"}),
        (EVADE, {"scenario": "team"}),
        (EVADE, MIXED | {"observation": "absolute"}),
    ],
)
def test_gymnasiums_checker(name, settings):
    check_env(gymnasium.make(name, **settings).unwrapped)


def test_an_observation_worked_by_hand():
    opponents = [sk.Opponent("still", (4, 0)), sk.Opponent("still", (0, 2))]
    game = sk.Scenario(sk.Grid([[0, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 0]]), (0, 0), (4, 1), opponents)
    observation, _ = gymnasium.make(EVADE, scenario=game).reset()
    goal, robot, hazards, route, danger, walls = (part.tolist() for part in np.split(observation, [3, 6, 18, 26, 35]))
    assert (goal, robot, hazards) == ([1, 0.25, 0.25], [0] * 3, [0, 1, 0.5, 1, 0, 0.25] + [0] * 6)
    assert route == [1, -1, 0, 0, 0, 0, 0, 0]
    assert danger == pytest.approx([1 / 3, 2 / 3] + [1 / 3] * 7)
    assert np.reshape(walls, (7, 7))[2:5, 2:6].tolist() == [[1, 1, 1, 1], [1, 0, 0, 0], [1, 0, 1, 0]]


def test_a_searcher_is_shown_its_trail_and_no_goal_or_route_until_it_has_seen_the_goal():
    env = gymnasium.make(SEARCH, scenario=sk.Scenario(HALL, (0, 0), (3, 0), sight=1, hidden=True))
    for _ in range(2):
        steps = [env.reset()[0], *(env.step(move)[0] for move in (EAST, EAST, WEST))]
        assert [step[:3].tolist() for step in steps] == [[0, 0, 0], [0, 0, 0], [1, 0, 1], [1, 0, 0.5]]
        assert not np.any([step[18:26] for step in steps])
        assert steps[-1][-6:-3] == pytest.approx([1 / 2, 2 / 3, 1 / 2])


def test_every_episode_of_a_batch_has_a_new_map_and_none_is_a_test_level():
    envs, maps = gymnasium.make_vec(EVADE, 16), []
    envs.reset(seed=0)
    while len(maps) < 100:
        ended = envs.step(np.full(16, STAY))[2]
        maps += [envs.scenario_of(game).grid.free.tobytes() for game in np.flatnonzero(ended)]
    test = gymnasium.make(EVADE, split="test").unwrapped
    for level in range(20):
        test.reset(options={"level": level})
        assert test.scenario == sk.deal("scatter", level, size=16, kinds="chaser", speeds=0.5)
        maps.append(test.scenario.grid.free.tobytes())
    assert len(set(maps)) == len(maps)


@pytest.mark.parametrize("settings", [MIXED, {"map": ROOMS, "opponents": 2}])
def test_training_levels_are_like_test_levels(settings):
    def figures(split):
        levels = gymnasium.make(EVADE, split=split, **settings).unwrapped.levels
        for game in map(levels.game, levels.numbers[:300]):
            grid = game.grid
            to_goal, from_start = (tick_field(grid.exits, grid.width, grid.index(at)) for at in (game.goal, game.start))
            trip, lairs = to_goal[grid.index(game.start)], [grid.index(each.at) for each in game.opponents]
            assert 2 * to_goal[grid.free.ravel()].max() <= 3 * trip
            assert all(0 < to_goal[lair] < trip <= 3 * from_start[lair] for lair in lairs)
            assert len(set(lairs)) == len(lairs)
            yield grid.free.sum(), trip, len(lairs), from_start[lairs].sum(), sum(each.speed for each in game.opponents)

    assert ks_2samp(list(figures("train")), list(figures("test"))).pvalue.min() > 0.005


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        (EVADE, MIXED),
        (EVADE, MIXED | {"levels": 12, "limit": 20}),
        (EVADE, MIXED | {"levels": 12, "split": "test", "kinds": ["chaser", "interceptor"]}),
        (EVADE, {"map": ROOMS, "opponents": 2, "kinds": ["interceptor", "guard"], "neighbours": 4}),
        (EVADE, {"size": [63, 70], "map": "rooms", "opponents": 2, "kinds": ["chaser", "interceptor"], "speeds": 2}),
        (EVADE, {"map": sk.Grid(np.zeros((12, 14)), resolution=0.1), "radius": 0.1, "opponent_radius": 0.35}),
        (SEARCH, {"opponents": 1, "size": 9, "map": "maze", "sight": 3}),
    ],
)
def test_a_batch_plays_each_level_as_the_simulator_plays_its_scenario(name, settings):
    envs = gymnasium.make_vec(name, 6, shaping=0.5, **settings)
    envs.reset(seed=0)
    for _ in range(20):  # leaves behind what it may
        envs.step(np.arange(6))
    first, _ = envs.reset(options={"level": 3})
    games, actions = envs.get_attr("scenario"), np.random.default_rng(0).integers(9, size=(250, 6))
    steps = [envs.step(batch) for batch in actions]
    for i, game in enumerate(games):
        env = gymnasium.make(name, scenario=game, shaping=0.5)
        assert np.array_equal(env.reset()[0], first[i])
        for batch, (observations, *rest, infos) in zip(actions, steps, strict=True):
            observation, *others, info = env.step(batch[i])
            assert (observation.tolist(), *others) == (observations[i].tolist(), *(part[i] for part in rest))
            assert (info.get("is_success", False), bool(info)) == (infos["is_success"][i], infos["_is_success"][i])
            if info:
                break


@pytest.mark.parametrize("split", ["train", "test"])
def test_a_level_can_be_asked_for(split):
    env, envs = gymnasium.make(EVADE, split=split, levels=5), gymnasium.make_vec(EVADE, 3, split=split, levels=5)
    singly = [env.reset(options={"level": level})[0] for level in (3, 4, 0)]
    assert np.array_equal(envs.reset(options={"level": 3})[0], singly)
    assert len({env.reset(seed=seed)[0].tobytes() for seed in range(40)}) == 5
    with pytest.raises(sk.SkittishError, match="at most 4"):
        env.reset(options={"level": 5})


@pytest.mark.parametrize("moves", [[EAST] * 5, [EAST, WEST, SOUTH, *[EAST] * 5], [STAY] * 10])
def test_shaping_adds_the_same_to_every_discounted_return(moves):
    game = sk.Scenario(sk.Grid(np.zeros((1, 12))), (5, 0), (10, 0), [sk.Opponent("chaser", (0, 0), 0.5)])
    returns = []
    for shaping in (0, 2):
        env = gymnasium.make(EVADE, scenario=game, shaping=shaping, gamma=0.9)
        env.reset()
        steps = [env.step(move) for move in moves]
        assert steps[-1][2]
        returns.append(sum(0.9**tick * step[1] for tick, step in enumerate(steps)))
    assert returns[1] - returns[0] == pytest.approx(2)


def test_python_opponents_are_played_one_game_at_a_time():
    envs = gymnasium.make_vec(EVADE, 2, kinds=lambda view: view.position)
    first, _ = envs.reset(seed=0)
    assert np.array_equal(envs.step([STAY] * 2)[0], first)
    assert NavigatorPolicy(envs, "shortest")(first).shape == (2,)


@pytest.mark.parametrize("name", [EVADE, SEARCH])
def test_the_expert_plays_each_new_map_as_it_does_in_the_simulator(name):
    env = gymnasium.make(name)
    expert = NavigatorPolicy(env, "costmap" if name == EVADE else "skittish")
    for seed in range(2):
        (observation, info), ticks = env.reset(seed=seed), 0
        while not info:
            (observation, *_, info), ticks = env.step(expert(observation)), ticks + 1
        trace = sk.run(env.unwrapped.scenario, "costmap" if name == EVADE else "skittish")
        assert (ticks, info["outcome"]) == (trace.ticks, trace.outcome)


@pytest.mark.parametrize(("name", "settings"), [(EVADE, {"opponents": 6}), (SEARCH, {"opponents": 1, "limit": 60})])
def test_a_policy_plays_a_game_as_it_plays_the_episode(name, settings):
    env = gymnasium.make(name, **settings)
    for seed in range(5):
        (observation, info), path = env.reset(seed=seed), []
        while not info:
            observation, *_, info = env.step(restless(observation))
            path.append(tuple(env.unwrapped.sensed["robot"]))
        trace = sk.run(env.unwrapped.scenario, as_navigator(restless, name, name="mine"))
        assert (trace.path[1:], trace.outcome, trace.navigator) == (path, info["outcome"], "mine")


def test_a_policy_of_absolute_observations_is_a_navigator_too():
    game = sk.deal("scatter", 1, size=12, kinds="chaser")
    env = gymnasium.make(EVADE, observation="absolute", scenario=game)
    assert sk.run(game, as_navigator(NavigatorPolicy(env, "shortest"), env)).path == sk.run(game, "shortest").path


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"difficulty": "hardest"}, "did you mean 'hard'"),
        ({"split": "val"}, "train, test"),
        ({"speed": 1}, "did you mean 'speeds'"),
        ({"map": "romos"}, "did you mean 'rooms'"),
        ({"map": ROOMS, "size": 9}, "`size` applies only"),
        ({"cell_size": 1}, "does not apply"),
        ({"opponents": ["chaser"]}, "whole number"),
        ({"observation": "pixels"}, "absolute, relative"),
        ({"shaping": "yes"}, "shaping"),
        ({"scenario": "lurre"}, "did you mean 'lure'"),
        ({"scenario": "lobby"}, "Drive-v0"),
        ({"scenario": "lure", "difficulty": "hard"}, "not both"),
        ({"size": 2000, "opponents": 0}, "over the limit"),
    ],
)
def test_mistakes_are_named(settings, complaint):
    with pytest.raises(sk.SkittishError, match=complaint):
        gymnasium.make_vec(EVADE, 1024, **settings)


def test_a_bad_policy_is_refused():
    with pytest.raises(sk.SkittishError, match=r"model\.predict"):
        as_navigator(object())
    with pytest.raises(sk.SkittishError, match="use as_controller"):
        as_navigator(restless, "skittish/Drive-v0")
    with pytest.raises(sk.SkittishError, match="one of skittish's"):
        as_navigator(restless, "CartPole-v1")
    with pytest.raises(sk.SkittishError, match="only in cells"):
        sk.run(sk.example("lobby"), as_navigator(restless))
    with pytest.raises(sk.SkittishError, match="from 0 to 8"):
        sk.run(sk.example(), as_navigator(lambda observation: 9))
