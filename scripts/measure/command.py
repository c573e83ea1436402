"""The `peace` command that the measuring scripts run."""

import argparse
import os
from pathlib import Path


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
