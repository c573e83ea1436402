"""The Gymnasium environment."""

from collections.abc import Sequence
from typing import Any, SupportsIndex, Unpack

import gymnasium
import numpy as np

from peace_rl._agent import AgentLike, as_agents
from peace_rl._native import IllegalActionError
from peace_rl._options import (
    EnvOptions,
    Flags,
    Floats,
    IllegalAction,
    RenderMode,
    action_number,
    checked_seed,
    make_config,
    one_of,
)
from peace_rl._table import RENDER_MODES, Table, observation_box


class GymEnv(gymnasium.Env[Floats, SupportsIndex]):
    """One learner against `opponents`: one agent for all other seats, or a list in turn order.

    The learner's seat is drawn for each episode unless `seat` is given. The options are `decks`,
    `reinforcement_decks`, `blind_attacks`, `view`, `reward` and `max_steps`. An illegal action
    ends the episode as a loss and sets `info["illegal_action"]`; with `illegal_action="raise"` it
    raises `IllegalActionError` and changes nothing.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012
    render_mode: RenderMode

    def __init__(
        self,
        players: int = 4,
        opponents: "AgentLike | Sequence[AgentLike]" = "greedy",
        *,
        seat: int | None = None,
        illegal_action: IllegalAction = "lose",
        render_mode: RenderMode = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        config = make_config(players, **options)
        agents = as_agents(opponents, options.get("view", "counted"), "opponents")
        self._table = Table(config, agents, seat)
        self._players = config.players
        self._illegal_action = one_of("illegal_action", illegal_action, "raise", "lose")
        self._is_running = False
        self._mask = np.zeros(config.actions, np.bool_)
        self.render_mode = one_of("render_mode", render_mode, None, *RENDER_MODES)
        self.observation_space = observation_box(config)
        self.action_space = gymnasium.spaces.Discrete(config.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Deals a game, or with `options={"position": ...}` goes on from that position."""
        super().reset(seed=checked_seed(seed))
        self._table.reset(seed, options)
        self._is_running = True
        return self._report(terminated=False, illegal=False)

    def step(self, action: SupportsIndex) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Moves for the learner, and lets the opponents answer."""
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("no episode is running; call reset")
        native, number = self._table.native, action_number(action)
        refusal = native.refusal(number)
        if refusal and self._illegal_action == "raise":
            raise IllegalActionError(refusal)
        # It stays so if an opponent fails.
        self._is_running = False
        reward, terminated, truncated = 0.0, True, False
        if not refusal:
            rewards, terminated, truncated = native.step(number)
            reward = rewards[native.observer]
        self._is_running = not (terminated or truncated)
        observation, info = self._report(terminated, illegal=bool(refusal))
        return observation, reward, terminated, truncated, info

    def _report(self, terminated: bool, illegal: bool) -> tuple[Floats, dict[str, Any]]:
        native = self._table.native
        seat = native.observer
        observation, self._mask = native.observe(seat)
        self._mask &= not terminated
        info = {"action_mask": self._mask.astype(np.int8), "seat": seat, "illegal_action": illegal}
        if terminated:
            info["place"] = self._players if illegal else native.place(seat)
        if self.render_mode == "human":
            self.render()
        return observation, info

    def action_masks(self) -> Flags:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        return self._mask.copy()

    def position(self) -> dict[str, Any]:
        """The position in its JSON form, for `Agent.move` and the like."""
        return self._table.position()

    def render(self) -> Any:
        """The table as text: returned under `"ansi"`, printed under `"human"`."""
        return self._table.render(self.render_mode)
