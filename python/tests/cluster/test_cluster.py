"""A real Ray cluster of two workers. Run it through ../loopback.py, as test_ray.py does."""

import json
import os
import signal
import subprocess

import loopback
import pytest
import ray
from support import PEACE_RAY, last_legal

import peace_rl
from peace_rl.ray import Cluster


@pytest.fixture(scope="module")
def cluster():
    if not loopback.is_isolated():
        pytest.fail("Ray was not started: run these tests through python/tests/loopback.py")
    ray.init(
        address="local",
        num_cpus=2,
        include_dashboard=False,
        object_store_memory=100 << 20,
        _node_ip_address="127.0.0.1",
    )
    yield Cluster()
    ray.shutdown()


def peace_ray(*arguments):
    address = ["--address", ray.get_runtime_context().gcs_address]
    return subprocess.run([*PEACE_RAY, *arguments, *address], capture_output=True, text=True)


def test_a_killed_worker_costs_no_result_and_doubles_none(cluster, tmp_path):
    def doomed(observations, masks):
        """Once both workers have played, one of them is killed in the middle of its games."""
        (tmp_path / f"{os.getpid()}.worker").touch()
        if len(list(tmp_path.glob("*.worker"))) >= 2:
            try:
                (tmp_path / "killed").touch(exist_ok=False)
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        return masks.shape[-1] - 1 - masks[:, ::-1].argmax(-1)

    options = {"against": ["random", "greedy"], "games": 4000, "seed": 7, "batch": 40}
    spread = peace_rl.evaluate(doomed, cluster=cluster, **options)
    assert cluster.cores == 2
    assert (tmp_path / "killed").exists()
    assert spread == peace_rl.evaluate(peace_rl.Agent(last_legal, name="doomed"), **options)
    assert spread["games"] == 4000


def test_workers_need_no_model_file(cluster, model_file):
    agent = peace_rl.Agent(f"search:model={model_file},sims=4")
    model_file.unlink()
    options = {"games": 30, "players": 3, "seed": 1, "luck": True}
    spread = peace_rl.evaluate(agent, cluster=cluster, **options)
    assert spread == peace_rl.evaluate(agent, **options)


def test_a_tournament_is_that_of_one_machine(cluster):
    field = ["random", "heuristic", "mcts:sims=5"]
    alone = peace_rl.tournament(field, 400, seed=3)
    assert peace_rl.tournament(field, 400, seed=3, cluster=cluster) == alone


def test_an_exception_on_a_worker_comes_back_as_itself(cluster):
    with pytest.raises(ZeroDivisionError) as caught:
        peace_rl.evaluate(lambda observations, masks: 1 // 0, cluster=cluster)
    assert type(caught.value) is ZeroDivisionError


def test_the_command_prints_the_result_of_one_machine(cluster):
    done = peace_ray("eval", "heuristic", "--players=3", "--games=300", "--seed=5", "--json")
    assert json.loads(done.stdout) == peace_rl.evaluate("heuristic", games=300, players=3, seed=5)
    done = peace_ray("tournament", "random", "--games=200", "--seed=5")
    assert [line.split()[-1] for line in done.stdout.splitlines()[2:]] == ["greedy", "random"]
