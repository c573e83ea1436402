"""Training runs compared over their seeds."""

import glob
import itertools
import json
import os
import tomllib
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np

from peace_rl import _native
from peace_rl._agent import Agent, AgentLike, as_agent
from peace_rl._arena import evaluate
from peace_rl._display import Plotted, estimate, paragraph, table
from peace_rl._options import TableOptions, make_config, one_of, seed_or_random

_CURVE_POINTS = 40


class Comparison(Plotted):
    """A dictionary of `groups`, each with its `runs` and `curve`, and of their `differences`.

    `plot` draws the curves with their intervals, or without any curve the final win rates.
    """

    def _draw(self, axes: Any) -> Iterator[tuple[Any, str]]:
        has_curves = all(group["curve"] for group in self["groups"])
        for number, group in enumerate(self["groups"]):
            colour, curve = f"C{number}", group["curve"]
            if has_curves:
                (line,) = axes.plot(curve[self["by"]], curve["win_rate"], color=colour)
                if len(group["runs"]) > 1:
                    low, high = zip(*curve["ci95"], strict=True)
                    axes.fill_between(curve[self["by"]], low, high, color=colour, alpha=0.2, lw=0)
            else:
                rates = [run["win_rate"] for run in group["runs"]]
                axes.plot([number + 0.1] * len(rates), rates, ".", color=colour)
                axes.plot([number] * 2, group["ci95"] or [group["win_rate"]] * 2, color=colour)
                (line,) = axes.plot(number, group["win_rate"], "o", color=colour)
                axes.set(xticks=[], xlim=(-1, number + 1.5))
            yield line, f"{group['name']} (n = {len(group['runs'])})"
        yield axes.axhline(1 / self["rules"]["players"], color="grey", ls=":"), "an even share"
        axes.set_xlabel(f"{self['by']} of training" if has_curves else "")
        axes.set_ylabel(f"wins against {self['against']}")

    def _rows(self) -> list[tuple[str, str]]:
        groups = [
            (f"{it['name']} (n = {len(it['runs'])})", estimate(it["win_rate"], it["ci95"]))
            for it in self["groups"]
        ]
        return groups + [
            (f"{it['first']} minus {it['second']}", estimate(it["difference"], it["ci95"], "+.1%"))
            for it in self["differences"]
        ]

    def _caption(self) -> str:
        return (
            f"Wins against {self['against']} in {self['games']:,} games a run, "
            f"seed {self['seed']}; 95% intervals over the runs."
        )

    def __str__(self) -> str:
        width = max(len(name) for name, _ in self._rows())
        lines = [f"{name:<{width}}  {figure}" for name, figure in self._rows()]
        return _native.shown("\n".join([self._caption(), *lines]))

    def _repr_html_(self) -> str:
        rows = table(["runs", "win rate"], self._rows())
        return self._figure() + rows + paragraph(self._caption())


def compare(
    groups: "Mapping[str, str | Sequence[AgentLike]]",
    against: AgentLike = "greedy",
    games: int = 2000,
    *,
    by: Literal["seconds", "games"] = "seconds",
    plot: str | os.PathLike[str] | None = None,
    players: int = 4,
    seed: int | None = None,
    **options: Unpack[TableOptions],
) -> Comparison:
    """Compares named groups of training runs, where the runs of a group differ only in their seed.

    A run is a folder of `peace train`, whose best model plays without search, or any agent. A
    group is a list of runs or a pattern such as `"runs/ppo-*"`. Each run plays `games` new games
    against a table of `against`. Intervals are over the runs, so they need two or more. Folders
    also give learning curves, by `seconds` or `games`, and `plot` names a file for the figure.
    """
    if not isinstance(groups, Mapping) or not groups:
        raise TypeError('give a dictionary of groups, such as {"ppo": "runs/ppo-*"}')
    one_of("by", by, "seconds", "games")
    view, first_seed = options.get("view", "counted"), seed_or_random(seed)
    opponent, seeds = as_agent(against, view), itertools.count(first_seed)
    # All is opened first, so that a wrong name costs no games.
    runs = {name: _listed(name, given) for name, given in groups.items()}
    agents = {name: [_agent(run) for run in listed] for name, listed in runs.items()}
    rules = json.loads(make_config(players, **options).rules_json())
    curves = {name: _mean_curve(listed, opponent.name, rules, by) for name, listed in runs.items()}

    found, rates = [], {}
    for name, group in agents.items():
        # Each run gets deals of its own, so that their spread includes the luck of the games.
        results = [
            evaluate(agent, opponent, games, players=players, seed=next(seeds) % 2**64, **options)
            for agent in group
        ]
        rates[name] = [result["win_rate"] for result in results]
        mean, interval = _native.over_seeds(rates[name], [], games)
        summary = {"name": name, "win_rate": mean, "ci95": interval}
        found.append(summary | {"runs": results, "curve": curves[name]})
    differences = []
    for first, second in itertools.combinations(rates, 2):
        gap, interval = _native.over_seeds(rates[first], rates[second], games)
        differences.append({"first": first, "second": second, "difference": gap, "ci95": interval})
    comparison = Comparison(
        {key: dict(results[0])[key] for key in ("version", "rules", "games")},
        seed=first_seed,
        against=opponent.name,
        by=by,
        groups=found,
        differences=differences,
    )
    if plot is not None:
        comparison.plot(plot)
    return comparison


def _listed(name: str, given: "str | Sequence[AgentLike]") -> Sequence[AgentLike]:
    listed: Sequence[AgentLike] = given
    if isinstance(given, str | os.PathLike):
        paths = sorted(map(Path, glob.glob(str(given))))
        listed = [path for path in paths if path.is_dir() or path.suffix == ".safetensors"]
    if not listed:
        raise ValueError(f"the group {name!r} has no runs: {given!r}")
    return listed


def _folder(run: AgentLike) -> Path | None:
    return Path(run) if isinstance(run, str | os.PathLike) and Path(run).is_dir() else None


def _agent(run: AgentLike) -> Agent:
    folder = _folder(run)
    return run if isinstance(run, Agent) else Agent(folder / "best.safetensors" if folder else run)


def _measuring(folder: Path) -> tuple[dict[str, Any], int]:
    """The rules under which a run measured itself, and its games for each figure."""
    try:
        config = tomllib.loads((folder / "config.toml").read_text(encoding="utf-8-sig"))
        keys = {key: value for key, value in config["tables"][0].items() if key != "share"}
        return json.loads(make_config(**keys).rules_json()), config["evaluation"]["games"]
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(f"{folder / 'config.toml'} is not as a run leaves it: {error}") from None


def _curve(file: Path, against: str, by: str) -> list[tuple[float, float]]:
    tag, points = f"strength/{against}", []
    # A run that is going on may be in the middle of its last line.
    for number, text in enumerate(file.read_bytes().split(b"\n")[:-1], 1):
        try:
            line = json.loads(text)
            points += [(line[by], line[tag])] if tag in line else []
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{file}: line {number} is no measurement: {error}") from None
    return points


def _mean_curve(
    runs: Sequence[AgentLike], against: str, rules: dict[str, Any], by: str
) -> dict[str, Any] | None:
    """Over the stretch that all runs have measured."""
    folders = [it for it in map(_folder, runs) if it and (it / "metrics.jsonl").is_file()]
    if len(folders) < len(runs):
        return None
    tables, games = zip(*map(_measuring, folders), strict=True)
    for folder, measured in zip(folders, tables, strict=True):
        if measured != rules:
            message = (
                f"{folder} measured itself under other rules, {measured}; its curve is left out"
            )
            warnings.warn(_native.shown(message), stacklevel=2)
            return None
    curves = [_curve(folder / "metrics.jsonl", against, by) for folder in folders]
    if not all(curves):
        return None
    start, end = max(curve[0][0] for curve in curves), min(curve[-1][0] for curve in curves)
    if start >= end:
        return None
    grid = np.linspace(start, end, _CURVE_POINTS)
    rates = np.array([np.interp(grid, *np.transpose(curve)) for curve in curves])
    means, intervals = zip(
        *(_native.over_seeds(at, [], min(games)) for at in rates.T.tolist()), strict=True
    )
    return {by: grid.tolist(), "win_rate": list(means), "ci95": list(intervals)}
