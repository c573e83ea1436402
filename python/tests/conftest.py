import os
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


@pytest.fixture
def programs():
    """The folder that holds peace and peace-train."""
    if "PEACE_PROGRAMS" not in os.environ:
        pytest.skip(
            "set PEACE_PROGRAMS to the folder of peace and peace-train, built from this source"
        )
    return Path(os.environ["PEACE_PROGRAMS"]).resolve()
