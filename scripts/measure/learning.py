"""Measures strength against training time, for today's two learners and for the release's default.

It trains five runs of --minutes each, and needs two idle cores. If it is stopped, it goes on with
the models that the same programs have already made.
"""

import hashlib
import json
import shutil
from pathlib import Path

from command import FIRST_POLICY, parser_with_peace, program, run_json, win_rate
from matplotlib import pyplot, ticker

SEEDS = [1, 2, 3]
EARLY_MINUTES = [0.5, 2]
TEST_GAMES, TEST_SEED = 12_000, 500
COLOURS = {"search": "#1f6fb2", "ppo": "#d9730d", "release": "#777777"}


def train(
    peace: str, folder: Path, name: str, times: list[float], flags: list[str]
) -> dict[float, Path]:
    """The best model after each of `times`. No setting depends on the budget, so one run does."""
    trainer = Path(peace).with_name("peace-train").read_bytes()
    run = folder / hashlib.sha256(trainer).hexdigest()[:12] / f"{times[-1]}-minutes" / name
    models = {it: run.with_name(f"{run.name}-at-{it}.safetensors") for it in times}
    for before, (minutes, model) in zip([0, *times], models.items(), strict=False):
        if not model.exists():
            start = ["--resume"] if before else ["--force", *flags]
            run_json(peace, "train", "--out", run, f"--minutes={minutes - before}", *start)
            shutil.copy(run / "best.safetensors", model)
    return models


def games_behind(model: Path) -> int:
    data = model.read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return int(json.loads(header["__metadata__"]["peace"])["training"]["games"])


def draw(times: list[float], curves: list[tuple[str, list[float]]], picture: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "peace"})
    figure, panel = pyplot.subplots(figsize=(6, 3.4), layout="constrained")
    lines = {
        name: panel.plot(times, rates, color=COLOURS[name], linewidth=1, marker=".")[0]
        for name, rates in curves
    }
    lines["an even share"] = panel.axhline(0.25, color="grey", linestyle=":")
    title = "Wins against three of the first release's policy"
    panel.set(title=title, xlabel="minutes", xscale="log")
    panel.set_xticks(times)
    panel.minorticks_off()
    panel.xaxis.set_major_formatter(ticker.ScalarFormatter())
    panel.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    panel.legend(lines.values(), lines.keys(), frameon=False, loc="lower right")
    figure.savefig(picture, metadata={"Date": None, "Creator": None, "Type": None})


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("--release", type=program, required=True, metavar="FILE")
    parser.add_argument("--runs", type=Path, default="runs/curves", metavar="DIR")
    parser.add_argument("--picture", type=Path, default="docs/images/learning.svg", metavar="FILE")
    parser.add_argument("--minutes", type=int, default=10, metavar="N", help="of each run")
    args = parser.parse_args()
    if args.minutes <= EARLY_MINUTES[-1]:
        parser.error(f"--minutes must be over {EARLY_MINUTES[-1]}")
    times = [*EARLY_MINUTES, args.minutes]
    runs = {
        ("search", it): train(args.peace, args.runs, f"search-{it}", times, [f"--seed={it}"])
        for it in SEEDS
    }
    runs["release", 1] = train(args.release, args.runs, "release-1", times, ["--seed=1"])
    runs["ppo", 1] = train(args.peace, args.runs, "ppo-1", times, ["--seed=1", "--algo=ppo"])

    print("| learner | seed | minutes | games | against the release's `policy` ", end="")
    print(f"| against the release's {args.minutes} minutes |\n" + "| --- " * 6 + "|")
    curves = []
    for (name, seed), models in sorted(runs.items()):
        tables, rates = [FIRST_POLICY, f"policy:model={runs['release', 1][args.minutes]}"], []
        for minutes, model in models.items():
            agent = f"policy:model={model}"
            (rate, first), (_, second) = (
                win_rate(args.peace, agent, table, TEST_GAMES, TEST_SEED) for table in tables
            )
            rates.append(rate)
            games = games_behind(model)
            print(f"| {name} | {seed} | {minutes} | {games:,} | {first} | {second} |", flush=True)
        curves.append((name, rates))
    draw(times, curves, args.picture)


if __name__ == "__main__":
    main()
