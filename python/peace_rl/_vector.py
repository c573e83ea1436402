"""Many games at once, at the engine's full speed."""

import json
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from peace_rl import _native
from peace_rl._agent import AgentLike, as_agents, natives
from peace_rl._options import (
    MAX_ENVS,
    EnvOptions,
    Flags,
    Floats,
    Integers,
    action_array,
    checked_seat,
    checked_seed,
    make_config,
    thread_count,
    whole,
)


class VectorEnv:
    """`num_envs` games in which you move for every seat, or for one learner against `opponents`.

    The games are stepped in Rust without the GIL, on `threads` threads (`None` for all cores),
    straight into new arrays that are yours to keep. The options are `decks`,
    `reinforcement_decks`, `blind_attacks`, `view`, `reward` and `max_steps`.
    """

    def __init__(
        self,
        num_envs: int,
        players: int = 4,
        *,
        opponents: "AgentLike | Sequence[AgentLike] | None" = None,
        seat: int | None = None,
        threads: int | None = 1,
        **options: Unpack[EnvOptions],
    ) -> None:
        config = make_config(players, **options)
        if opponents is None and seat is not None:
            raise ValueError("seat is the learner's seat, so it needs opponents")
        self.num_envs = whole("num_envs", num_envs, 1, MAX_ENVS)
        self.players = config.players
        self.num_features = config.features
        self.num_actions = config.actions
        view = options.get("view", "counted")
        self._opponents = [] if opponents is None else as_agents(opponents, view, "opponents")
        self._seat = checked_seat(seat)
        self._threads = _native.Threads(thread_count(threads))
        self._native = _native.VecEnv(self.num_envs, config, natives(self._opponents), self._seat)

    def reset(self, seed: int | None = None) -> tuple[Floats, Flags, Integers]:
        """Deals every game, and gives `(obs, mask, seat)` for the seat to move in each.

        Environment `i` plays the games of `seed + i`. Without a seed, each deals its next game.
        """
        arrays = self._arrays()
        self._native.reset(self._threads, checked_seed(seed), arrays)
        return arrays[0], arrays[1], arrays[2].astype(np.int64)

    def step(self, actions: ArrayLike) -> tuple[Floats, Flags, Integers, Floats, Flags, Flags]:
        """Takes an action in each game: `(obs, mask, seat, rewards, terminated, truncated)`.

        `rewards` is `[envs, players]`, by seat number. A game that ends is dealt again at once:
        the last three arrays are about the old game, and the first three about the new one. If any
        action is illegal, this raises `IllegalActionError` and no game changes.
        """
        arrays = self._arrays()
        self._native.step(self._threads, action_array(actions, self.num_envs), arrays)
        observations, masks, seats, rewards, terminated, truncated = arrays
        # PyTorch would take an index of bytes for a mask.
        return observations, masks, seats.astype(np.int64), rewards, terminated, truncated

    def _arrays(self) -> tuple[Floats, Flags, NDArray[np.uint8], Floats, Flags, Flags]:
        count = self.num_envs
        # Rust may only be handed booleans that are 0 or 1, so those are not left uninitialised.
        return (
            np.empty((count, self.num_features), np.float32),
            np.zeros((count, self.num_actions), np.bool_),
            np.empty(count, np.uint8),
            np.empty((count, self.players), np.float32),
            np.zeros(count, np.bool_),
            np.zeros(count, np.bool_),
        )

    def final_observation(self, index: int) -> Floats | None:
        """The last observation of environment `index`'s episode, if the last step ended it."""
        return self._native.final_observation(self._index(index))

    def position(self, index: int) -> dict[str, Any]:
        """The position of environment `index` in its JSON form."""
        position: dict[str, Any] = json.loads(self._native.position_json(self._index(index)))
        return position

    def render(self, index: int = 0) -> str:
        """The table of environment `index` as text."""
        return self._native.render(self._index(index))

    def _index(self, index: int) -> int:
        return whole("index", index, 0, self.num_envs - 1)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_native": self._native.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        opponents = natives(self._opponents)
        self._native = _native.VecEnv.restore(state["_native"], opponents, self._seat)
