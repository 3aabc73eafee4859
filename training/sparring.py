"""Made-up opponents. Each has a few *moods*, drawn at random, and a cue on which it changes between them."""

import math

import numpy as np

from skittish._jit import inlined, signed, subroutine
from skittish._random import below, uniform
from skittish.dynamics.atlas import ticks_between
from skittish.dynamics.opponents import make_move
from skittish.dynamics.tactics import Tactic
from skittish.world.moves import STAY, allows, coordinates, offset, shift

_MOODS = 3
_WEIGH, _ROAM, _FLANK = range(len(Tactic), len(Tactic) + 3)  # tactics that the navigator has no model of
_CHANCE, _CLOCK, _NEAR_GOAL, _NEAR_ME, _APPROACHED, _NEAREST = range(6)  # cues

_MOOD = np.dtype(
    [
        *((name, "i8") for name in ("tactic", "amount", "radius")),  # as in a Behaviour
        *((name, "f8") for name in ("noise", "slack")),
        ("dwell", "i8"),  # moves for which it lasts
        ("side", "i8"),  # that it flanks on
        # The tastes of one that weighs its moves.
        *((name, "f8") for name in ("keen", "ring")),  # for being so many moves from the robot
        *((name, "f8") for name in ("homing", "arc")),  # for being within so many of the goal
        ("level", "f8"),  # more homing, once the robot has drawn level
        ("crow", "f8"),  # for nearness as the crow flies
        ("inertia", "f8"),
        ("shy", "f8"),  # of other opponents
        ("heat", "f8"),  # noise
    ]
)
MIND = np.dtype(
    [
        ("moods", _MOOD, _MOODS),
        ("count", "i8"),  # of moods in use: at ease, roused, tired
        *((name, "i8") for name in ("cue", "range")),
        ("grudge", "i8"),  # moves for which it stays roused
        ("grabs", "i8"),  # 1 if it takes a robot that is within reach, whatever its mood
        ("lag", "i8"),  # mean moves between looks at the robot
        *((name, "i8") for name in ("mood", "timer", "spot", "quarry")),  # these change as it plays
    ]
)

# A tactic, its share of moods, and its least and greatest amount.
_REPERTOIRE = np.array(
    [
        (Tactic.CHASE, 20, 0, 0),
        (Tactic.BEELINE, 2, 0, 0),
        (Tactic.INTERCEPT, 6, 4, 16),
        (Tactic.CUT_OFF, 5, 4, 16),
        (Tactic.BLOCK, 4, 4, 16),
        (Tactic.LEAD, 3, 2, 6),
        (Tactic.AMBUSH, 3, 2, 6),
        (Tactic.GUARD, 7, 0, 5),
        (Tactic.WAIT, 3, 0, 0),
        (Tactic.WANDER, 2, 0, 0),
        (Tactic.RETURN, 2, 0, 0),
        (_WEIGH, 27, 0, 0),
        (_FLANK, 7, 2, 7),
        (_ROAM, 6, 3, 10),
        (_ROAM, 3, 200, 200),
    ]
)


def draw_minds(shape, rng):
    """Minds for [games, opponents]. In one game in five they are plain: one mood, and no whims."""

    def sometimes(share, low, high, shape=(*shape, _MOODS)):
        return (rng.random(shape) < share) * rng.uniform(low, high, shape)

    minds = np.zeros(shape, MIND)
    moods, (tactics, shares, least, most) = minds["moods"], _REPERTOIRE.T
    drawn = rng.choice(len(tactics), moods.shape, p=shares / shares.sum())
    drawn[..., 1] *= rng.random(shape) < 0.7  # the mood that a cue rouses is often a chase
    moods["tactic"], moods["amount"] = tactics[drawn], rng.integers(least[drawn], most[drawn] + 1)
    moods["radius"] = np.maximum(
        sometimes(0.3, 2, 5), sometimes(np.where(moods["tactic"] == Tactic.GUARD, 0.8, 0.15), 3, 10)
    )
    moods["side"], moods["dwell"] = rng.integers(4, size=moods.shape), 3 + sometimes(1, 0, 5) ** 2
    moods["noise"], moods["slack"] = sometimes(0.3, 0, 0.35), sometimes(0.55, 0.9, 1)
    moods["keen"], moods["ring"] = 1 - sometimes(0.1, 1, 2), np.floor(sometimes(0.3, 2, 6))
    moods["homing"], moods["arc"] = sometimes(0.8, 0, 1.3) + sometimes(0.2, 1, 3), np.floor(sometimes(0.4, 1, 9))
    moods["level"], moods["crow"] = sometimes(0.35, 0, 1.5), sometimes(0.6, 0, 0.7) ** 2
    moods["inertia"], moods["shy"] = sometimes(0.25, 0, 1.5), sometimes(0.2, 0, 3)
    moods["heat"] = sometimes(0.4, 0, 0.6)
    minds["count"], minds["cue"] = rng.choice(3, shape, p=(0.45, 0.42, 0.13)) + 1, rng.integers(6, size=shape)
    minds["range"], minds["grudge"] = rng.integers(3, 15, shape), sometimes(0.5, 1, 12, shape)
    minds["grabs"], minds["lag"] = rng.random(shape) < 0.9, sometimes(0.15, 2, 6, shape)
    plain = rng.random(shape[0]) < 0.2
    minds["count"][plain], minds["lag"][plain], moods["slack"][plain] = 1, 0, 0
    moods["tactic"][plain] = np.where(moods["tactic"][plain] < _WEIGH, moods["tactic"][plain], Tactic.CHASE)
    return minds


@subroutine
def spar(atlas, opponents, i, mind, robot, heading, stream):
    """Move one opponent once, against a robot whose last move was `heading`."""
    opponent = opponents[i]
    cell = signed(opponent["cell"])
    gap = ticks_between(atlas, cell, robot)
    _change_mood(atlas, opponents, cell, mind, robot, heading, stream)
    mood = mind["moods"][mind["mood"]]
    if gap <= 2 or not mind["quarry"] or not below(stream, mind["lag"]):  # one that lags looks only now and then
        mind["quarry"] = robot
    quarry, tactic, post = mind["quarry"], mood["tactic"], opponent["post"]
    opponent["radius"], opponent["noise"], opponent["slack"] = mood["radius"], mood["noise"], mood["slack"]
    if gap == 1 and mind["grabs"]:
        tactic, opponent["noise"] = Tactic.CHASE.value, 0
    elif tactic >= _WEIGH:  # each of these comes down to a place to go to
        if tactic == _WEIGH:
            opponent["post"] = _weigh(atlas, opponents, i, mood, quarry, stream)
        elif tactic == _FLANK:
            mate = signed(opponents[(i + 1) % len(opponents)]["cell"])
            opponent["post"] = _flank(atlas, mood["side"], min(mood["amount"], gap - 1), mate, quarry, heading)
        else:
            opponent["post"] = _roam(atlas, mind, mood["amount"], cell, stream)
        tactic = Tactic.RETURN.value
    opponent["tactic"], opponent["amount"] = tactic, mood["amount"]
    make_move(atlas, opponent, quarry, heading, stream)
    opponent["post"] = post


@inlined
def _change_mood(atlas, opponents, cell, mind, robot, heading, stream):
    cue, gap, dwell = mind["cue"], ticks_between(atlas, cell, robot), mind["moods"][mind["mood"]]["dwell"]
    mind["timer"] += 1
    if cue <= _CLOCK:
        if mind["timer"] >= dwell if cue == _CLOCK else not below(stream, dwell):
            mind["mood"], mind["timer"] = (mind["mood"] + 1) % mind["count"], 0
        return
    roused = atlas.to_goal[robot] <= mind["range"] + 3 if cue == _NEAR_GOAL else gap <= mind["range"]
    if cue == _APPROACHED:
        roused = (ticks_between(atlas, cell, robot - offset(heading, atlas.width)) > gap) == (mind["range"] % 2 == 0)
    elif cue == _NEAREST:
        roused = True
        for other in opponents:
            roused &= ticks_between(atlas, signed(other["cell"]), robot) >= gap
    if mind["mood"] == 2:  # with a third mood, it tires
        mind["mood"] = 2 * (mind["timer"] < dwell)
    elif roused and (mind["mood"] == 0 or mind["count"] == 2):
        mind["mood"], mind["timer"] = mind["count"] > 1, 0
    elif mind["mood"] == 1 and mind["timer"] > (mind["grudge"] if mind["count"] == 2 else dwell):
        mind["mood"], mind["timer"] = 2 * (mind["count"] == 3), 0


@inlined
def _weigh(atlas, opponents, i, mood, robot, stream):
    """The cell beside it that best suits its tastes: for a ring round the robot, an arc round the goal, and so on."""
    cell, (robot_x, robot_y) = signed(opponents[i]["cell"]), coordinates(robot, atlas.width)
    homing = mood["homing"] + mood["level"] * (atlas.to_goal[robot] <= atlas.to_goal[cell] + 1)
    best, lowest = cell, np.inf
    for move in range(STAY + 1):
        if allows(atlas.exits[cell], move):
            onward = cell + offset(move, atlas.width)
            x, y = coordinates(onward, atlas.width)
            cost = mood["keen"] * abs(ticks_between(atlas, onward, robot) - mood["ring"])
            line = math.hypot(x - robot_x, y - robot_y)
            cost += homing * max(atlas.to_goal[onward] - mood["arc"], 0) + mood["crow"] * line
            cost += (mood["heat"] + 0.01) * _gumbel(stream) - mood["inertia"] * (move == opponents[i]["heading"])
            for j in range(len(opponents) if mood["shy"] else 0):
                cost += (j != i) * mood["shy"] / (1 + ticks_between(atlas, onward, signed(opponents[j]["cell"])))
            if cost < lowest:
                best, lowest = onward, cost
    return best


@inlined
def _flank(atlas, side, moves, mate, robot, heading):
    """A cell near the robot: across from a mate, toward the goal, behind it, or before it."""
    (x, y), (mate_x, mate_y), (dx, dy) = coordinates(robot, atlas.width), coordinates(mate, atlas.width), shift(heading)
    dx, dy = ((x - mate_x, y - mate_y), (atlas.goal_x - x, atlas.goal_y - y), (-dx, -dy), (dx, dy))[side]
    for reach in range(moves, 0, -1):
        scale = reach / max(abs(dx), abs(dy), 1)
        column, row = x + round(dx * scale), y + round(dy * scale)
        cell = row * atlas.width + column
        if 0 <= column < atlas.width and 0 <= cell < len(atlas.exits) and atlas.exits[cell]:
            return cell
    return robot


@inlined
def _roam(atlas, mind, reach, cell, stream):
    """Some cell within `reach` of the goal, and another once it is there."""
    while mind["spot"] == cell or atlas.to_goal[mind["spot"]] > reach:
        mind["spot"] = below(stream, len(atlas.exits))
    return mind["spot"]


@inlined
def _gumbel(stream):
    return math.log(1e-12 - math.log(uniform(stream) + 1e-12))
