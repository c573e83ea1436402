"""Draws the learning curves of scripts/learning-curves, and prints its models' results."""

import json
import subprocess
from pathlib import Path

from command import parser_with_peace
from matplotlib import pyplot, ticker

COLOURS = {"search": "#1f6fb2", "ppo": "#d9730d"}
BASELINES = ["greedy", "heuristic"]
SEARCH, POLICY = "search:model={},sims=64", "policy:model={}"
SEED = "500"


def draw(runs: Path, picture: Path) -> None:
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "peace"})
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    for panel, baseline in zip(panels, BASELINES, strict=True):
        tag = f"strength/{baseline}"
        for algo, colour in COLOURS.items():
            for number, path in enumerate(sorted(runs.glob(f"{algo}-*/metrics.jsonl"))):
                lines = map(json.loads, path.read_text().splitlines())
                points = [(line["seconds"], line[tag]) for line in lines if tag in line]
                label = algo if number == 0 else None
                panel.plot(*zip(*points, strict=True), color=colour, linewidth=1, label=label)
        panel.axhline(0.25, color="grey", linestyle=":", label="an even share")
        panel.set(title=f"Wins against three {baseline}", xlabel="seconds", xscale="log")
        panel.set_xticks([3, 10, 30, 60, 120, 300, 600])
        panel.xaxis.set_major_formatter(ticker.ScalarFormatter())
        panel.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    panels[0].legend(frameon=False)
    figure.savefig(picture, metadata={"Date": None, "Creator": None, "Type": None})


def report(peace: str, model: Path, agent: str, against: str, games: int) -> None:
    command = [peace, "eval", agent.format(model), "--against", against, "--games", str(games)]
    result = json.loads(subprocess.check_output([*command, "--seed", SEED, "--no-luck", "--json"]))
    low, high = result["ci95"]
    figure = f"{result['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {result['games']}"
    print(f"| {model.stem} | {agent.split(':')[0]} | {against} | {figure} |", flush=True)


def main() -> None:
    parser = parser_with_peace(__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    draw(args.runs, args.picture)
    for model in sorted(args.runs.glob("*.safetensors")):
        for baseline in BASELINES:
            report(args.peace, model, POLICY, baseline, 4000)
        if model.stem.startswith("search"):
            report(args.peace, model, SEARCH, "greedy", 1000)
    report(args.peace, args.runs / "search-1-at-10.safetensors", SEARCH, "mcts:sims=1000", 400)


if __name__ == "__main__":
    main()
