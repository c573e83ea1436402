"""Compares today's `peace` with a release's: the same games, and no less speed.

It ends with status 1 if a record differs, or if a row of `peace bench` or the learner is too slow.
It needs Linux.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from command import FIRST_MODEL, metrics, parser_with_peace, program, settings

# Each with its games at each table.
BASELINES = {
    "random": 500,
    "greedy": 500,
    "heuristic": 100,
    "heuristic:v=2": 100,
    "mcts:sims=100": 4,
}
NETWORK_AGENTS = {
    "policy": 100,
    "search:sims=1": 20,
    "search:sims=64": 10,
    "beginner": 50,
    "casual": 50,
    "strong": 20,
    "champion": 1,
}
TABLES = ["--players=2", "--players=4", "--players=7 --blind-attacks --reinforcement-decks=2"]
ONE_CORE = "rules vec-env heuristic mcts network network-batch search simulate self-play"
# Each with its players and threads.
BENCH_ROWS = [
    *((row, 4, 1) for row in ONE_CORE.split()),
    *((row, players, 1) for row in ["rules", "vec-env"] for players in [8, 40, 100]),
    *((row, 4, 2) for row in ["vec-env", "simulate", "self-play"]),
]
SLOWEST_RATIO = 0.97
# The smallest sample model, grown to the reference network, makes both train that architecture.
LEARNER_SETTINGS = [
    "--init=models/tests/models/model-1.safetensors",
    *settings({"network.width": 64, "network.blocks": 2, "games_per_update": 16}),
    *settings({"search.sims": 1, "search.late_sims": 1, "search.reuse": 4, "evaluation.games": 4}),
]


def output(peace: str, *arguments: str) -> bytes:
    return subprocess.run([peace, *arguments], capture_output=True, check=True).stdout


def records(peace: str, *arguments: str) -> bytes:
    """The agents' names come without their model files."""
    with tempfile.TemporaryDirectory() as folder:
        output(peace, *arguments, "--seed=7", f"--record={folder}/games.jsonl")
        games = Path(folder, "games.jsonl").read_bytes()
    return re.sub(rb'model=[^,"]*,|[:,]model=[^,"]*(?=")', b"", games)


def with_first_model(agent: str) -> str:
    return f"{agent}{',' if ':' in agent else ':'}model={FIRST_MODEL}"


def games_of(peace: str, agent: str, table: str, games: int) -> bytes:
    commands = [["simulate", f"--agent={agent}"], ["eval", agent, f"--against={table}"]]
    runs = [[*run, *rules.split(), f"--games={games}"] for run in commands for rules in TABLES]
    return b"".join(records(peace, *run) for run in runs)


def has_same_games(release: str, peace: str) -> bool:
    """Today's agents play with the release's model."""
    results = []
    for agent, games in (BASELINES | NETWORK_AGENTS).items():
        released = games_of(release, agent, "casual", games)
        spec = with_first_model(agent) if agent in NETWORK_AGENTS else agent
        today = games_of(peace, spec, with_first_model("casual"), games)
        results.append(released == today)
        verdict = "the same" if released == today else "DIFFERENT"
        print(f"{agent:<16}{len(today.splitlines()):>6} games  {verdict}", flush=True)
    return all(results)


def side_by_side(commands: list[list[str]], cores: list[int]) -> list[bytes]:
    """Both run at once on the same cores, and so take turns every few milliseconds.

    One after the other, they would differ by a fifth on a shared machine, from its load alone.
    """
    runs = [
        subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        for command in commands
    ]
    return [run.communicate()[0] for run in runs]


def bench_ratio(flags: list[str], cores: list[int], peaces: list[str]) -> float:
    outputs = side_by_side([[peace, "bench", "--json", *flags] for peace in peaces], cores)
    reports = map(json.loads, outputs)
    first, second = ((report["speed"] + report["threads"])[0]["per_second"] for report in reports)
    return float(second / first)


def whole_games(peace: str) -> list[str]:
    """Late positions have fewer seats in, and would be cheaper to learn from."""
    has_key = b"late_starts" in output(peace, "train", "--print-config")
    return settings({"search.late_starts": 0}) if has_key else []


def learner_ratio(seconds: float, cores: list[int], peaces: list[str]) -> float:
    """Both train the same network, and stop by the clock so that neither has the core to itself."""
    flags = [f"--minutes={4 * seconds / 60}", "--seed=1", "--threads=1", *LEARNER_SETTINGS]
    with tempfile.TemporaryDirectory() as folder:
        runs = [Path(folder, str(number)) for number in range(2)]
        commands = [
            [it, "train", f"--out={run}", *flags, *whole_games(it)]
            for it, run in zip(peaces, runs, strict=True)
        ]
        side_by_side(commands, cores)
        first, second = (
            statistics.median(line["speed/positions_learned_per_second"] for line in metrics(run))
            for run in runs
        )
    return second / first


def median_ratio(
    name: str, ratio: Callable[[list[str]], float], peaces: list[str], rounds: int
) -> float:
    # They also take turns to start first.
    orders = [-1 if number % 2 else 1 for number in range(rounds)]
    ratios = [ratio(peaces[::it]) ** it for it in orders]
    median = float(statistics.median(ratios))
    print(f"{name:<42}{median:6.3f}  ({min(ratios):.3f} to {max(ratios):.3f})", flush=True)
    return median


def is_as_fast(peaces: list[str], rounds: int, seconds: float) -> bool:
    print(f"\nToday's speed over the release's: the median of {rounds} rounds, and their range")
    cores, rows = sorted(os.sched_getaffinity(0)), {}
    for row, players, threads in BENCH_ROWS:
        flags = [f"--only={row}", f"--players={players}", f"--seconds={seconds}"]
        flags += ["--part=speed"] if threads == 1 else ["--part=threads", f"--threads={threads}"]
        name = f"{row}, {players} players, {threads} threads"
        rows[name] = partial(bench_ratio, flags, cores[:threads])
    rows["the learner, 4 players, 1 threads"] = partial(learner_ratio, seconds, cores[:1])
    medians = [median_ratio(name, ratio, peaces, rounds) for name, ratio in rows.items()]
    return min(medians) >= SLOWEST_RATIO


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("--release", type=program, required=True, metavar="FILE")
    parser.add_argument("--compare", choices=["games", "speed"], help="by default both")
    parser.add_argument("--rounds", type=int, default=7, metavar="N", help="of `peace bench`")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each figure")
    args = parser.parse_args()
    peaces = [args.release, args.peace]
    same = args.compare == "speed" or has_same_games(*peaces)
    fast = args.compare == "games" or is_as_fast(peaces, args.rounds, args.seconds)
    sys.exit(not (same and fast))


if __name__ == "__main__":
    main()
