"""What several test files use."""

import copy
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PEACE_RAY = [sys.executable, "-m", "peace_rl._ray_command"]
UNIX_ONLY = pytest.mark.skipif(sys.platform == "win32", reason="it needs fork, pipes or signals")
TABLE_SIZES = [2, 3, 4, 8]
COPIERS = [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))]
HOUSE_RULES = {"decks": 2, "reinforcement_decks": 3, "blind_attacks": True}

POSITION = {
    "rules": {"players": 3},
    "turn": 1,
    "passes": 0,
    "main": 41,
    "casualties": "",
    "seats": [
        {"zone": "K4?", "deck": "9"},
        {"zone": "7A?", "deck": ""},
        {"zone": "Q2?", "deck": "5"},
    ],
}

# Seat 0 wins at once with ax1a, which is action 2. Seat 2 is out.
LAST_BATTLE = {
    "rules": {"players": 3},
    "turn": 0,
    "main": 0,
    "casualties": "2222333344445556666777788889999TTTTJJJJQQQQKKKAAAA",
    "seats": [{"zone": "K--"}, {"zone": "5--"}, {"zone": "---", "place": 3}],
}

# Slot c is face down at the start, so it cannot attack under the standard rules.
BLIND_ATTACK = 4


def last_legal(observations, masks):
    """A policy for one mask or a batch of them."""
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(-1)


def random_legal(masks, rng):
    return np.where(masks, rng.random(masks.shape), -1).argmax(-1)


def manual_examples():
    pages = (ROOT / name for name in ["docs/python.md", "docs/research.md", "README.md"])
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)
