"""Compares today's `peace` with a release's: the same games, and no less speed.

It ends with status 1 if a record differs, or if a row of `peace bench` is too slow. It needs Linux.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from command import parser_with_peace, program

# Each with its games at each table.
AGENTS = {
    "random": 500,
    "greedy": 500,
    "heuristic": 100,
    "heuristic:v=2": 100,
    "mcts:sims=100": 4,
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


def output(peace: str, *arguments: str) -> bytes:
    return subprocess.run([peace, *arguments], capture_output=True, check=True).stdout


def records(peace: str, *arguments: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        output(peace, *arguments, "--seed=7", f"--record={folder}/games.jsonl")
        return Path(folder, "games.jsonl").read_bytes()


def has_same_games(peaces: list[str]) -> bool:
    results = []
    for agent, games in AGENTS.items():
        commands = [["simulate", f"--agent={agent}"], ["eval", agent, "--against=casual"]]
        runs = [[*run, *table.split(), f"--games={games}"] for run in commands for table in TABLES]
        released, today = (b"".join(records(peace, *run) for run in runs) for peace in peaces)
        results.append(released == today)
        verdict = "the same" if released == today else "DIFFERENT"
        print(f"{agent:<16}{len(today.splitlines()):>6} games  {verdict}", flush=True)
    return all(results)


def speed_ratio(peaces: list[str], flags: list[str], cores: list[int]) -> float:
    """Both run at once on the same cores, and so take turns every few milliseconds.

    One after the other, they would differ by a fifth on a shared machine, from its load alone.
    """
    runs = [
        subprocess.Popen(
            [peace, "bench", "--json", *flags],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        for peace in peaces
    ]
    reports = [json.loads(run.communicate()[0]) for run in runs]
    first, second = ((report["speed"] + report["threads"])[0]["per_second"] for report in reports)
    return float(second / first)


def is_as_fast(peaces: list[str], rounds: int, seconds: float) -> bool:
    print(f"\nToday's speed over the release's: the median of {rounds} rounds, and their range")
    medians, cores = [], sorted(os.sched_getaffinity(0))
    for row, players, threads in BENCH_ROWS:
        flags = [f"--only={row}", f"--players={players}", f"--seconds={seconds}"]
        flags += ["--part=speed"] if threads == 1 else ["--part=threads", f"--threads={threads}"]
        # They also take turns to start first.
        orders = [-1 if number % 2 else 1 for number in range(rounds)]
        ratios = [speed_ratio(peaces[::it], flags, cores[:threads]) ** it for it in orders]
        medians.append(statistics.median(ratios))
        name = f"{row}, {players} players, {threads} threads"
        print(f"{name:<42}{medians[-1]:6.3f}  ({min(ratios):.3f} to {max(ratios):.3f})", flush=True)
    return min(medians) >= SLOWEST_RATIO


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("--release", type=program, required=True, metavar="FILE")
    parser.add_argument("--compare", choices=["games", "speed"], help="by default both")
    parser.add_argument("--rounds", type=int, default=7, metavar="N", help="of `peace bench`")
    parser.add_argument("--seconds", type=float, default=1.0, help="for each figure")
    args = parser.parse_args()
    peaces = [args.release, args.peace]
    same = args.compare == "speed" or has_same_games(peaces)
    fast = args.compare == "games" or is_as_fast(peaces, args.rounds, args.seconds)
    sys.exit(not (same and fast))


if __name__ == "__main__":
    main()
