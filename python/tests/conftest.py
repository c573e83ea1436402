from pathlib import Path

import pytest

# These start Ray, so only test_ray.py may run them, in a network of their own.
collect_ignore = ["cluster"]


@pytest.fixture
def model_file(tmp_path):
    """A copy of the shipped model that a test may delete."""
    path = tmp_path / "modèle 1.safetensors"
    path.write_bytes((Path(__file__).parents[2] / "models/champion.safetensors").read_bytes())
    return path
