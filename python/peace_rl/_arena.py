"""Matches and tournaments."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Unpack, cast

from peace_rl import _native
from peace_rl._agent import Agent, AgentLike, as_agent, as_agents, has_python, several
from peace_rl._display import Shown, estimate, paragraph, table
from peace_rl._options import (
    MAX_BATCH,
    TableOptions,
    check_keys,
    make_config,
    seed_or_random,
    thread_count,
    whole,
)

if TYPE_CHECKING:
    from peace_rl.ray import Cluster

MAX_GAMES = 10**12
PYTHON_BATCH = 256


class Provenance(TypedDict):
    """What is behind a result, so that it can be reproduced."""

    version: str
    rules: dict[str, Any]
    seed: int
    agents: list[str]
    models: dict[str, str]


class LuckAdjusted(TypedDict):
    win_rate: float
    ci95: list[float]
    games_factor: float


class Score(TypedDict):
    """How one agent did against a table."""

    games: int
    deals: int
    win_rate: float
    ci95: list[float]
    mean_place: float
    mean_place_ci95: list[float]
    seat_win_rates: list[float]
    seat_ci95: list[list[float]]
    luck_adjusted: NotRequired[LuckAdjusted]
    faults: int


class Evaluation(Provenance, Score):
    """How one agent did, under the keys of `peace eval --json`."""


class Rating(TypedDict):
    """`rating` rests on all places, and `win_rating` on wins alone.

    `index` is the agent's place in the list that was given, and `label` is its name, numbered if
    an earlier agent has the same. An agent that played no game has `None` for its figures.
    """

    agent: str
    label: str
    index: int
    rating: float | None
    ci95: list[float] | None
    win_rating: float | None
    win_ci95: list[float] | None
    games: int
    wins: int
    mean_place: float | None
    faults: int


class Tournament(Provenance):
    """The ratings, best first, under the keys of `peace tournament --json`.

    `matrix[a][b]` is how `ratings[a]` did against a table of `ratings[b]`. In each of the `cycles`,
    every agent beats a table of the next, and the last a table of the first. In each of the
    `disagreements`, the first is clearly higher by place and the second by wins.
    """

    games: int
    anchor: str
    ratings: list[Rating]
    matrix: list[list[Score | None]]
    cycles: list[list[int]]
    disagreements: list[list[int]]
    faults: int


class ShownEvaluation(Shown):
    def _repr_html_(self) -> str:
        (agent, *others), players = self["agents"], self["rules"]["players"]
        rows = [("win rate", estimate(self["win_rate"], self["ci95"]))]
        if luck := self.get("luck_adjusted"):
            rows.append(("without the cards' luck", estimate(luck["win_rate"], luck["ci95"])))
        rows.append(("mean place", estimate(self["mean_place"], self["mean_place_ci95"], ".2f")))
        return table([f"{agent} against {', '.join(others)}", "(95% interval)"], rows) + paragraph(
            f"{self['games']:,} games of {players} players, seed {self['seed']}. "
            f"An even share is {1 / players:.1%}."
        )


class ShownTournament(Shown):
    def _repr_html_(self) -> str:
        rows = [
            (
                entry["label"],
                estimate(entry["rating"], entry["ci95"], "+.0f"),
                estimate(entry["win_rating"], entry["win_ci95"], "+.0f"),
                f"{entry['wins']:,} of {entry['games']:,}",
            )
            for entry in self["ratings"]
        ]
        notes = [f"{self['games']:,} games, seed {self['seed']}; 95% intervals in brackets."]
        for first, second in self["disagreements"]:
            notes.append(f"{rows[first][0]} is higher by place, but {rows[second][0]} by wins.")
        header = ["agent", "rating by place", "rating by wins", "wins"]
        return table(header, rows) + paragraph(" ".join(notes))


@dataclass(frozen=True)
class Request:
    """All that decides a match's deals, so that any machine can play any of them."""

    entries: Sequence[Agent | str]
    players: int
    options: TableOptions
    seed: int
    games: int | None
    batch: int | None
    is_tournament: bool = False
    matrix_games: int | None = None
    luck: bool = False
    provenance: str | None = None

    def schedule(self) -> _native.Schedule:
        check_keys(self.options, TableOptions)
        return _native.Schedule(
            make_config(self.players, **self.options),
            [entry if isinstance(entry, str) else entry._native for entry in self.entries],
            tournament=self.is_tournament,
            seed=self.seed,
            games=_optional("games", self.games, 1, MAX_GAMES),
            matrix_games=_optional("matrix_games", self.matrix_games, 0, MAX_GAMES),
            luck=self.luck,
            batch=_optional("batch", self.batch, 1, MAX_BATCH),
        )

    def play(self, first: int, end: int) -> str:
        """A worker's part."""
        schedule = self.schedule()
        if schedule.provenance() != self.provenance:
            raise RuntimeError("this worker's peace-rl ships another model; install the same wheel")
        return schedule.play_part(first, end)


def _optional(name: str, value: int | None, low: int, high: int) -> int | None:
    return None if value is None else whole(name, value, low, high)


def _results(
    request: Request,
    threads: int | None,
    cluster: "Cluster | None",
    record: str | os.PathLike[str] | None,
) -> Any:
    has_function = has_python([entry for entry in request.entries if isinstance(entry, Agent)])
    if has_function and request.batch is None:
        request = replace(request, batch=PYTHON_BATCH)
    schedule = request.schedule()
    if cluster is None:
        # On one thread a function is asked in a fixed order, so even a random one is reproducible.
        is_ordered = threads is None and has_function
        return json.loads(schedule.play(1 if is_ordered else thread_count(threads), record))
    if threads is not None:
        raise ValueError("give threads or cluster, not both: a cluster uses all of its cores")
    if record is not None:
        raise ValueError("give record or cluster, not both: a cluster keeps no games")
    job = replace(request, provenance=schedule.provenance())
    least = -(-(request.batch or 1) // request.players)
    return json.loads(schedule.join(cluster._spread(job, range(schedule.deals), least)))


def _only(keys: type, result: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the styles, whose times would make equal results differ."""
    return {key: result[key] for key in keys.__annotations__ if key in result}


def evaluate(
    agent: AgentLike,
    against: "AgentLike | Sequence[AgentLike]" = "greedy",
    games: int | None = None,
    *,
    players: int = 4,
    seed: int | None = None,
    luck: bool = False,
    batch: int | None = None,
    threads: int | None = None,
    cluster: "Cluster | None" = None,
    record: str | os.PathLike[str] | None = None,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Plays `agent` against a table of `against`, or of a mix if that is a list.

    Each deal is played from every seat, so `games` (1,000 by default) is rounded up to a multiple
    of `players`. `luck` adds a result without the luck of the cards. A function is asked about up
    to `batch` games at once, rounded up to whole deals, and always on the calling thread. The games
    use all cores, or one if a function plays, unless `threads` or a `peace_rl.ray.Cluster` is
    given. `record` names a new file for the games.
    """
    view = options.get("view", "counted")
    agents = [as_agent(agent, view), *as_agents(against, view, "against")]
    request = Request(agents, players, options, seed_or_random(seed), games, batch, luck=bool(luck))
    result = _only(Evaluation, _results(request, threads, cluster, record))
    return cast(Evaluation, ShownEvaluation(result))


def tournament(
    agents: Sequence[AgentLike],
    games: int | None = None,
    *,
    matrix_games: int | None = 0,
    players: int = 4,
    seed: int | None = None,
    batch: int | None = None,
    threads: int | None = None,
    cluster: "Cluster | None" = None,
    record: str | os.PathLike[str] | None = None,
    **options: Unpack[TableOptions],
) -> Tournament:
    """Rates `agents` at mixed tables. `greedy` joins them if it is missing, and is rated 0.

    By default it plays 250 games for each agent, and at least 1,000. Each agent then plays
    `matrix_games` against a table of each other, for `matrix` and `cycles`; `None` plays as many as
    `peace tournament` does. See `evaluate` for the rest.
    """

    def entry(given: AgentLike) -> Agent | str:
        agent = as_agent(given, options.get("view", "counted"))
        # Given a spec, the arena holds a model only while it plays. Workers cannot open our files.
        by_spec = agent is not given and cluster is None
        return (by_spec and agent._native.file_spec) or agent

    field = [entry(given) for given in several(agents, "agents")]
    request = Request(field, players, options, seed_or_random(seed), games, batch)
    request = replace(request, is_tournament=True, matrix_games=matrix_games)
    result = _results(request, threads, cluster, record)
    result["ratings"] = [_only(Rating, rating) for rating in result["ratings"]]
    return cast(Tournament, ShownTournament(_only(Tournament, result)))
