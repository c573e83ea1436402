"""Measures what a study from Python rests on, and ends with status 1 if a target is missed.

The speeds need idle cores, and --strength needs PyTorch.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import peace_rl

ROUNDS = 5


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def search_speed() -> bool:
    """The positions are from every stage of a game."""
    sims, envs, rng = 256, peace_rl.VectorEnv(256), np.random.default_rng(1)
    _, mask, _ = envs.reset(1)
    for _ in range(500):
        _, mask, *_ = envs.step(np.where(mask, rng.random(mask.shape), -1).argmax(1))

    def costless(obs: Any, mask: Any) -> tuple[Any, Any]:
        return np.zeros(mask.shape, np.float32), np.ones((len(obs), 4), np.float32)

    agent = peace_rl.search(costless, sims)
    taken = statistics.median(seconds(lambda: agent.targets(envs)) for _ in range(ROUNDS))
    rate = sims * envs.num_envs / taken
    print(f"search with a costless evaluator: {rate:,.0f} simulations a second")
    return rate >= 100_000


def search_strength(games: int = 4000, sims: int = 32) -> bool:
    import torch

    from peace_rl.torch import Network

    torch.set_num_threads(1)
    ours = peace_rl.search(Network.load("shipped").evaluate, sims)
    result = peace_rl.evaluate(ours, f"search:sims={sims},adapt=false", games, seed=17)
    low, high = result["ci95"]
    print(
        f"search on the PyTorch module against three native ones, {sims} simulations each: "
        f"{result['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {games}"
    )
    return high >= 0.25


def pool_steps() -> float:
    """Steps a second against three small networks, as the first release also allows."""

    def network(seed: int) -> Callable[[Any, Any], Any]:
        weights = np.random.default_rng(seed).normal(size=(337, 29)).astype(np.float32)
        return lambda obs, mask: np.where(mask, obs @ weights, -np.inf).argmax(1)

    envs = peace_rl.VectorEnv(256, opponents=[network(seed) for seed in range(3)])
    learner, (obs, mask, _), taken = network(3), envs.reset(1), 0.0
    for _ in range(500):
        actions, started = learner(obs, mask), time.perf_counter()
        obs, mask, *_ = envs.step(actions)
        taken += time.perf_counter() - started
    return 500 * envs.num_envs / taken


def pool_speed(release: str) -> bool:
    def rate(package: str) -> float:
        settings = os.environ | {"PYTHONPATH": package, "OPENBLAS_NUM_THREADS": "1"}
        return float(subprocess.check_output([sys.executable, __file__, "--pool"], env=settings))

    today = str(Path(peace_rl.__file__).parents[1])
    rounds = [(rate(release), rate(today)) for _ in range(ROUNDS)]
    then, now = map(statistics.median, zip(*rounds, strict=True))
    print(f"function opponents: {now:,.0f} steps a second, {now / then:.1f} times the release")
    return bool(now >= 10 * then)


def arrays_speed() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "games.jsonl")
        peace_rl.evaluate("greedy", games=11_000, seed=1, record=file)
        moves = len(peace_rl.records.arrays(file)["obs"])
        taken = statistics.median(
            seconds(lambda: peace_rl.records.arrays(file)) for _ in range(ROUNDS)
        )
    print(f"records to arrays: {moves:,} moves in {taken:.2f} s")
    return taken / moves <= 2 / 1_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", metavar="FOLDER", help="the first release's Python package")
    parser.add_argument("--strength", action="store_true", help="play a match, and time nothing")
    parser.add_argument("--pool", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.pool:
        return print(pool_steps())
    if args.strength:
        sys.exit(not search_strength())
    if not args.release:
        parser.error("--release is needed")
    sys.exit(not all([search_speed(), pool_speed(args.release), arrays_speed()]))


if __name__ == "__main__":
    main()
