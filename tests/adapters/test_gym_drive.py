import copy
import math
from dataclasses import replace

import numpy as np
import pytest

import skittish as sk

gymnasium = pytest.importorskip("gymnasium")
from gymnasium.utils.env_checker import check_env, data_equivalence  # noqa: E402

from skittish.adapters.gym import NavigatorPolicy, as_controller  # noqa: E402

DRIVE = "skittish/Drive-v0"
ROOM = sk.DriveScenario(
    sk.Grid(np.zeros((8, 12)), resolution=0.5),
    (1, 2),
    (4, 2),
    lidar=sk.Lidar(beams=4, range=4, noise=0),
    tracker=sk.Tracker(noise=0),
)
HUNTED = replace(ROOM, movers=[sk.Actor("chaser", (5, 3.5)), sk.Actor("still", (3, 1))], limit=6)
SMALL = {"size": 10, "opponents": [0, 2], "levels": 3}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{"lidar": None}, {"tracker": None, "chassis": sk.Chassis(holonomic=True)}])
def test_gymnasiums_checker(settings):
    check_env(gymnasium.make(DRIVE, **SMALL, **settings).unwrapped)


def test_an_observation_worked_by_hand():
    game = replace(ROOM, start=(1, 2, math.pi / 2), goal=(4, 2, math.pi), movers=[sk.Actor("still", (1, 3))])
    env = gymnasium.make(DRIVE, scenario=game)
    velocity, goal, route, facing, movers, scan = np.split(env.reset()[0], [3, 6, 8, 10, 34])
    assert [*velocity, *goal, *facing] == pytest.approx([0, 0, 0, 0, -1, 1 / 4, 0, 1], abs=1e-6)
    assert route == pytest.approx([0, -1], abs=0.4)
    assert movers == pytest.approx([1, 0, 1 / 2] + [0] * 21, abs=1e-6)
    assert scan == pytest.approx([2 / 4, 1, 0.75 / 4, 1 / 4])  # behind, to the right, ahead and to the left
    assert env.step([1, -1])[0][:3] == pytest.approx([0.1 / 0.5, 0, -0.3 / 1.5])


@pytest.mark.parametrize(
    ("game", "action", "ending"),
    [
        (ROOM, [1, 0], (1, True, False, "won")),
        (replace(ROOM, start=(1, 2, 3)), [1, 0], (-1, True, False, "crashed")),
        (replace(HUNTED, limit=None), [0, 0], (-1, True, False, "caught")),
        (replace(ROOM, limit=1), [0, 1], (0, False, True, "late")),
        (replace(ROOM, goal=None, limit=1), [0, 1], (1, True, False, "won")),
    ],
)
def test_endings(game, action, ending):
    env, envs, info = gymnasium.make(DRIVE, scenario=game), gymnasium.make_vec(DRIVE, 1, scenario=game), {}
    env.reset(), envs.reset()
    while not info:
        (_, *alone, info), (_, *batched, _) = env.step(action), envs.step([action])
    assert (*alone, info["outcome"]) == (*(part[0] for part in batched), info["outcome"]) == ending


def test_the_kernel_plays_as_separate_environments_do():
    native, separate = (
        gymnasium.make_vec(DRIVE, 3, mode, scenario=HUNTED, shaping=1, max_episode_steps=50) for mode in (None, "sync")
    )
    assert type(native).__name__ == "VectorDriveEnv"
    assert data_equivalence(native.reset(seed=0)[0], separate.reset(seed=0)[0])
    for actions in np.random.default_rng(0).uniform([0, -1], [1.5, 1], (120, 3, 2)):
        assert data_equivalence(native.step(actions)[:4], separate.step(actions)[:4])
    assert native.sensed_by(1)[:3] == separate.get_attr("sensed")[1][:3]


def test_levels_are_those_of_deal_and_a_batch_shares_them():
    envs = gymnasium.make_vec(DRIVE, 4, split="test", size=10, replays=2, render_mode="ansi")
    envs.reset(seed=0)
    a, b, c, d = envs.get_attr("scenario")
    assert a is b != c is d
    envs.reset(options={"level": 5})
    rules = {"chassis": a.chassis, "lidar": a.lidar}
    assert envs.scenario_of(2) == sk.deal("scatter", 7, size=10, opponents=2, kinds="person", speeds=0.5, **rules)
    assert len(set(envs.render())) == 4


def test_a_copy_of_a_batch_plays_on_as_the_original_does():
    envs = gymnasium.make_vec(DRIVE, 2, size=10, max_episode_steps=2, replays=3)
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    for _ in range(7):
        assert data_equivalence(envs.step(np.ones((2, 2))), twin.step(np.ones((2, 2))))


@pytest.mark.parametrize("lag", [0, 0.2])
def test_the_expert_drives_as_it_does_in_the_simulator(lag):
    game = replace(ROOM, goal=(2, 2.5), lidar=ROOM.lidar._replace(lag=lag))
    envs, steps, won = gymnasium.make_vec(DRIVE, 1, scenario=game), 0, False
    expert, (observations, _) = NavigatorPolicy(envs, "dwa"), envs.reset(seed=0)
    while not won and steps < 200:
        (observations, _, (won,), *_), steps = envs.step(expert(observations)), steps + 1
    assert steps == sk.run(game, "dwa").ticks


@pytest.mark.parametrize("beams", [4, 360])
def test_a_policy_drives_a_game_as_it_plays_the_episode_whatever_the_lidar(beams):
    def policy(observation):
        return [observation[-2], observation[7] - observation[11] / 3 + observation[-1] - observation[2]]

    env = gymnasium.make(DRIVE, scenario=HUNTED)
    (observation, info), poses = env.reset(), []
    while not info:
        observation, *_, info = env.step(policy(observation))
        poses.append(env.unwrapped.sensed.pose)
    trace = sk.run(replace(HUNTED, lidar=sk.Lidar(beams, range=9, noise=0)), as_controller(policy, env))
    assert trace.outcome == info["outcome"]
    assert trace.robots[1:, 0] == pytest.approx(np.array(poses), abs=1e-4)


@pytest.mark.parametrize("action", [[1], [1, 0, 0], [math.nan, 0], "go", None])
def test_a_bad_action_is_refused(action):
    env, envs = gymnasium.make(DRIVE, scenario=ROOM).unwrapped, gymnasium.make_vec(DRIVE, 2, scenario=ROOM)
    env.reset(), envs.reset()
    for step, actions in ((env.step, action), (envs.step, [action] * 2)):
        with pytest.raises(sk.SkittishError, match=r"\(forward, turn\)"):
            step(actions)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"scenario": "lure"}, "in metres"),
        ({"scenario": replace(ROOM, teammates=[(1, 1)])}, "one robot"),
        ({"scenario": replace(ROOM, goal=(1, 2))}, "nothing to play"),
        ({"scenario": replace(ROOM, clutter=[((2, 0), (3, 4))])}, "no route"),
        ({"dificulty": "hard"}, "did you mean 'difficulty'"),
        ({"chassis": None}, "Chassis"),
    ],
)
def test_mistakes_are_named(settings, complaint):
    with pytest.raises(sk.SkittishError, match=complaint):
        gymnasium.make(DRIVE, **settings)


def test_a_policy_sees_a_turned_lidars_beams_in_the_robots_frame():
    shown = []
    build = as_controller(lambda observation: shown.append(observation) or [0, 0], gymnasium.make(DRIVE, scenario=ROOM))
    facing_left = sk.Scan([1, 2, 3, 0.5], 0, math.pi / 2, 9, mount=(0, 0, math.pi / 2))
    build(ROOM.grid, ROOM.goal, ROOM.chassis).step(0, (1, 2, 0), scan=facing_left)
    assert (4 * shown[0][-4:]).tolist() == [2, 3, 0.5, 1]  # behind, to the right, ahead and to the left
