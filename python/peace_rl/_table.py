"""What the PettingZoo and Gymnasium environments share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from peace_rl import _native
from peace_rl._agent import Agent, natives
from peace_rl._options import RenderMode, checked_seat, checked_seed
from peace_rl._positions import parse_position

RENDER_MODES = ["ansi", "human"]


class Table:
    """One game in the engine. Unlike `native`, it pickles."""

    def __init__(
        self, config: _native.Config, opponents: Sequence[Agent] = (), seat: int | None = None
    ) -> None:
        self._opponents, self._seat = opponents, checked_seat(seat)
        self.native = _native.Env(config, natives(opponents), self._seat)

    def reset(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        """Other keys than `position` are left to wrappers."""
        position = (options or {}).get("position")
        start = None if position is None else parse_position(position)
        self.native.reset(checked_seed(seed), start)

    def position(self) -> dict[str, Any]:
        position: dict[str, Any] = json.loads(self.native.position_json())
        return position

    def render(self, mode: RenderMode) -> str | None:
        if mode is None:
            gymnasium.logger.warn("render does nothing, as no render_mode was given")
        elif mode == "human":
            print(self.native.render(), end="\n\n")
        return self.native.render() if mode == "ansi" else None

    def __getstate__(self) -> dict[str, Any]:
        return {"saved": self.native.save(), "opponents": self._opponents, "seat": self._seat}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._opponents, self._seat = state["opponents"], state["seat"]
        self.native = _native.Env.restore(state["saved"], natives(self._opponents), self._seat)


def observation_box(config: _native.Config) -> gymnasium.spaces.Space[Any]:
    return gymnasium.spaces.Box(0.0, 1.0, (config.features,), np.float32)
