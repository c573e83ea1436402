"""The `peace` command that the measuring scripts run."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

# The yardstick for training runs, which stays the same when the shipped model changes.
FIRST_MODEL = "models/first-release.safetensors"
FIRST_POLICY = f"policy:model={FIRST_MODEL}"


def parser_with_peace(description: str | None) -> argparse.ArgumentParser:
    """A parser with `--peace`, which must name a program that exists."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--peace",
        type=program,
        default="target/release/peace",
        metavar="FILE",
        help="the command to measure, from the repository's root (default: %(default)s)",
    )
    return parser


def program(name: str) -> str:
    path = Path(name).resolve()
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{path} is not a program; build it with scripts/build")
    return str(path)


def run_json(peace: str, *arguments: object) -> Any:
    """What the command prints with `--json`. If it fails, so does the script, with its message."""
    command = [peace, *map(str, arguments), "--json"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        sys.exit(f"{shlex.join(command)} failed:\n{ran.stderr.strip()}")
    return json.loads(ran.stdout)


def settings(values: dict[str, object]) -> list[str]:
    """The flags of `peace train` that set these keys."""
    return [f"--set={key}={json.dumps(value)}" for key, value in values.items()]


def metrics(run: Path) -> list[dict[str, float]]:
    """A training run's measurements, by update."""
    lines = (run / "metrics.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def win_rate(peace: str, agent: str, against: str, games: int, seed: int) -> tuple[float, str]:
    """The rate, and the same as text with its 95% interval."""
    flags = f"--against={against}", f"--games={games}", f"--seed={seed}", "--no-luck"
    result = run_json(peace, "eval", agent, *flags)
    rate, (low, high) = result["win_rate"], result["ci95"]
    return rate, f"{rate:.1%} ({low:.1%} to {high:.1%})"
