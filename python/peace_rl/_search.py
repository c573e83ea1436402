"""Our tree search on your network."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from peace_rl import _native
from peace_rl._agent import Agent, name_of
from peace_rl._history import History
from peace_rl._options import (
    MAX_BATCH,
    MAX_SIMS,
    Flags,
    Floats,
    Integers,
    View,
    plain_array,
    seed_or_random,
    whole,
)
from peace_rl._positions import Position, parse_position
from peace_rl._vector import VectorEnv

Evaluator: TypeAlias = Callable[[Floats, Flags], tuple[Any, Any]]
"""From observations and masks to logits `[n, actions]` and chances to win `[n, players]`."""


class Targets(NamedTuple):
    """What searches found, with a row for each position.

    `policy` is `[n, actions]`, and `values` is each seat's chance to win, `[n, players]`, in turn
    order from the mover. So both have the form of the evaluator's answers.
    """

    actions: Integers
    policy: Floats
    values: Floats


class SearchAgent(Agent):
    """What `search` gives: an `Agent` that can also tell all that its search finds."""

    def __init__(
        self, evaluator: Evaluator, sims: int, batch: int, name: str | None, view: View | None
    ) -> None:
        if not callable(evaluator):
            raise TypeError(f"an evaluator is a function, not {evaluator!r}")
        self._sims = whole("sims", sims, 1, MAX_SIMS)
        self._batch = whole("batch", batch, 1, MAX_BATCH)
        self._history, self._initial = False, None
        self._adopt(evaluator, name or f"search:{name_of(evaluator)},sims={self._sims}", view)

    def _adopt(self, policy: Callable[..., Any], name: str, view: View | None) -> None:
        def checked(observations: Floats, masks: Flags) -> tuple[Floats, Floats]:
            answer = policy(observations, masks)
            if not isinstance(answer, tuple | list) or len(answer) != 2:
                raise TypeError("an evaluator must return (logits, values)")
            logits, values = (np.require(plain_array(part), np.float32, "A") for part in answer)
            if (logits.ndim, values.ndim) != (2, 2):
                raise ValueError(
                    "logits must be [batch, actions] and values [batch, players], "
                    f"not {logits.shape} and {values.shape}"
                )
            return logits, values

        self._policy = (policy, view)
        self._search = _native.Search(checked, view or "counted", self._sims, self._batch)
        self._native = self._search.agent(name)

    def targets(
        self,
        positions: "VectorEnv | Sequence[Position]",
        *,
        self_play: bool = False,
        seed: int | None = None,
    ) -> Targets:
        """Searches all of `positions`, or every game of a `VectorEnv`, side by side.

        By default each action is the one that the agent would play. With `self_play` it is drawn
        from the improved policy, and the others are expected to follow the evaluator's policy.
        """
        if isinstance(positions, VectorEnv):
            agent, natives = self._at(positions.view), positions._native.positions()
        elif isinstance(positions, Sequence) and not isinstance(positions, str | bytes | History):
            agent, natives = self, [parse_position(position) for position in positions]
        else:
            raise TypeError("give a VectorEnv or a list of positions, even for one")
        assert isinstance(agent, SearchAgent)
        return Targets(*agent._search.run(natives, bool(self_play), seed_or_random(seed)))

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"sims": self._sims, "batch": self._batch}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._sims, self._batch = state["sims"], state["batch"]
        super().__setstate__(state)


def search(
    evaluator: Evaluator,
    sims: int = 256,
    *,
    batch: int = 256,
    name: str | None = None,
    view: View | None = None,
) -> SearchAgent:
    """An agent that runs our search, with `sims` leaves a move, on your network.

    `evaluator(obs, mask)` gives `(logits, values)`: a logit for each action, and each seat's chance
    to win in turn order from the mover. Up to `batch` games are searched side by side, and each
    call holds a leaf of each. A leaf that waits for a card takes a row for each way it can end.
    """
    return SearchAgent(evaluator, sims, batch, name, view)
