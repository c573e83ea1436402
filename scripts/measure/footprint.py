"""Measures the `peace` command's start-up, and how its time and memory grow with the work."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from command import parser_with_peace

STARTS = 21
POLL_SECONDS = 0.002
POSITION = (
    '{"turn":0,"main":40,"seats":[{"zone":"K4?"},{"zone":"7A?"},{"zone":"Q2?"},{"zone":"97?"}]}'
)
MOVE_REQUEST = f'{{"type":"move","position":{POSITION},"legal":[],"seed":1}}\n'


@dataclass
class Runner:
    """Runs `peace` in a scratch folder, where it also keeps its saved games."""

    peace: str
    folder: Path

    def start(self, arguments: str, typed: str) -> subprocess.Popen[bytes]:
        (self.folder / "in").write_text(typed)
        with (self.folder / "in").open() as stdin, (self.folder / "err").open("w") as stderr:
            return subprocess.Popen(
                [self.peace, *arguments.split()],
                cwd=self.folder,
                env={**os.environ, "XDG_STATE_HOME": str(self.folder)},
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
            )

    def finish(self, process: subprocess.Popen[bytes]) -> None:
        if process.wait() != 0:
            sys.exit(f"{process.args!r} failed: {(self.folder / 'err').read_text().strip()}")

    def seconds(self, arguments: str, typed: str) -> float:
        started = time.perf_counter()
        self.finish(self.start(arguments, typed))
        return time.perf_counter() - started

    def print_usage(self, label: str, arguments: str, typed: str = "") -> None:
        """Polls for the peak, because a child's `ru_maxrss` would start at this script's own."""
        started, process, peak = time.perf_counter(), self.start(arguments, typed), 0
        while process.poll() is None:
            peak = max(peak, peak_kib(process.pid))
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - started
        self.finish(process)
        memory = f"{peak / 1024:.1f} MiB" if peak else "unknown"
        print(f"| {label} | {seconds:.2f} s | {memory} |", flush=True)


def peak_kib(process_id: int) -> int:
    """The most memory that a process has had resident, or 0 if the system does not say."""
    try:
        lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
    except OSError:
        return 0
    return next((int(line.split()[1]) for line in lines if line.startswith("VmHWM:")), 0)


def print_start_up(runner: Runner) -> None:
    print(f"| from start to exit | median of {STARTS} |\n| --- | --- |")
    for arguments, typed in [
        ("--version", ""),
        ("eval policy --against greedy --games 4 --seed 1", ""),
        ("play --against champion --seed 1", "quit\n"),
    ]:
        median = statistics.median(runner.seconds(arguments, typed) for _ in range(STARTS))
        print(f"| `peace {arguments}` | {1000 * median:.1f} ms |", flush=True)


def print_growth(runner: Runner, shrink: int) -> None:
    print("\n| work | time | peak memory |\n| --- | --- | --- |")
    for label, arguments, most in [
        ("`simulate`, records on", f"simulate --record {os.devnull} --force", 10_000_000),
        ("`eval greedy`", "eval greedy --against random", 10_000),
    ]:
        for games in tenfold(most // shrink):
            runner.print_usage(f"{label}, {games:,} games", f"{arguments} --games {games} --seed 1")
    for agent, most in [("mcts", 3_000_000), ("search", 1_000_000)]:
        for sims in tenfold(most // shrink):
            label = f"one `{agent}` move, {sims:,} simulations"
            runner.print_usage(label, f"bot {agent}:sims={sims}", MOVE_REQUEST)


def tenfold(most: int) -> list[int]:
    return [max(1, most // part) for part in (100, 10, 1)]


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("--quick", action="store_true", help="do a hundredth of the work")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(args.peace, Path(folder))
        print_start_up(runner)
        print_growth(runner, 100 if args.quick else 1)


if __name__ == "__main__":
    main()
