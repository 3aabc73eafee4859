import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import skittish as sk
from skittish.world.moves import MOVES, STAY

gymnasium = pytest.importorskip("gymnasium")
from gymnasium.utils.env_checker import check_env, data_equivalence  # noqa: E402

from skittish.adapters.gym import NavigatorPolicy  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:.*out of date")

EVADE, SEARCH = "skittish/Evade-v0", "skittish/Search-v0"
EAST, WEST = MOVES.index((1, 0)), MOVES.index((-1, 0))
HALL = sk.Grid(np.zeros((1, 6)))
OPEN = sk.Grid(np.zeros((9, 12)))
BUSY = sk.Scenario(
    OPEN.replace(np.where(np.arange(108).reshape(9, 12) % 7 == 5, 100, 0)),
    (0, 0),
    (11, 8),
    [sk.Opponent("interceptor", (10, 0), 0.5), sk.Opponent("guard", (9, 8), 0.7)],
    obstacles=[sk.Obstacle((1, 8), [(6, 8)])],
    limit=25,
)
FALLING = sk.Scenario(HALL, (0, 0), (5, 0), collapses=[sk.Collapse(2, [(2, 0)])])
TEAM = sk.Scenario(HALL, (0, 0), (5, 0), teammates=[(2, 0)])


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium",
        "import skittish; assert not {'gymnasium', 'numpy'} & set(sys.modules); import gymnasium",
        "import skittish, importlib.util; importlib.util.find_spec('gymnasium'); import gymnasium.spaces",
    ],
)
def test_every_import_order_registers_the_ids(imports):
    program = f"import sys; {imports}; import skittish; gymnasium.spec('{EVADE}'); gymnasium.spec('{SEARCH}')"
    subprocess.run([sys.executable, "-W", "error", "-c", program], check=True)


@pytest.mark.parametrize(("module", "extra"), [("gym", "gymnasium"), ("zoo", "pettingzoo")])
def test_a_missing_extra_gives_its_install_command(module, extra):
    program = f"import sys; sys.modules['{extra}'] = None; import skittish.adapters.{module}"
    assert 'pip install ".[' in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr


@pytest.mark.filterwarnings("error", "ignore:.*out of date")
@pytest.mark.parametrize(
    ("name", "settings"),
    [(EVADE, {}), (SEARCH, {}), *((EVADE, {"scenario": game}) for game in (BUSY, FALLING, TEAM))],
)
def test_gymnasiums_checker(name, settings):
    check_env(gymnasium.make(f"skittish:{name}", **settings).unwrapped)


def test_an_observation_worked_by_hand():
    game = sk.Scenario(sk.Grid([[0, 0, 0], [0, 1, 0]]), (0, 0), (2, 1), [sk.Opponent("still", (2, 0))])
    observation, _ = gymnasium.make(EVADE, scenario=game).reset()
    view = np.ones((7, 7), int)
    view[3:5, 3:6] = [[3, 0, 4], [0, 1, 2]]
    expected = {"view": view.tolist(), "robot": [0, 0], "goal": [2, 1], "hazards": [[2, 0]], "tick": [0]}
    assert {key: part.tolist() for key, part in observation.items()} == expected


@pytest.mark.parametrize(
    ("game", "action", "ticks", "ending"),
    [
        (sk.Scenario(HALL, (0, 0), (5, 0)), EAST, 5, (1, True, False, {"outcome": "won"})),
        (sk.Scenario(HALL, (0, 0), (5, 0), limit=3), WEST, 3, (0, False, True, {"outcome": "late"})),
        (sk.Scenario(HALL, (0, 0), limit=3), STAY, 3, (1, True, False, {"outcome": "won"})),
        (
            sk.Scenario(HALL, (0, 0), None, [sk.Opponent("chaser", (4, 0))]),
            STAY,
            4,
            (-1, True, False, {"outcome": "caught"}),
        ),
        (FALLING, STAY, 2, (0, True, False, {"outcome": "no-route"})),
        (FALLING, EAST, 2, (-1, True, False, {"outcome": "caught"})),
    ],
)
def test_endings(game, action, ticks, ending):
    env, envs = gymnasium.make(EVADE, scenario=game), gymnasium.make_vec(EVADE, 2, scenario=game)
    env.reset(), envs.reset()
    assert [env.step(action)[1:] for _ in range(ticks)] == [(0, False, False, {})] * (ticks - 1) + [ending]
    with pytest.raises(sk.SkittishError, match="reset"):
        env.step(action)
    observations, *last = [envs.step([action] * 2)[:4] for _ in range(ticks)][-1]
    assert [part.tolist() for part in last] == [[value] * 2 for value in ending[:3]]
    assert envs.step(NavigatorPolicy(envs, "shortest")(observations))[0]["tick"].tolist() == [[0], [0]]


def test_an_observation_shows_what_the_simulator_lets_a_robot_know_and_no_more():
    game = replace(BUSY, sight=3, hidden=True, start=(7, 5))
    env, world, rng = gymnasium.make(EVADE, scenario=game), sk.Simulator(game), np.random.default_rng(0)
    for seed in range(20):
        (observation, _), _ = env.reset(), world.reset(seed)
        while world.outcome is None:
            percept, corner = world.sense(), observation["robot"] - 3
            floor = {tuple(cell) for cell in np.argwhere(~np.isin(observation["view"], (-1, 1)))[:, ::-1] + corner}
            assert floor == set(map(tuple, percept.free))
            assert [tuple(at) for at in observation["hazards"] if at[0] >= 0] == percept.opponents + percept.obstacles
            assert tuple(observation["goal"]) == (game.goal if game.goal in floor else (-1, -1))
            there = rng.choice(game.grid.options(world.robots[0]))
            observation = env.step(MOVES.index(tuple(there - world.robots[0])))[0]
            world.step(there)


@pytest.mark.parametrize("game", [BUSY, replace(BUSY, sight=4, hidden=True)])
def test_the_kernel_plays_as_separate_environments_do(game):
    native, separate = (gymnasium.make_vec(EVADE, 5, mode, scenario=game) for mode in (None, "sync"))
    assert type(native).__name__ == "VectorGameEnv"
    assert native.observation_space == separate.observation_space
    assert data_equivalence(native.reset(seed=0)[0], separate.reset(seed=0)[0])
    for actions in np.random.default_rng(0).choice([0, 0, 1, 1, 4, 4, 2, 3, 5, 6, 7, 8], (200, 5)):
        assert data_equivalence(native.step(actions)[:4], separate.step(actions)[:4])


@pytest.mark.parametrize("steps", [1, 5, 6, -1])
@pytest.mark.parametrize("game", [sk.Scenario(HALL, (0, 0), (5, 0)), sk.Scenario(HALL, (0, 0), limit=6), FALLING])
def test_max_episode_steps_truncates_as_gymnasiums_own_wrapper_does(game, steps):
    native, separate = (
        gymnasium.make_vec(EVADE, 2, mode, scenario=game, max_episode_steps=steps) for mode in (None, "sync")
    )
    native.reset(), separate.reset()
    for _ in range(15):
        assert data_equivalence(native.step([EAST, STAY])[:4], separate.step([EAST, STAY])[:4])


def test_each_game_of_a_batch_is_played_under_its_own_goal():
    envs = gymnasium.make_vec(EVADE, 30, opponents=["guard"], render_mode="ansi")
    policy, (observations, _) = NavigatorPolicy(envs, "shortest"), envs.reset(seed=1)
    places = zip(observations["robot"], observations["goal"], observations["hazards"][:, 0], strict=True)
    games = [sk.Scenario(envs.scenario.grid, a, b, [sk.Opponent("guard", at, 0.75)]) for a, b, at in places]
    assert len({game.goal for game in games}) > 10
    steps = [(observations := (step := envs.step(policy(observations)))[0], *step[1:]) for _ in range(60)]
    for i, trace in enumerate(sk.run(game, "shortest") for game in games):
        assert [step[0]["hazards"][i].tolist() for step in steps[: trace.ticks]] == trace.hazards[1 : 60 + 1].tolist()
    assert len(envs.render()) == 30


def test_one_seed_gives_one_batch_and_results_are_not_overwritten():
    def play(seed):
        envs = gymnasium.make_vec(EVADE, 8, opponents=["erratic", "patroller"])
        return [envs.reset(seed=seed)[0]] + [envs.step(np.full(8, tick % 9))[0] for tick in range(40)]

    assert data_equivalence(first := play(0), play(0))
    assert not data_equivalence(first, play(1))
    assert first[0]["tick"].max() == 0


@pytest.mark.parametrize("name", [EVADE, SEARCH])
def test_a_policy_plays_as_the_navigator_does_in_the_simulator(name):
    env = gymnasium.make(name, levels=4)
    policy = NavigatorPolicy(env)
    for seed in range(3):
        observation, info = env.reset(seed=seed)
        path = [tuple(observation["robot"])]
        while not info:
            observation, *_, info = env.step(policy(observation))
            path.append(tuple(observation["robot"]))
        trace = sk.run(env.unwrapped.scenario)
        assert (path, info["outcome"]) == (trace.path, trace.outcome)


def test_teammates_neither_share_nor_swap_cells():
    env = gymnasium.make(EVADE, scenario=TEAM)
    env.reset()
    turns = [(EAST, WEST), (EAST, STAY), (EAST, WEST), (EAST, STAY), (EAST, EAST)]
    assert [env.step(turn)[0]["robot"][:, 0].tolist() for turn in turns] == [[0, 2], [1, 2], [1, 2], [1, 2], [2, 3]]


def test_a_map_file_keeps_its_marked_start_and_goal(tmp_path):
    (tmp_path / "yard.txt").write_text("S....\n.##..\n....G\n")
    (tmp_path / "game.yaml").write_text("{map: yard.txt, start: [1, 0], goal: [3, 2]}")
    observation, _ = gymnasium.make(EVADE, map=tmp_path / "yard.txt").reset()
    assert (observation["robot"].tolist(), observation["goal"].tolist()) == ([0, 0], [4, 2])
    assert gymnasium.make(EVADE, scenario=str(tmp_path / "game.yaml")).reset()[0]["robot"].tolist() == [1, 0]


def test_rendering():
    def frame(mode):
        env = gymnasium.make(EVADE, scenario=BUSY, render_mode=mode)
        env.reset()
        return env.render()

    assert [frame("ansi").count(mark) for mark in "@GXO"] == [1, 1, 2, 1]
    assert frame("rgb_array").shape == (9 * 42, 12 * 42, 3)


@pytest.mark.parametrize("action", [9, -1, 1.0, "east", None, [1], 2**70])
def test_a_bad_action_is_refused(action):
    env, envs = gymnasium.make(EVADE, levels=1).unwrapped, gymnasium.make_vec(EVADE, 2, levels=1)
    env.reset(), envs.reset()
    with pytest.raises(sk.SkittishError, match="from 0 to 8"):
        env.step(action)
    with pytest.raises(sk.SkittishError, match="from 0 to 8"):
        envs.step([action, action])


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"scenario": BUSY, "map": HALL}, "not both"),
        ({"opponents": ["chasr"]}, "did you mean 'chaser'"),
        ({"opponents": 2}, "list of kinds"),
        ({"map": sk.Grid([[0, 1, 0]])}, "no room"),
        ({"scenario": sk.Scenario(sk.Grid([[0, 1, 0]]), (0, 0), (2, 0))}, "no route"),
        ({"scenario": sk.Scenario(HALL, (0, 0), (0, 0))}, "starts on the goal"),
        ({"levels": 0}, "levels"),
    ],
)
def test_mistakes_are_named(settings, complaint):
    with pytest.raises(sk.SkittishError, match=complaint):
        gymnasium.make(EVADE, **settings)


def test_a_view_shows_what_has_collapsed_since_the_robot_last_stood_there():
    env = gymnasium.make(EVADE, scenario=sk.Scenario(OPEN, (0, 0), sight=2, collapses=[sk.Collapse(1, [(1, 0)])]))
    views = [env.reset()[0]["view"], env.step(STAY)[0]["view"], env.reset()[0]["view"]]
    assert [view[2, 3:].tolist() for view in views] == [[0, 0], [1, -1], [0, 0]]
