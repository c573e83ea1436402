"""The card game Peace for reinforcement learning.

`env` is a PettingZoo environment, `gymnasium.make("peace_rl:Peace-v0")` seats one learner against
built-in agents, and `VectorEnv` steps many games at once. `evaluate` and `tournament` measure any
`Agent`, your own functions included. `peace_rl.openspiel` and `peace_rl.ray` need extras.
"""

import gymnasium

from peace_rl._aec import AECEnv, env
from peace_rl._agent import Agent, Analysis, Policy, serve
from peace_rl._arena import Evaluation, Tournament, evaluate, tournament
from peace_rl._gym import GymEnv
from peace_rl._gym_vector import GymVectorEnv
from peace_rl._native import VERSION, IllegalActionError
from peace_rl._positions import (
    Position,
    action_to_move,
    legal_moves,
    move_to_action,
    observation_fields,
    observe,
)
from peace_rl._vector import VectorEnv

__version__ = VERSION

__all__ = [
    "AECEnv",
    "Agent",
    "Analysis",
    "Evaluation",
    "GymEnv",
    "GymVectorEnv",
    "IllegalActionError",
    "Policy",
    "Position",
    "Tournament",
    "VectorEnv",
    "action_to_move",
    "env",
    "evaluate",
    "legal_moves",
    "move_to_action",
    "observation_fields",
    "observe",
    "serve",
    "tournament",
]

# Gymnasium's default wrappers would hide `action_masks`, and `GymEnv` checks the order itself.
gymnasium.register(
    "Peace-v0",
    entry_point="peace_rl:GymEnv",
    vector_entry_point="peace_rl:GymVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
