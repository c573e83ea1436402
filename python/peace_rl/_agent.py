"""Agents: specs, model files and Python functions."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypedDict, cast

import numpy as np
from numpy.typing import ArrayLike

from peace_rl import _native
from peace_rl._display import Shown, paragraph, table
from peace_rl._history import History, game_at
from peace_rl._options import (
    MAX_SIMS,
    Flags,
    Floats,
    Integers,
    View,
    action_array,
    plain_array,
    seed_or_random,
    whole,
)
from peace_rl._positions import Position, parse_position, position_text
from peace_rl._recurrent import Recurrent
from peace_rl._streams import private_stdout

Policy: TypeAlias = Callable[[Floats, Flags], Any]
"""From observations `[n, features]` and masks `[n, actions]` to `n` action numbers."""

AgentLike: TypeAlias = "str | os.PathLike[str] | Policy | Agent"

_FORMAT = "peace-rl-agent/1"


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


class ShownAnalysis(Shown):
    def _repr_html_(self) -> str:
        rows = [(move["move"], f"{move['win_probability']:.1%}") for move in self["moves"]]
        return table(["move", "chance to win"], rows) + paragraph(self["basis"])


class Agent:
    """A player, made from a spec such as `"mcts:sims=500"`, a model file or a `Policy`.

    A model file plays without search. `name` is for reports, and `view` is what a `Policy` sees:
    by default the view of the table that it plays at, or else `"counted"`.
    A pickled agent holds its model file, so it opens on any machine.

    With `history=True` a function gets a third argument, a `History` for each row. With an
    `initial_state` it gets that seat's state for each row instead, and returns `(actions, states)`.
    """

    def __init__(
        self,
        agent: "str | os.PathLike[str] | Policy | Callable[[Floats, Flags, Any], Any]",
        *,
        name: str | None = None,
        view: View | None = None,
        history: bool = False,
        initial_state: ArrayLike | None = None,
    ) -> None:
        self._policy: tuple[Callable[..., Any], View | None] | None = None
        self._history = bool(history)
        self._initial = None if initial_state is None else plain_array(initial_state).copy()
        if self._history + (self._initial is not None) > callable(agent):
            raise ValueError("only a function takes history or initial_state, and not both")
        if isinstance(agent, os.PathLike) or (isinstance(agent, str) and _is_model_file(agent)):
            self._native = _native.Agent.from_file(agent, name)
        elif isinstance(agent, str):
            self._native = _native.Agent.from_spec(agent, name)
        elif callable(agent):
            self._adopt(agent, name or name_of(agent), view)
        else:
            raise TypeError(f"an agent is a spec, a model file or a function, not {agent!r}")

    def _adopt(self, policy: Callable[..., Any], name: str, view: View | None) -> None:
        has_history, initial, seen = self._history, self._initial, view or "counted"
        recurrent = None if initial is None else Recurrent(policy, initial, seen)

        def checked(observations: Floats, masks: Flags, games: list[_native.Record]) -> Integers:
            count = len(masks)
            if recurrent:
                answer = recurrent(observations, masks, games)
            elif has_history:
                answer = policy(observations, masks, [History._of(game) for game in games])
            else:
                answer = policy(observations, masks)
            if isinstance(answer, tuple) and answer and np.ndim(answer[0]) == 2:
                raise TypeError("an agent returns actions; peace_rl.search takes an evaluator")
            # NumPy cannot read a tensor that is on a GPU.
            actions = answer.cpu() if hasattr(answer, "cpu") else answer
            return action_array(actions, count, _native.shown(f"the actions of {name}"))

        self._policy = (policy, view)
        looks_back = has_history or initial is not None
        self._native = _native.Agent.from_function(checked, name, seen, looks_back)

    def _at(self, view: View) -> "Agent":
        """The agent for a table with this view."""
        if self._policy is None or self._policy[1] is not None:
            return self
        seated = type(self).__new__(type(self))
        seated.__setstate__(self.__getstate__() | {"policy": (self._policy[0], view)})
        return seated

    @property
    def name(self) -> str:
        """The given name, or else the full spec or the function's name."""
        return self._native.name

    @property
    def model_hash(self) -> str | None:
        """The SHA-256 of the model file that it plays with, if it has one."""
        return self._native.model_hash

    def move(self, position: Position, *, seed: int | None = None) -> str:
        """Its move for the seat to move, such as `"ax2b"`. `seed` fixes its random choices.

        Given a `History`, it moves at the end of that, and may use the game so far.
        """
        is_history = isinstance(position, History)
        return self._native.choose(game_at(position), is_history, seed_or_random(seed))

    def action(self, position: Position, *, seed: int | None = None) -> int:
        """Like `move`, as an action number."""
        game, is_history = game_at(position), isinstance(position, History)
        move = self._native.choose(game, is_history, seed_or_random(seed))
        return game.end().move_to_action(move)

    def win_chances(self, position: Position) -> list[float]:
        """Each seat's chance to win, by seat number, as its network sees it without search."""
        return self._native.win_chances(parse_position(position))

    def analyze(self, position: Position, *, sims: int = 2000, seed: int | None = None) -> Analysis:
        """The chance to win after each legal move, from a search with its network.

        Piles may be given by their size. What does not follow from the rest is averaged over.
        """
        text = position_text(position)
        found = self._native.analyze(text, whole("sims", sims, 1, MAX_SIMS), seed_or_random(seed))
        return cast(Analysis, ShownAnalysis(json.loads(found)))

    def __repr__(self) -> str:
        return f"Agent({self.name!r})"

    def __getstate__(self) -> dict[str, Any]:
        packed = self._native.pack()
        state = {"format": _FORMAT, "name": self.name, "policy": self._policy, "packed": packed}
        return state | {"history": self._history, "initial_state": self._initial}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] != _FORMAT:
            raise ValueError(f"the agent is {state['format']}, but this release reads {_FORMAT}")
        self._policy = None
        self._history, self._initial = state.get("history", False), state.get("initial_state")
        if state["policy"] is None:
            self._native = _native.Agent.unpack(state["name"], *state["packed"])
        else:
            policy, view = state["policy"]
            self._adopt(policy, state["name"], view)


def name_of(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _is_model_file(text: str) -> bool:
    """A spec may end in a model file too, but only after `=` or `exec:`."""
    name, colon, _ = text.partition(":")
    is_spec = bool(colon) and name.strip().isalpha() and len(name) > 1
    return text.endswith(".safetensors") and not is_spec


def as_agent(agent: AgentLike, view: View) -> Agent:
    return agent._at(view) if isinstance(agent, Agent) else Agent(agent, view=view)


def several(agents: "AgentLike | Sequence[AgentLike]", name: str) -> Sequence[AgentLike]:
    listed = agents if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]
    if not listed:
        raise ValueError(f"{name} must hold at least one agent")
    return listed


def as_agents(agents: "AgentLike | Sequence[AgentLike]", view: View, name: str) -> list[Agent]:
    return [as_agent(agent, view) for agent in several(agents, name)]


def has_python(agents: Sequence[Agent]) -> bool:
    return any(agent._policy for agent in agents)


def serve(agent: AgentLike, *, view: View = "counted") -> None:
    """Plays as a bot on standard input and output, until the input ends.

    Meanwhile `print` goes to standard error, so that it cannot break the protocol.
    """
    with private_stdout() as replies:
        bot = as_agent(agent, view)
        _native.serve(bot._native, sys.stdin.buffer, replies, seed_or_random(None))
