"""How every example ends: its network enters the arena."""

from typing import Any

import torch
from torch import nn

import peace_rl

PLAYERS = 4


def greedy_policy(network: nn.Module) -> peace_rl.Policy:
    """The legal action with the highest logit."""

    def learner(obs: Any, mask: Any) -> Any:
        with torch.no_grad():
            logits = network(torch.from_numpy(obs))[0]
        return logits.masked_fill(~torch.from_numpy(mask), -torch.inf).argmax(1)

    return learner


def measure(network: nn.Module) -> dict[str, peace_rl.Evaluation]:
    """Its results against a table of each baseline, on deals that training never saw."""
    results = {}
    for against in ["random", "greedy"]:
        results[against] = result = peace_rl.evaluate(greedy_policy(network), against, 4000)
        low, high = result["ci95"]
        print(f"wins {result['win_rate']:.1%} ({low:.1%} to {high:.1%}) against {against}")
    return results
