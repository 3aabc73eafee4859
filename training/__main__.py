"""`python -m training` writes new weights into the package. Each round plays on some new maps while it learns."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before numpy loads: the games need the other cores

import click
import numpy as np

from skittish.lookahead.intuition.network import WEIGHTS, Network
from training.games import OUTCOMES, play_map
from training.learner import BATCH, Learner

_MAPS = 8  # in each round
_REUSE = 1.2  # times that each position is studied
_RATE = 1.2e-3


@click.command()
@click.option("--rounds", default=900, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--out", type=click.Path(path_type=Path), default=str(WEIGHTS), help="[default: the package's weights]")
def main(rounds, seed, out):
    learner, fresh, outcomes = Learner(np.random.default_rng(seed)), 0, Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for turn in range(1, rounds + 1):
            layers = tuple(layer.copy() for layer in learner.average)
            studying = pool.submit(
                learner.study, int(_REUSE * fresh / BATCH), _RATE * min(1.62 - 1.6 * turn / rounds, 1)
            )
            played = list(pool.map(partial(play_map, layers), [(seed, turn, i) for i in range(_MAPS)]))
            studying.result()
            for rows, values, results in played:
                learner.remember(rows, values)
                outcomes += results
            fresh = sum(len(rows) for rows, _, _ in played)
            if turn % 100 == 0:
                print(turn, *(f"{name} {outcomes[name] / outcomes.total():.1%}" for name in OUTCOMES), flush=True)
                outcomes.clear()
    np.savez(
        out, **{name: layer.astype(np.float16) for name, layer in zip(Network._fields, learner.average, strict=False)}
    )


main()
