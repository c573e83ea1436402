"""Who plays against a learner, and how that changes between games."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from peace_rl import _native
from peace_rl._agent import Agent, AgentLike, as_agents, several
from peace_rl._options import View, checked_seat


class Pool:
    """Opponents to draw from: in each game, every other seat draws one by weight.

    Give a list, with equal weights unless there are `weights`, or a dictionary of agent to weight.
    """

    def __init__(
        self,
        agents: "Sequence[AgentLike] | Mapping[AgentLike, float]",
        weights: Iterable[float] | None = None,
    ) -> None:
        if isinstance(agents, Mapping):
            if weights is not None:
                raise TypeError("the dictionary already gives the weights")
            weights, agents = agents.values(), list(agents)
        listed = several(agents, "a pool")
        self.agents = tuple(it if isinstance(it, Agent) else Agent(it) for it in listed)
        self.weights = (1.0,) * len(listed) if weights is None else tuple(map(float, weights))
        if len(self.weights) != len(listed):
            raise ValueError(f"{len(self.weights)} weights are given for {len(listed)} agents")
        _native_opponents(self, None)

    def __repr__(self) -> str:
        return f"Pool({list(self.agents)}, {list(self.weights)})"


OpponentsLike: TypeAlias = "AgentLike | Sequence[AgentLike] | Pool"
Opponents: TypeAlias = Sequence[Agent] | Pool


def as_opponents(given: OpponentsLike, view: View) -> Opponents:
    if isinstance(given, Pool):
        return Pool(as_agents(given.agents, view, "opponents"), given.weights)
    return as_agents(given, view, "opponents")


def _native_opponents(opponents: Opponents, seat: int | None) -> _native.Opponents:
    weights = opponents.weights if isinstance(opponents, Pool) else None
    return _native.Opponents([agent._native for agent in _agents(opponents)], weights, seat)


def _agents(opponents: Opponents) -> Sequence[Agent]:
    return opponents.agents if isinstance(opponents, Pool) else opponents


class Roster:
    """The opponents of the next deal, and those of earlier ones that are still playing.

    The engine knows the seated ones only by their ids, and a pickle needs the agents themselves.
    """

    def __init__(
        self, opponents: Opponents, seat: int | None, seated: Iterable[Agent] = ()
    ) -> None:
        self.opponents, self.seat = opponents, checked_seat(seat)
        self._by_id = {agent._native.id: agent for agent in [*_agents(opponents), *seated]}

    def native(self, seated: Sequence[Agent] = ()) -> _native.Opponents | None:
        """Those of one game if they are given, or else those of the next deal."""
        chosen = seated or self.opponents
        return _native_opponents(chosen, self.seat) if chosen else None

    def find(self, ids: Iterable[int]) -> list[Agent]:
        return [self._by_id[each] for each in ids]

    def changed(
        self, engine: _native.Env | _native.VecEnv, opponents: Opponents, seated: Iterable[int]
    ) -> "Roster":
        """Tells `engine`, in which the agents of the ids `seated` are playing."""
        engine.set_opponents(_native_opponents(opponents, self.seat))
        return Roster(opponents, self.seat, self.find(seated))
