"""Matches and tournaments."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Unpack, cast

from peace_rl import _native
from peace_rl._agent import Agent, AgentLike, as_agent, as_agents, has_python, natives
from peace_rl._options import (
    TableOptions,
    check_keys,
    make_config,
    seed_or_random,
    thread_count,
    whole,
)

if TYPE_CHECKING:
    from peace_rl.ray import Cluster

ANCHOR = "greedy"
MAX_GAMES = 10**12
MAX_BATCH = 65_536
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


class Evaluation(Provenance):
    """How one agent did, under the keys of `peace eval --json`."""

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


class Rating(TypedDict):
    agent: str
    rating: float
    ci95: list[float]
    games: int
    wins: int
    mean_place: float | None
    faults: int


class Tournament(Provenance):
    """The ratings, best first, under the keys of `peace tournament --json`."""

    games: int
    anchor: str
    ratings: list[Rating]


@dataclass(frozen=True)
class Contest:
    """All that decides a match's deals, so that any machine can play any of them."""

    players: int
    options: TableOptions
    agents: list[Agent]
    is_tournament: bool
    luck: bool
    batch: int | None
    provenance: Provenance

    @staticmethod
    def describe(config: _native.Config, agents: list[Agent], seed: int, luck: bool) -> Provenance:
        hashes = {agent.name: agent.model_hash for agent in agents}
        if luck:
            hashes["luck"] = Agent("policy").model_hash
        return {
            "version": _native.VERSION,
            "rules": json.loads(config.rules_json()),
            "seed": seed,
            "agents": [agent.name for agent in agents],
            "models": {name: digest for name, digest in hashes.items() if digest},
        }

    def play(self, first: int, end: int, threads: int = 1) -> _native.Tally:
        config, seed = make_config(self.players, **self.options), self.provenance["seed"]
        if self.describe(config, self.agents, seed, self.luck) != self.provenance:
            raise RuntimeError("this worker's peace-rl ships another model; install the same wheel")
        agents = natives(self.agents)
        match = _native.Match(config, agents, self.is_tournament, seed, self.luck, self.batch)
        return match.play(first, end, threads)


def _contest(
    agents: list[Agent],
    players: int,
    options: TableOptions,
    *,
    is_tournament: bool,
    luck: bool,
    batch: int | None,
    seed: int | None,
) -> Contest:
    check_keys(options, TableOptions)
    config = make_config(players, **options)
    if batch is not None:
        batch = whole("batch", batch, 1, MAX_BATCH)
    elif has_python(agents):
        batch = PYTHON_BATCH
    provenance = Contest.describe(config, agents, seed_or_random(seed), luck)
    return Contest(config.players, options, agents, is_tournament, luck, batch, provenance)


def _tally(
    contest: Contest, games: int, threads: int | None, cluster: "Cluster | None"
) -> _native.Tally:
    deals = -(-whole("games", games, 1, MAX_GAMES) // contest.players)
    if cluster is None:
        # On one thread a function is asked in a fixed order, so even a random one is reproducible.
        is_ordered = threads is None and has_python(contest.agents)
        return contest.play(0, deals, 1 if is_ordered else thread_count(threads))
    if threads is not None:
        raise ValueError("give threads or cluster, not both: a cluster uses all of its cores")
    tallies = cluster._spread(contest, range(deals), -(-(contest.batch or 1) // contest.players))
    total = next(tallies)
    for tally in tallies:
        total.merge(tally)
    return total


def evaluate(
    agent: AgentLike,
    against: "AgentLike | Sequence[AgentLike]" = "greedy",
    games: int = 1000,
    *,
    players: int = 4,
    seed: int | None = None,
    luck: bool = False,
    batch: int | None = None,
    threads: int | None = None,
    cluster: "Cluster | None" = None,
    **options: Unpack[TableOptions],
) -> Evaluation:
    """Plays `agent` against a table of `against`, or of a mix if that is a list.

    Each deal is played from every seat, so `games` is rounded up to a multiple of `players`.
    `luck` adds a result without the luck of the cards. A function is asked about up to `batch`
    games at once, rounded up to whole deals, and always on the calling thread.
    The games use all cores, or one if a function
    plays, unless `threads` or a `peace_rl.ray.Cluster` is given.
    """
    view = options.get("view", "counted")
    agents = [as_agent(agent, view), *as_agents(against, view, "against")]
    contest = _contest(
        agents, players, options, is_tournament=False, luck=luck, batch=batch, seed=seed
    )
    result = json.loads(_tally(contest, games, threads, cluster).evaluation_json())
    return cast(Evaluation, {**result, **contest.provenance})


def tournament(
    agents: Sequence[AgentLike],
    games: int | None = None,
    *,
    players: int = 4,
    seed: int | None = None,
    batch: int | None = None,
    threads: int | None = None,
    cluster: "Cluster | None" = None,
    **options: Unpack[TableOptions],
) -> Tournament:
    """Rates `agents` at mixed tables. `greedy` joins them if it is missing, and is rated 0.

    By default it plays 250 games for each agent, and at least 1,000. See `evaluate` for the rest.
    """
    field = as_agents(agents, options.get("view", "counted"), "agents")
    specs = [(agent._native.pack() or [None])[0] for agent in field]
    if ANCHOR not in specs:
        specs.append(ANCHOR)
        field.append(Agent(ANCHOR))
    anchor = specs.index(ANCHOR)
    contest = _contest(
        field, players, options, is_tournament=True, luck=False, batch=batch, seed=seed
    )
    total = max(1000, 250 * len(field)) if games is None else games
    tally = _tally(contest, total, threads, cluster)
    entries = zip(field, json.loads(tally.ratings_json(anchor)), tally.faults, strict=True)
    ratings = [
        cast(Rating, {"agent": agent.name, **rating, "faults": faults})
        for agent, rating, faults in entries
    ]
    ratings.sort(key=lambda entry: -entry["rating"])
    return {
        "games": tally.games,
        "anchor": field[anchor].name,
        "ratings": ratings,
        **contest.provenance,
    }
