import pickle
import subprocess
import sys

import pytest
from support import PEACE_RAY, ROOT, manual_examples

import peace_rl

EXAMPLES = [example for example in manual_examples() if "import torch" not in example]


def python(program, **options):
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "peace_rl.serve" in example:
        greeted = python(example, input='{"type":"hello","protocol":1}\n')
        assert greeted.stdout == '{"name":"<lambda>"}\n'
    else:
        exec(example, {})


@pytest.mark.parametrize(
    ("extra", "module", "package"),
    [("ray", "ray", "ray"), ("openspiel", "pyspiel", "open_spiel"), ("torch",) * 3],
)
def test_a_missing_extra_is_named_and_nothing_else_needs_it(extra, module, package):
    done = python(
        f"import sys; sys.modules['{module}'] = None\n"
        f"import peace_rl; print(peace_rl.evaluate('random', games=4)['games'])\n"
        f"import peace_rl.{extra}"
    )
    assert done.stdout == "4\n"
    assert f"peace-rl[{extra}]; to get it, run: pip install {package}" in done.stderr


def test_peace_ray_refuses_bad_usage_before_it_looks_for_a_cluster():
    done = subprocess.run([*PEACE_RAY, "eval", "gredy"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == 'error: there is no agent "gredy"; did you mean greedy?\n'


def test_pickles_of_the_first_release_go_on_and_newer_ones_are_refused():
    stored = (ROOT / "python/tests/environments-1.pickle").read_bytes()
    aec, single, vector = pickle.loads(stored)
    fresh = peace_rl.env(2), peace_rl.GymEnv(2), peace_rl.VectorEnv(2, 2, opponents="random")
    for env in fresh:
        env.reset(seed=1)
    for env, other in zip((aec, single), fresh, strict=False):
        env.step(1)
        other.step(1)
        assert env.position() == other.position()
    assert vector.step([1, 1])[0].tobytes() == fresh[2].step([1, 1])[0].tobytes()
    for name in [b"peace-env/", b"peace-rl-agent/"]:
        with pytest.raises(ValueError, match=f"{name.decode()}2"):
            pickle.loads(stored.replace(name + b"1", name + b"2"))


@pytest.mark.parametrize("release", (ROOT / "scripts/releases.txt").read_text().split())
def test_all_that_a_release_stored_goes_on_as_it_did_there(release, programs):
    """`scripts/released --samples` wrote these."""
    samples = [sys.executable, "-B", ROOT / "scripts/compatibility/samples.py"]
    folder = ROOT / "python/tests/released" / release
    subprocess.run([*samples, "check", folder, programs / "peace"], check=True)
