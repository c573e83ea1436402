"""Measures a model's strength, and prints tables for the model's card.

The part `accept` is a sequential test against the last release, and ends with status 1 unless the
model is better. Matches are kept in --runs, so a run that is stopped loses little.
"""

import hashlib
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from command import FIRST_POLICY, parser_with_peace, program, run_json

SEED = 900
# What the first release's recipe for a best response, and its ten minutes of training, came to.
RESPONSE_GAMES, TEN_MINUTES_GAMES = 403_712, 41_728
RULES = [
    *(f"--players={players}" for players in (2, 3, 4, 6, 8, 12)),
    "--blind-attacks",
    "--reinforcement-decks=2",
    "--decks=2",
]


def digest(*parts: object) -> str:
    """Names a result by all that it depends on. A path counts by its file's content."""
    content = [part.read_bytes() if isinstance(part, Path) else part for part in parts]
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]


def spec(name: str, model: Path, options: str = "") -> str:
    path = str(model).replace('"', '""')
    return f'{name}:model="{path}"{options}'


def percent(result: Any) -> str:
    low, high = result["ci95"]
    return f"{result['win_rate']:.1%} ({low:.1%} to {high:.1%})"


def milliseconds(result: Any, side: int) -> float:
    return 1000 * float(result["details"][side]["style"]["seconds_per_move"])


def print_heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


@dataclass(frozen=True)
class Bench:
    peace: str
    release: str
    model: Path
    runs: Path
    scale: float

    def play(self, agent: str, table: str, games: int, *flags: str) -> Any:
        arguments = agent, f"--against={table}", f"--seed={SEED}", *flags
        progress = self.runs / f"{digest(Path(self.peace), self.model, *arguments)}.jsonl"
        games = max(1, round(self.scale * games))
        return run_json(self.peace, "eval", *arguments, f"--games={games}", f"--resume={progress}")

    def trained(self, peace: str, name: str, games: int, *flags: str) -> Path:
        """A run's best model. A run that was stopped is finished."""
        run = self.runs / name
        start = ["--resume"] if run.exists() else [*flags, f"--games={games}"]
        run_json(peace, "train", f"--out={run}", *start)
        return run / "best.safetensors"

    def released(self, agent: str) -> str:
        return f"exec:{shlex.join([self.release, 'bot', agent])}"

    def print_matches(self, name: str, tables: dict[str, tuple[str, int]]) -> None:
        columns = "games", "wins", "without luck", "games saved", "ms a move", "theirs"
        print_heading(f"`{name}` against three of", *columns)
        for label, (table, games) in tables.items():
            result = self.play(spec(name, self.model), table, games, f"--luck={self.model}")
            adjusted = result["luck_adjusted"]
            figures = percent(result), percent(adjusted), f"{adjusted['games_factor']:.1f} times"
            times = (f"{milliseconds(result, side):.2f}" for side in (0, 1))
            print_row(label, f"{result['games']:,}", *figures, *times)


def accept(bench: Bench) -> None:
    print_heading("against the release's", "verdict", "games")
    verdicts = []
    for name, margin, games in [("policy", 0.02, 100_000), ("champion", 0.05, 4000)]:
        flags = "--sprt", f"--margin={margin}", f"--luck={bench.model}"
        result = bench.play(spec(name, bench.model), bench.released(name), games, *flags)
        verdicts.append(result["sprt"]["verdict"])
        print_row(f"`{name}`", verdicts[-1], f"{result['games']:,}")
    if set(verdicts) != {"better"}:
        sys.exit("The model is not accepted.")


def policy(bench: Bench) -> None:
    tables = {f"`{name}`": (name, 8000) for name in ("greedy", "heuristic")}
    bench.print_matches("policy", {"the release's": (bench.released("policy"), 8000), **tables})


def champion(bench: Bench) -> None:
    tables = {"`greedy`": ("greedy", 3200), "`heuristic`": ("heuristic", 3600)}
    bench.print_matches("champion", {**tables, "the release's": (bench.released("champion"), 1200)})


def search(bench: Bench) -> None:
    """The opponent gets the time that the champion takes on this machine."""
    name = f"ten-minutes-{digest(Path(bench.release))}"
    model = bench.trained(bench.release, name, TEN_MINUTES_GAMES, "--seed=1")
    trial = bench.play(spec("champion", bench.model), spec("policy", model), 40, "--no-luck")
    table = spec("search", model, f",ms={max(1, round(milliseconds(trial, 0)))}")
    bench.print_matches("champion", {"`search` on the release's ten minutes": (table, 1200)})


def rules(bench: Bench) -> None:
    """A table of copies tends to keep a stranger under an even share, so each sits alone."""
    ours = spec("policy", bench.model)
    pairs = {
        "alone against the first release's": (ours, FIRST_POLICY),
        "the first release's, alone against it": (FIRST_POLICY, ours),
        "against `heuristic`": (ours, "heuristic"),
        "the first release's against `heuristic`": (FIRST_POLICY, "heuristic"),
    }
    print_heading("`policy` with", "an even share", *pairs)
    for flag in RULES:
        results = [bench.play(*pair, 4800, flag, "--no-luck") for pair in pairs.values()]
        print_row(f"`{flag}`", f"{1 / results[0]['rules']['players']:.1%}", *map(percent, results))


def styles(bench: Bench) -> None:
    print(flush=True)
    example = ["cargo", "run", "--quiet", "--release", "-p", "peace-arena", "--example", "styles"]
    subprocess.run([*example, str(bench.model), str(round(bench.scale * 8000))], check=True)


def response(bench: Bench) -> None:
    target, games = spec("policy", bench.model), round(bench.scale * RESPONSE_GAMES)
    flags = "--config=models/best-response.toml", f"--init={bench.model}", f"--against={target}"
    model = bench.trained(bench.peace, f"response-{digest(bench.model, games)}", games, *flags)
    result = bench.play(spec("policy", model, ",adapt=false"), target, 8000, "--no-luck")
    print_heading("a best response to `policy`, trained on", "games", "wins")
    print_row(f"{games:,} games", f"{result['games']:,}", percent(result))


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part for part in (policy, rules, styles, champion, search, response, accept)
}


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--release", type=program, required=True, metavar="FILE")
    parser.add_argument("--model", type=Path, default="models/champion.safetensors", metavar="FILE")
    parser.add_argument("--runs", type=Path, default="runs/strength", metavar="DIR")
    parser.add_argument("--scale", type=float, default=1, help="plays this share of the games")
    args = parser.parse_args()
    if unknown := [name for name in args.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(PARTS)}")
    if not args.model.is_file():
        parser.error(f"there is no file {args.model} (paths start at the repository's root)")
    if not 0.001 <= args.scale <= 1000:
        parser.error("--scale must be from 0.001 to 1000")
    args.runs.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.peace, args.release, args.model, args.runs, args.scale)
    for name in args.parts or PARTS:
        PARTS[name](bench)


if __name__ == "__main__":
    main()
