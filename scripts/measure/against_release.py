"""Compares today's `peace` with a release's: the same games, and no less speed.

It ends with status 1 if a record differs, or if a row of `peace bench` is too slow.
"""

import json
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


def speeds(peace: str, flags: list[str]) -> dict[str, float]:
    report = json.loads(output(peace, "bench", "--json", *flags))
    return {
        f"{row['name']}, {row['players']} players, {row['threads']} threads": row["per_second"]
        for part in ["threads", "growth", "speed"]
        for row in report[part]
    }


def is_as_fast(peaces: list[str], rounds: int, flags: list[str]) -> bool:
    """The programs take turns, and turns to go first, so that a change in the load hits both."""
    ratios: dict[str, list[float]] = {}
    for number in range(rounds):
        order = -1 if number % 2 else 1
        released, today = [speeds(peace, flags) for peace in peaces[::order]][::order]
        for row, rate in released.items():
            ratios.setdefault(row, []).append(today[row] / rate)
    print(f"\nToday's speed over the release's: the median of {rounds} rounds, and their range")
    for row, each in sorted(ratios.items()):
        print(f"{row:<42}{statistics.median(each):6.3f}  ({min(each):.3f} to {max(each):.3f})")
    return all(statistics.median(each) >= SLOWEST_RATIO for each in ratios.values())


def main() -> None:
    parser = parser_with_peace(f"{__doc__} Other options go to `peace bench`.")
    parser.add_argument("--release", type=program, required=True, metavar="FILE")
    parser.add_argument("--compare", choices=["games", "speed"], help="by default both")
    parser.add_argument("--rounds", type=int, default=7, metavar="N", help="of `peace bench`")
    args, flags = parser.parse_known_args()
    peaces = [args.release, args.peace]
    same = args.compare == "speed" or has_same_games(peaces)
    fast = args.compare == "games" or is_as_fast(peaces, args.rounds, flags or ["--seconds=0.4"])
    sys.exit(not (same and fast))


if __name__ == "__main__":
    main()
