"""A position's moves, and a game's mistakes and luck."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peace_rl import _native
from peace_rl._agent import Agent, Analysis
from peace_rl._display import Plotted, table
from peace_rl._history import RecordLike, parse_record
from peace_rl._options import MAX_SIMS, thread_count, whole
from peace_rl._positions import Position

_COSTLIEST_SHOWN = 5


class Review(Plotted):
    """A dictionary with the keys of `peace review --json`. `plot` draws each seat's chances."""

    def _names(self) -> list[str]:
        names = self["players"] or [""] * len(self["seats"])
        return [f"seat {seat} {name}".strip() for seat, name in enumerate(names)]

    def _draw(self, axes: Any) -> Iterator[tuple[Any, str]]:
        lines = axes.plot([self["start"], *(turn["chances"] for turn in self["turns"])])
        axes.set(xlabel="turn", ylabel="chance to win", ylim=(0, 1))
        return zip(lines, self._names(), strict=True)

    def _repr_html_(self) -> str:
        names = self._names()
        seats = [
            (name, *(f"{100 * seat[key]:+.1f}" for key in ("luck", "skill")), seat["blunders"])
            for name, seat in zip(names, self["seats"], strict=True)
        ]
        judged = [(number, it) for number, it in enumerate(self["turns"], 1) if it["judgement"]]
        costliest = [
            (number, names[it["seat"]], it["move"], it["best"], f"{100 * it['cost']:.1f}")
            for number, it in sorted(judged, key=lambda turn: -turn[1]["cost"])[:_COSTLIEST_SHOWN]
        ]
        return (
            self._figure()
            + table(["player", "luck, in points", "skill", "blunders"], seats)
            + table(["turn", "player", "played", "better", "cost, in points"], costliest)
        )


def analyze(
    position: Position,
    *,
    sims: int = 2000,
    model: str | os.PathLike[str] | None = None,
    seed: int | None = None,
) -> Analysis:
    """`Agent.analyze` with the shipped model, or with the file `model`."""
    return Agent("policy" if model is None else Path(model)).analyze(position, sims=sims, seed=seed)


def review(
    record: RecordLike,
    *,
    sims: int | None = None,
    model: str | os.PathLike[str] | None = None,
    threads: int | None = None,
) -> Review:
    """Each turn's cost and luck, as `peace review` finds them, by the shipped model or `model`."""
    game, judge = parse_record(record), _native.Model.load(model)
    budget = None if sims is None else whole("sims", sims, 1, MAX_SIMS)
    found, spent = game.review(judge, budget, thread_count(threads))
    written, sha256 = json.loads(game.json()), json.loads(judge.description())["sha256"]
    about = {key: written.get(key) for key in ("rules", "players", "places")}
    behind = {"version": _native.VERSION, "models": {"review": sha256}, "budget": spent}
    return Review(about | behind | json.loads(found))
