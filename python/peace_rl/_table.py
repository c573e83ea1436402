"""What the PettingZoo and Gymnasium environments share."""

import copy
from typing import Any, Self

import gymnasium
import numpy as np

from peace_rl import _native
from peace_rl._history import History
from peace_rl._options import RenderMode, checked_seed, seed_or_random
from peace_rl._picture import pixels, svg
from peace_rl._pool import Opponents, Roster
from peace_rl._positions import position_dict

RENDER_MODES = ["ansi", "human", "rgb_array"]


class Table:
    """One game in the engine. Unlike `native`, it pickles."""

    def __init__(
        self, config: _native.Config, opponents: Opponents = (), seat: int | None = None
    ) -> None:
        self._roster = Roster(opponents, seat)
        self.native = _native.Env(config, self._roster.native())

    def reset(self, seed: int | None, start: _native.Record | None) -> None:
        self.native.reset(checked_seed(seed), start)

    def set_opponents(self, opponents: Opponents) -> None:
        self._roster = self._roster.changed(self.native, opponents, self.native.seated())

    def position(self) -> dict[str, Any]:
        return position_dict(self.native.position())

    def history(self) -> History:
        if (record := self.native.record()) is None:
            raise RuntimeError("no episode has begun; call reset")
        return History._of(record)

    def render(self, mode: RenderMode) -> Any:
        if mode is None:
            gymnasium.logger.warn("render does nothing, as no render_mode was given")
        elif mode == "human":
            print(self.native.position().render(), end="\n\n")
        elif mode == "ansi":
            return self.native.position().render()
        else:
            return pixels(self.position())
        return None

    def __getstate__(self) -> dict[str, Any]:
        roster = self._roster
        state = {"saved": self.native.save(), "opponents": roster.opponents, "seat": roster.seat}
        return state | {"seated": roster.find(self.native.seated())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        seated = state.get("seated", ())
        self._roster = Roster(state["opponents"], state["seat"], seated)
        self.native = _native.Env.restore(state["saved"], self._roster.native(seated))
        if seated:
            self.set_opponents(state["opponents"])


class AtTable:
    """The methods of an environment with one game."""

    _table: Table

    def position(self) -> dict[str, Any]:
        """The position in its JSON form, for `Agent.move` and the like."""
        return self._table.position()

    def history(self) -> History:
        """The episode so far: each turn with its events, and the game's record."""
        return self._table.history()

    def fork(self, seed: int | None = None) -> Self:
        """A copy with the unseen cards reshuffled, for a search.

        `copy.deepcopy` keeps the hidden cards, so a search on such a copy would see the future.
        """
        # Opponents are shared, as they keep nothing of a game.
        fork = copy.deepcopy(self, {id(self._table): copy.copy(self._table)})
        fork._table.native.reshuffle(seed_or_random(seed))
        return fork

    def _repr_svg_(self) -> str | None:
        return None if self._table.native.record() is None else svg(self.position())


def observation_box(config: _native.Config) -> gymnasium.spaces.Space[Any]:
    return gymnasium.spaces.Box(0.0, 1.0, (config.features,), np.float32)
