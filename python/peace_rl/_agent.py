"""Agents: specs, model files and Python functions."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypedDict

from peace_rl import _native
from peace_rl._options import Flags, Floats, Integers, View, action_array, seed_or_random, whole
from peace_rl._positions import Position, parse_position, position_text
from peace_rl._streams import private_stdout

Policy: TypeAlias = Callable[[Floats, Flags], Any]
"""From observations `[n, features]` and masks `[n, actions]` to `n` action numbers."""

AgentLike: TypeAlias = "str | os.PathLike[str] | Policy | Agent"

_FORMAT = "peace-rl-agent/1"
_MAX_SIMS = 100_000_000


class MoveValue(TypedDict):
    move: str
    win_probability: float


class Analysis(TypedDict):
    """Every legal move, best first, and each seat's chance to win after the best.

    `samples` ways to fill the piles were averaged, and `exhaustive` says whether those are all.
    `basis` is a sentence that tells a person how far to trust the figures.
    """

    moves: list[MoveValue]
    win_chances: list[float]
    exact: bool
    samples: int
    exhaustive: bool
    basis: str


class Agent:
    """A player, made from a spec such as `"mcts:sims=500"`, a model file or a `Policy`.

    A model file plays without search. `name` is for reports, and `view` is what a `Policy` sees:
    by default the view of the table that it plays at, or else `"counted"`.
    A pickled agent holds its model file, so it opens on any machine.
    """

    def __init__(
        self,
        agent: "str | os.PathLike[str] | Policy",
        *,
        name: str | None = None,
        view: View | None = None,
    ) -> None:
        self._policy: tuple[Policy, View | None] | None = None
        if isinstance(agent, os.PathLike) or (isinstance(agent, str) and _is_model_file(agent)):
            self._native = _native.Agent.from_file(agent, name)
        elif isinstance(agent, str):
            self._native = _native.Agent.from_spec(agent, name)
        elif callable(agent):
            self._adopt(agent, name or str(getattr(agent, "__name__", type(agent).__name__)), view)
        else:
            raise TypeError(f"an agent is a spec, a model file or a function, not {agent!r}")

    def _adopt(self, policy: Policy, name: str, view: View | None) -> None:
        def checked(observations: Floats, masks: Flags) -> Integers:
            count, answer = len(masks), policy(observations, masks)
            # NumPy cannot read a tensor that is on a GPU.
            actions = answer.cpu() if hasattr(answer, "cpu") else answer
            return action_array(actions, count, f"the actions of {name}")

        self._policy = (policy, view)
        self._native = _native.Agent.from_function(checked, name, view or "counted")

    @property
    def name(self) -> str:
        """The given name, or else the full spec or the function's name."""
        return self._native.name

    @property
    def model_hash(self) -> str | None:
        """The SHA-256 of the model file that it plays with, if it has one."""
        return self._native.model_hash

    def move(self, position: Position, *, seed: int | None = None) -> str:
        """Its move for the seat to move, such as `"ax2b"`. `seed` fixes its random choices."""
        return self._native.choose(parse_position(position), seed_or_random(seed))

    def action(self, position: Position, *, seed: int | None = None) -> int:
        """Like `move`, as an action number."""
        parsed = parse_position(position)
        return parsed.move_to_action(self._native.choose(parsed, seed_or_random(seed)))

    def win_chances(self, position: Position) -> list[float]:
        """Each seat's chance to win, by seat number, as its network sees it without search."""
        return self._native.win_chances(parse_position(position))

    def analyze(self, position: Position, *, sims: int = 2000, seed: int | None = None) -> Analysis:
        """The chance to win after each legal move, from a search with its network.

        Piles may be given by their size. What does not follow from the rest is averaged over.
        """
        budget = whole("sims", sims, 1, _MAX_SIMS)
        found = self._native.analyze(position_text(position), budget, seed_or_random(seed))
        analysis: Analysis = json.loads(found)
        return analysis

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        packed = self._native.pack()
        return {"format": _FORMAT, "name": self.name, "policy": self._policy, "packed": packed}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] != _FORMAT:
            raise ValueError(f"the agent is {state['format']}, but this release reads {_FORMAT}")
        self._policy = None
        if state["policy"] is None:
            self._native = _native.Agent.unpack(state["name"], *state["packed"])
        else:
            policy, view = state["policy"]
            self._adopt(policy, state["name"], view)


def _is_model_file(text: str) -> bool:
    """A spec may end in a model file too, but only after `=` or `exec:`."""
    name, colon, _ = text.partition(":")
    is_spec = bool(colon) and name.strip().isalpha() and len(name) > 1
    return text.endswith(".safetensors") and not is_spec


def as_agent(agent: AgentLike, view: View) -> Agent:
    if not isinstance(agent, Agent):
        return Agent(agent, view=view)
    if agent._policy is not None and agent._policy[1] is None:
        return Agent(agent._policy[0], name=agent.name, view=view)
    return agent


def several(agents: "AgentLike | Sequence[AgentLike]", name: str) -> Sequence[AgentLike]:
    listed = agents if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]
    if not listed:
        raise ValueError(f"{name} must hold at least one agent")
    return listed


def as_agents(agents: "AgentLike | Sequence[AgentLike]", view: View, name: str) -> list[Agent]:
    return [as_agent(agent, view) for agent in several(agents, name)]


def natives(agents: Sequence[Agent]) -> list[_native.Agent]:
    return [agent._native for agent in agents]


def has_python(agents: Sequence[Agent]) -> bool:
    return any(agent._policy for agent in agents)


def serve(agent: AgentLike, *, view: View = "counted") -> None:
    """Plays as a bot on standard input and output, until the input ends.

    Meanwhile `print` goes to standard error, so that it cannot break the protocol.
    """
    with private_stdout() as replies:
        bot = as_agent(agent, view)
        _native.serve(bot._native, sys.stdin.buffer, replies, seed_or_random(None))
