"""Writes optimiser.json: six weights of each tensor after 110 steps of torch.optim.

The test in src/optimiser.rs takes the same steps. This needs PyTorch 2.9 or later.
"""

import json
from pathlib import Path

import torch

SIZES = {
    "embed.table": (94, 16),
    "embed.seat": (174, 16),
    "block.0.own": (16, 16),
    "block.0.context": (32, 16),
    "block.0.bias": (1, 16),
    "block.0.out": (16, 16),
    "value": (1, 16),
    "policy.target": (54, 16),
    "policy.mover": (54, 16),
    "policy.bias": (1, 54),
}
FOR_MUON = ["embed.table", "embed.seat", "block.0.own", "block.0.context", "block.0.out"]


def noise(stream: int) -> dict[str, torch.Tensor]:
    lengths = [rows * columns for rows, columns in SIZES.values()]
    hashes = (torch.arange(sum(lengths)) + 7919 * stream) ** 2 % 65521 * 40503 % 65521
    parts = (hashes.float() / 32760 - 1).split(lengths)
    return {name: part.view(SIZES[name]).clone() for name, part in zip(SIZES, parts, strict=True)}


# PyTorch orthogonalises in bfloat16, which would leave only two digits to compare.
torch.Tensor.bfloat16 = torch.Tensor.clone

weights = {name: torch.nn.Parameter(start) for name, start in noise(0).items()}
matrices = [weights[name] for name in FOR_MUON]
others = [weight for name, weight in weights.items() if name not in FOR_MUON]
optimisers = [
    torch.optim.Muon(matrices, weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    torch.optim.AdamW(others, weight_decay=0.1, betas=(0.9, 0.99)),
]
for step in range(1, 111):
    for name, gradient in noise(step).items():
        weights[name].grad = gradient * (0.5 if step % 3 == 0 else 0.02)
    torch.nn.utils.clip_grad_norm_(weights.values(), 4.0)
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = 0.05 * min(step / 100, 1) / (1 + step / 50) ** 0.5
        optimiser.step()

lines = []
for name, weight in weights.items():
    flat = weight.flatten().tolist()
    picked = [round(flat[index * (len(flat) - 1) // 5], 7) for index in range(6)]
    lines.append(f'  "{name}": {json.dumps(picked)}')
Path(__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
