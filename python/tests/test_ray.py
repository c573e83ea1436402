import subprocess
import sys
from pathlib import Path

import loopback
import pytest


def test_the_cluster_tests_pass_in_a_network_of_their_own():
    if loopback.unshare() is None:
        pytest.skip(loopback.UNAVAILABLE)
    tests = Path(__file__).parent / "cluster/test_cluster.py"
    inner = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", tests]
    subprocess.run([sys.executable, loopback.__file__, *inner], check=True, timeout=900)
