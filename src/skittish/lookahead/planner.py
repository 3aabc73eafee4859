"""Deliberation: keep the plan in hand until the search finds one that does better in imagination."""

import time
from typing import NamedTuple

import numpy as np

from skittish._random import Stream
from skittish.drives.danger import Budget
from skittish.dynamics.opponents import OPPONENT
from skittish.lookahead.imagination import Aim, imagine_worlds, rate_plan
from skittish.lookahead.search import HORIZON, find_plan, new_tree
from skittish.lookahead.shield import Region, first_contact, rate_moves
from skittish.lookahead.stage import Stage
from skittish.lookahead.watch import MAX_CAST, Watch
from skittish.world.fields import FAR
from skittish.world.moves import MOVES, STAY
from skittish.world.routes import Path

PARTS = ("history", "lookahead", "shield", "boredom", "protean")
P = dict(hunter=0.4, gamma=0.999, room=14, peril=1.0, alive=0.65, fade=0.9, floor=0.05, soon=0.05, turn=0.1, _9=0,
  h=1.0, dull=5.0, tail=2.0, jitter=1.0, step=0.2, bored=0.0, block=10.0, lead=0.5, leadcap=8, far=4, gap=8,
  worlds=32, good=0.9, keep=0.01, rest=0.25, caution=2.0, shield=6, shieldw=0.3, hold=40, bored2=0.5, bold=40, sample=0.5, mintrust=0.05,
  holdb=20000, holdkeep=0.75, errand=0.9, leg=0.8, slope=0.0, cap=250000, share=1.0, holdshare=0.3, wait=0.9)
W = np.array(list(P.values()), float)
def tune(**k):
    P.update(k); W[:] = list(P.values())

SURVIVAL = Aim(-1, 0, 1.0)
_SECONDS_PER_WORK = 20e-9


class Plan(NamedTuple):
    path: Path
    aim: Aim
    worth: float = 0.0
    success: float = 0.0


class Planner:
    def __init__(self, stage: Stage, watch: Watch, region: Region, budget: Budget, without: frozenset[str], stream: Stream) -> None:
        self.stage, self.watch, self.region, self.budget, self.without, self.stream = stage, watch, region, budget, without, stream
        self.tree = new_tree()
        self.buffer = np.empty(HORIZON, np.int32)
        self.lasts = np.empty(STAY + 1, np.int64)
        self.offsets = [dy * stage.width + dx for dx, dy in MOVES]
        self.rng = np.random.default_rng(int(stream[0]))
        self.rest, self.stuck, self.kept = 1.0, 0, None

    def forget(self):
        self.kept = None
        self.rest = min(self.rest + P["rest"], 1)

    def plan(self, robot, exits, aim, until):
        atlas, stream, watch, rng = self.stage.atlas, self.stream, self.watch, self.rng
        self.rest = min(self.rest + P["rest"], 1)
        cap = P["cap"] * np.exp(-P["slope"] * (watch.danger - 0.5))
        cast = watch.nearest[:MAX_CAST]
        trust = watch.tracks.records["trust"][cast]
        self.stage.dullness *= 0.97
        self.stage.dullness[robot] += 1
        wary = np.ones(len(watch.nearest), np.bool_)
        if self.stuck > P["bold"]:
            wary[:] = watch.tracks.records["longest_stride"][watch.nearest] > 0
        horizon = int(P["shield"])
        rate_moves(atlas, watch.threats[wary], robot, exits, horizon, aim.finish if aim.tail == 0 else -1, self.region, self.lasts)
        lasts = self.lasts.tolist()
        most = max(lasts)
        distrust = max(watch.doubt, P["mintrust"])
        penalty = {robot + o: P["shieldw"] * distrust * (most - t) / horizon for o, t in zip(self.offsets, lasts) if t >= min(most, 1)}
        first = sum(1 << m for m, t in enumerate(lasts) if t >= min(most, 1))
        worlds = np.empty((int(P["worlds"]) + 1, len(cast)), OPPONENT)
        imagine_worlds(atlas, watch.scene, watch.tracks, cast, worlds, stream, W)
        puppets = np.empty(len(cast), OPPONENT)
        dice = rng.integers(2**63, size=1, dtype=np.uint64)
        work = 0
        hold = Aim(FAR, int(P["hold"]), aim.alive)

        def rate(path, its_aim):
            nonlocal work
            flooded = int(atlas.ledger[0][1])
            worth, success = rate_plan(atlas, worlds, wary, robot, path, aim if its_aim.finish == FAR else its_aim, puppets, self.region, dice.copy(), W)
            work += len(path) * worlds.size + 3000 + (int(atlas.ledger[0][1]) - flooded) // 4
            return Plan(path, its_aim, worth - penalty[int(path[0])], success)

        best, kept = None, self.kept
        if kept is not None and len(kept.path) > 1 + (P["hold"] * P["holdkeep"] if kept.aim.finish == FAR else kept.aim.tail * 1.5) and int(kept.path[1]) in penalty:
            best = rate(kept.path[1:], kept.aim)
            best = best._replace(worth=best.worth + P["keep"])
        holding = kept is not None and kept.aim.finish == FAR
        budget, attempt = int(self.rest * cap), 0
        base_caution = P["caution"] * (1.1 - trust)
        while aim is not SURVIVAL and work < budget and not (best and best.success > P["good"] and best.worth > aim.alive):
            if holding and self.rest < P["wait"] and self.stuck > 3:
                break
            world = worlds[0 if (attempt == 0 and not holding) or rng.random() > P["sample"] else 1 + attempt % (len(worlds) - 1)]
            caution = base_caution * (1 if attempt == 0 else 4 ** rng.uniform(-1, 1.5))
            length, spent = find_plan(atlas, world, wary, caution, self.stage.dullness, robot, first, aim, int(min(budget - work, P["share"] * cap)), puppets, self.tree, self.buffer, stream, W)
            work += spent + 1500
            attempt += 1
            if length:
                plan = rate(self.buffer[:length].copy(), aim)
                if best is None or plan.worth > best.worth:
                    best = plan
        W2 = W.copy(); W2[15] = P["bored2"]
        limit = max(budget, work + P["holdshare"] * cap)
        for attempt in range(8):
            if (best and best.worth > aim.alive - 0.03) or work > limit:
                break
            caution = base_caution * 4 ** rng.uniform(0, 2)
            length, spent = find_plan(atlas, worlds[attempt], wary, caution, self.stage.dullness, robot, first, hold, int(P["holdb"]), puppets, self.tree, self.buffer, stream, W2)
            work += spent + 1500
            if length:
                plan = rate(self.buffer[:length].copy(), hold)
                if best is None or plan.worth > best.worth:
                    best = plan
        self.rest = max(self.rest - work / cap, 0)
        if best is None:
            best = Plan(np.array([min(penalty, key=penalty.get)], np.int32), hold)
        self.stuck += best.aim.finish == FAR
        self.kept = best
        return best, work
