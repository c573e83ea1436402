"""Checks `peace train` on a GPU against the CPU, and ends with status 1 if they disagree.

The trainer must be built with a libtorch that supports the device: see docs/training.md.
"""

import math
import shutil
import statistics
import sys
import tempfile
from array import array
from pathlib import Path

from command import metrics, parser_with_peace, run_json, settings

LOSSES = ["loss/value", "loss/policy", "policy/entropy", "optimiser/gradient_norm"]
# Sums in another order differ by about 1e-6, and each optimiser step amplifies that a little.
MAX_LOSS_GAP = 0.01
MAX_WEIGHT_GAP = 0.05
QUIET = settings({"evaluation.games": 4, "evaluation.against": ["greedy"]})
# The model file then holds the last step's weights, and not their average.
SMALL = [*QUIET, *settings({"games_per_update": 16, "optimiser.averaging": 0})]
CASES = {
    "search": [],
    "ppo": ["--algo=ppo"],
    "deepsets": settings({"network.architecture": "deepsets"}),
    "styles": settings({"network.architecture": "deepsets3", "styles.games": 0.5}),
}


def weights(run: Path) -> list[float]:
    """All tensors of a safetensors file follow its JSON header, here as 32-bit floats."""
    data = (run / "latest.safetensors").read_bytes()
    return array("f", data[8 + int.from_bytes(data[:8], "little") :]).tolist()


def agrees(peace: str, start: Path, devices: tuple[str, str], name: str) -> Path | None:
    """Takes one more update on each device. Returns the second run, unless the two differ."""
    runs = [start.with_name(f"{start.name}-{number}") for number in range(2)]
    for run, device in zip(runs, devices, strict=True):
        shutil.copytree(start, run)
        run_json(peace, "train", "--out", run, "--resume", "--updates=1", f"--device={device}")
    first, second = (metrics(run)[-1] for run in runs)
    loss_gap = max(abs(first[tag] - second[tag]) / max(abs(first[tag]), 0.1) for tag in LOSSES)
    before, expected, found = map(weights, [start, *runs])
    weight_gap = math.dist(expected, found) / math.dist(expected, before)
    is_close = loss_gap <= MAX_LOSS_GAP and weight_gap <= MAX_WEIGHT_GAP
    print(
        f"{'ok' if is_close else 'FAILED':<8}{name}: the losses differ by {loss_gap:.3%}, "
        f"and the weights by {weight_gap:.3%} of their change",
        flush=True,
    )
    return runs[1] if is_close else None


def check_case(peace: str, folder: Path, case: str, device: str) -> bool:
    start = folder / case
    run_json(peace, "train", "--out", start, *CASES[case], "--seed=1", "--updates=3", *SMALL)
    moved = agrees(peace, start, ("cpu", device), f"{case}, a checkpoint from the CPU")
    name = f"{case}, a checkpoint from {device}"
    return bool(moved and agrees(peace, moved, (device, "cpu"), name))


def speed(peace: str, run: Path, device: str, values: dict[str, object]) -> float:
    flags = "--seed=1", "--updates=3", "--force", f"--device={device}"
    run_json(peace, "train", "--out", run, *flags, *QUIET, *settings(values))
    # The first update also starts the device.
    return statistics.mean(line["speed/positions_learned_per_second"] for line in metrics(run)[1:])


def print_speeds(peace: str, run: Path, device: str) -> None:
    print(f"\n| width | blocks | batch | positions a second, cpu | {device} |")
    print("| --- " * 5 + "|")
    for width, blocks, batch in [(64, 2, 512), (64, 2, 8192), (256, 4, 8192)]:
        values: dict[str, object] = {
            "network.width": width,
            "network.blocks": blocks,
            "optimiser.batch": batch,
            "games_per_update": 16,
            "search.reuse": 12,
            "overlap": False,
        }
        rates = " | ".join(f"{speed(peace, run, it, values):,.0f}" for it in ("cpu", device))
        print(f"| {width} | {blocks} | {batch:,} | {rates} |", flush=True)


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("--device", default="cuda", help="cuda (the default), cuda:N or mps")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        results = [check_case(args.peace, folder, it, args.device) for it in CASES]
        print_speeds(args.peace, folder / "speed", args.device)
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
