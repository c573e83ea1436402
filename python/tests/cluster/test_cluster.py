"""A real Ray cluster of two workers. Run it through ../loopback.py, as test_ray.py does."""

import json
import os
import shlex
import signal
import subprocess
import sys

import loopback
import pytest
import ray
from support import PEACE_RAY, ROOT, last_legal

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
    alone = peace_rl.tournament(field, 400, matrix_games=8, seed=3)
    assert peace_rl.tournament(field, 400, matrix_games=8, seed=3, cluster=cluster) == alone


def test_the_manuals_example_runs(cluster):
    manual = (ROOT / "docs/ray.md").read_text(encoding="utf-8")
    exec(manual.partition("```python")[2].partition("```")[0], {})


def test_an_exception_on_a_worker_comes_back_as_itself(cluster, monkeypatch):
    # Ray aborts its caller on about one cancelled job in hundreds, which is too rare to wait for.
    monkeypatch.setattr(ray, "cancel", lambda task: pytest.fail("ray.cancel can abort its caller"))
    with pytest.raises(ZeroDivisionError) as caught:
        peace_rl.evaluate(lambda observations, masks: 1 // 0, cluster=cluster)
    assert type(caught.value) is ZeroDivisionError


def test_the_command_prints_the_result_of_one_machine(cluster):
    done = peace_ray("eval", "heuristic", "--players=3", "--games=300", "--seed=5", "--json")
    assert json.loads(done.stdout) == peace_rl.evaluate("heuristic", games=300, players=3, seed=5)
    done = peace_ray("tournament", "random", "--games=200", "--seed=5")
    assert [line.split()[-1] for line in done.stdout.splitlines()[2:]] == ["greedy", "random"]


SETTINGS = """
seed = 1
deterministic = true
games_per_update = 12
budget = { updates = 6 }
tables = [{ players = 3 }, { players = 5, blind_attacks = true }]
network = { width = 16, blocks = 1 }
evaluation = { every = 2, games = 12, against = ["greedy"] }

[league]
past = 0.5
agents = [{ agent = "policy:model=rival.safetensors", share = 0.5 }, { agent = "BOT", share = 0.1 }]
"""
# The example bot, which kills the worker that starts it once the file `armed` exists.
BOT = """
if [ -z "$IS_LEARNER" ] && rm '{armed}' 2>/dev/null; then kill -s KILL $PPID; fi
exec '{python}' '{root}/examples/bot.py'
"""
METHODS = {
    "search": ["--algo=search"],
    "ppo": ["--algo=ppo"],
    "styles": ["--set=network.architecture=deepsets3", "--set=styles.games=0.5"],
}


@pytest.mark.parametrize("method", METHODS)
def test_training_over_ray_equals_training_alone_though_a_worker_is_killed(
    method, cluster, programs, model_file, tmp_path
):
    armed, bot = tmp_path / "armed", tmp_path / "bot.sh"
    bot.write_text(BOT.format(armed=armed, python=sys.executable, root=ROOT))
    (tmp_path / "run.toml").write_text(SETTINGS.replace("BOT", f"exec:sh {bot}"))
    # Its path is relative, so no worker can open it.
    model_file.rename(tmp_path / "rival.safetensors")

    def train(out, *flags):
        command = [
            programs / "peace-train",
            "--config=run.toml",
            f"--out={out}",
            *METHODS[method],
            *flags,
        ]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"IS_LEARNER": "1"}, check=True)
        files = (tmp_path / out).rglob("*.safetensors")
        metrics = map(json.loads, (tmp_path / out / "metrics.jsonl").read_text().splitlines())
        errors = [line["value/calibration_error"] for line in metrics]
        return {file.name: file.read_bytes() for file in files}, errors

    alone = train("alone")
    armed.touch()
    address = ray.get_runtime_context().gcs_address
    workers = shlex.join([*PEACE_RAY, "selfplay", "--address", address])
    assert train("spread", "--workers", workers) == alone
    assert not armed.exists()
    assert (len(alone[0]) > 1, len(alone[1])) == (True, 6)
