"""A plain policy gradient on Gymnasium's vector environment, against a pool that gets harder.

pip install torch, then: python gymnasium_vector.py
"""

import gymnasium
import numpy as np
import torch
from measure import PLAYERS, measure
from network import Network

import peace_rl

ENVS, STEPS, LAMBDA = 256, 16, 0.8


def main(updates: int = 150, seed: int = 0) -> dict[str, peace_rl.Evaluation]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    network = Network(PLAYERS)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    envs = gymnasium.make_vec(
        "peace_rl:Peace-v0", ENVS, autoreset_mode="SameStep", max_episode_steps=200
    )
    obs, _ = envs.reset(seed=seed * ENVS + np.arange(ENVS))  # type: ignore[arg-type]

    for update in range(updates):
        pool = peace_rl.Pool({"random": updates - update, "greedy": update})
        envs.set_opponents(pool)  # type: ignore[attr-defined]
        steps = []
        for _ in range(STEPS):
            mask = torch.from_numpy(np.stack(envs.call("action_masks")))  # type: ignore[attr-defined]
            logits, value = network(torch.from_numpy(obs))
            policy = torch.distributions.Categorical(logits=logits.masked_fill(~mask, -1e9))
            action = policy.sample()
            obs, reward, terminated, truncated, _ = envs.step(action.numpy())
            ended, paid = torch.from_numpy(terminated | truncated), torch.from_numpy(reward).float()
            steps.append((policy.log_prob(action), value[:, 0], paid, ended))

        future, losses = network(torch.from_numpy(obs))[1][:, 0].detach(), []
        for log_probability, value, paid, ended in reversed(steps):
            target = torch.where(ended, paid, future)
            losses.append((value - target) ** 2 - log_probability * (target - value).detach())
            future = torch.lerp(value.detach(), target, LAMBDA)
        optimiser.zero_grad()
        torch.stack(losses).mean().backward()
        optimiser.step()
    return measure(network)


if __name__ == "__main__":
    main()
