"""A function that carries a state from each of its moves to its next."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peace_rl import _native
from peace_rl._history import History
from peace_rl._options import Flags, Floats, View, plain_array

_LEAST_KEPT = 4096


class Recurrent:
    """Keeps a state for each seat of each game.

    A state follows from what its seat has seen, so it is filed under a hash of that, and one that
    is missing is worked out again from the history. So games may be copied, stored or resumed.
    """

    def __init__(self, policy: Callable[..., Any], initial: NDArray[Any], view: View) -> None:
        self._policy, self._initial, self._view = policy, initial, view
        self._states: OrderedDict[int, NDArray[Any]] = OrderedDict()
        self._kept = _LEAST_KEPT

    def __call__(self, observations: Floats, masks: Flags, games: Sequence[_native.Record]) -> Any:
        before, now = zip(*(game.memory_keys() for game in games), strict=True)
        states = np.stack([self._recall(*each) for each in zip(before, games, strict=True)])
        actions, states = self._step(observations, masks, states)
        for key, state in zip(now, states, strict=True):
            self._states[key] = state.copy()
            self._states.move_to_end(key)
        # A state must outlast one round of every game.
        self._kept = max(self._kept, 4 * len(games) * games[0].players)
        while len(self._states) > self._kept:
            self._states.popitem(last=False)
        return actions

    def _step(self, observations: Floats, masks: Flags, states: NDArray[Any]) -> tuple[Any, Any]:
        answer = self._policy(observations, masks, states)
        if not isinstance(answer, tuple) or len(answer) != 2:
            raise TypeError("a function with an initial_state must return (actions, states)")
        after = plain_array(answer[1])
        if after.shape != states.shape:
            raise ValueError(f"the states must have the shape {states.shape}, not {after.shape}")
        return answer[0], after

    def _recall(self, key: int | None, game: _native.Record) -> NDArray[Any]:
        if key is None or key in self._states:
            return self._initial if key is None else self._states[key]
        seen, states = History._of(game).arrays(self._view), self._initial[None].copy()
        for row in np.flatnonzero(seen["seat"] == game.end().turn):
            _, states = self._step(seen["obs"][row][None], seen["mask"][row][None], states)
        recalled: NDArray[Any] = states[0]
        return recalled
