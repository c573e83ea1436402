"""Tianshou's DQN learns in the first seat of the PettingZoo environment, against random players.

pip install tianshou, then: python tianshou_dqn.py
"""

import logging
from typing import Any

import numpy as np
import torch
from measure import PLAYERS, measure
from network import Network
from tianshou.algorithm import DQN, MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from torch import Tensor, nn

import peace_rl

ENVS = 32
# Tianshou counts every player's moves, and would bootstrap from whoever is then to move. With
# more steps than a game has, each return is the game's result.
LONGEST_GAME = 300


class ActionValues(nn.Module):  # type: ignore[misc]
    """A dueling head: the position's value, and each action's advantage."""

    def __init__(self) -> None:
        super().__init__()
        self.network = Network(PLAYERS)

    def forward(self, obs: Any, state: Any = None, info: Any = None) -> tuple[Tensor, Any]:
        advantages, value = self.network(torch.as_tensor(obs))
        return value + 0.1 * advantages, state


def make_env() -> PettingZooEnv:
    return PettingZooEnv(peace_rl.env(PLAYERS, terminate="together", reward="place"))


def main(steps: int = 160_000, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)
    # It warns at every step that a game has a return for each seat.
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)
    model, env = ActionValues(), make_env()
    learner = DQN(
        policy=DiscreteQLearningPolicy(
            model=model, action_space=env.action_space, eps_training=0.3
        ),
        optim=AdamOptimizerFactory(lr=0.005),
        gamma=1.0,
        n_step_return_horizon=LONGEST_GAME,
    )
    others = [MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space) for _ in env.agents[1:]]
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[learner, *others], env=env)
    envs = DummyVectorEnv([make_env] * ENVS)
    envs.seed(seed)
    buffer = VectorReplayBuffer(steps // 2, ENVS)
    algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(algorithm, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=None,
            collection_step_num_episodes=2 * ENVS,
            batch_size=2048,
            update_step_num_gradient_steps_per_sample=0.002,
            multi_agent_return_reduction=lambda returns: returns[:, 0],
            show_progress=False,
        )
    )
    return measure(model.network)


if __name__ == "__main__":
    main()
