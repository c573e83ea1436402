import multiprocessing
import os
import pickle
import threading

import numpy as np
import pytest
from support import BLIND_ATTACK, COPIERS, HOUSE_RULES, UNIX_ONLY, last_legal, random_legal

import peace_rl


def run(envs, steps, masks):
    """The bytes of all that `steps` steps return."""
    outputs = []
    for _ in range(steps):
        step = envs.step(last_legal(None, masks))
        masks = step[1]
        outputs.append([array.tobytes() for array in step])
    return outputs


def test_the_arrays_have_the_promised_shapes_and_are_the_callers_to_keep():
    envs = peace_rl.VectorEnv(5, players=3)
    first = envs.reset(seed=1)
    kept = [array.copy() for array in first]
    step = envs.step(np.ones(5, np.uint8))
    shapes = [(5, envs.num_features), (5, envs.num_actions), (5,), (5, 3), (5,), (5,)]
    assert [array.shape for array in step] == shapes
    assert [array.dtype for array in step] == ["f4", "?", "i8", "f4", "?", "?"]
    assert [array.shape for array in first] == shapes[:3]
    assert all(map(np.array_equal, first, kept))


@pytest.mark.parametrize("options", [{}, {"view": "table", "opponents": "greedy", **HOUSE_RULES}])
def test_compact_observations_expand_to_the_usual_ones(options):
    usual, compact = (peace_rl.VectorEnv(6, compact=it, **options) for it in (False, True))
    (_, masks, _), (first, _, _) = usual.reset(seed=3), compact.reset(seed=3)
    fields = peace_rl.observation_fields(view=compact.view, compact=True)
    assert (first.dtype, first.shape) == (np.uint8, (6, compact.num_features))
    assert max(field.stop for field in fields.values()) == compact.num_features
    assert (first[:, fields["players_in"]] == 4).all()
    compact, ended = pickle.loads(pickle.dumps(compact)), [False]
    while not ended[0]:
        actions = last_legal(None, masks)
        (floats, masks, _, _, ended, _), (bytes_, *_) = usual.step(actions), compact.step(actions)
        assert np.array_equal(compact.expand(bytes_), floats)
    assert np.array_equal(compact.expand(compact.final_observation(0)), usual.final_observation(0))
    assert np.array_equal(compact.expand(bytes_.reshape(2, 3, -1)[:, ::2])[1, 1], floats[5])
    assert compact.expand(bytes_[:0]).shape == (0, usual.num_features)
    with pytest.raises(ValueError, match="are uint8"):
        compact.expand(floats)
    with pytest.raises(ValueError, match="observation 0: it is not a compact observation"):
        compact.expand(np.zeros_like(bytes_))


def test_a_row_is_the_pettingzoo_game_of_its_seed():
    options = {"players": 3, "reward": "place", "view": "table", **HOUSE_RULES}
    envs, env = peace_rl.VectorEnv(4, **options), peace_rl.env(**options)
    observations, masks, seats = envs.reset(seed=10)
    env.reset(seed=12)
    terminated = np.zeros(4, bool)
    while not terminated[2]:
        while env.terminations[env.agent_selection]:
            env.step(None)
        assert envs.final_observation(2) is None
        assert (env.agent_selection, env.position()) == (f"player_{seats[2]}", envs.position(2))
        assert np.array_equal(env.last()[0]["observation"], observations[2])
        assert np.array_equal(env.last()[0]["action_mask"], masks[2])
        actions = last_legal(None, masks)
        observations, masks, seats, rewards, terminated, _ = envs.step(actions)
        env.step(actions[2])
        assert [env.rewards.get(agent, 0) for agent in env.possible_agents] == list(rewards[2])
    winner = env.observe(f"player_{rewards[2].argmax()}")
    assert np.array_equal(envs.final_observation(2), winner["observation"])
    env.reset()
    assert env.position() == envs.position(2)


def test_random_play_meets_the_reference_figures():
    """A game takes 89.0 turns. Only each row's first game counts, as long ones would be cut off."""
    envs, rng = peace_rl.VectorEnv(3000), np.random.default_rng(0)
    _, masks, _ = envs.reset(seed=0)
    playing, turns = np.ones(3000, bool), 0
    while playing.any():
        _, masks, _, _, terminated, _ = envs.step(random_legal(masks, rng))
        turns += playing.sum()
        playing &= ~terminated
    assert turns / 3000 == pytest.approx(89.0, abs=1)


@pytest.mark.parametrize("opponents", [None, "random", last_legal])
def test_threads_change_nothing(opponents):
    def outputs(threads):
        count = 300 if opponents is None else 12
        envs = peace_rl.VectorEnv(count, opponents=opponents, threads=threads)
        return run(envs, 60, envs.reset(seed=3)[1])

    assert outputs(1) == outputs(3) == outputs(None)


@pytest.mark.parametrize(
    ("actions", "error", "words"),
    [
        ([0, BLIND_ATTACK, 0], peace_rl.IllegalActionError, "environment 1: action 4"),
        ([0, 0, -2], peace_rl.IllegalActionError, "environment 2: action -2 is out of range"),
        ([0, 0, 2**32], peace_rl.IllegalActionError, "environment 2: .* out of range"),
        ([0.0, 1.0, 0.0], TypeError, "whole numbers"),
        ([True, False, True], TypeError, "whole numbers"),
        ([[0], [0], [0]], ValueError, r"shape \(3,\), not \(3, 1\)"),
    ],
)
def test_a_refused_step_changes_no_game(actions, error, words):
    envs, twin = peace_rl.VectorEnv(3), peace_rl.VectorEnv(3)
    masks, _ = envs.reset(seed=1)[1], twin.reset(seed=1)
    with pytest.raises(error, match=words):
        envs.step(actions)
    assert run(envs, 20, masks) == run(twin, 20, masks)


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("options", [{}, {"opponents": "random", "seat": 1, "threads": 2}])
def test_a_copy_goes_on_alike(copier, options):
    envs = peace_rl.VectorEnv(9, **options)
    envs.reset(seed=1)
    masks = envs.step(np.arange(18)[::2] % 2)[1]
    assert run(copier(envs), 150, masks) == run(envs, 150, masks)


@UNIX_ONLY
def test_other_threads_run_during_a_step(tmp_path):
    """The opponent's program answers only once a Python thread has let it."""
    pipe, bot = tmp_path / "pipe", tmp_path / "bot.sh"
    os.mkfifo(pipe)
    bot.write_text(
        """read hello; echo '{"name":"waiter"}'; read request\n"""
        f"""read go < '{pipe}'; echo '{{"move":"flip"}}'; read end\n"""
    )
    envs = peace_rl.VectorEnv(1, players=2, opponents=f"exec:sh '{bot}'", seat=0)
    envs.reset(seed=0)
    threading.Thread(target=pipe.write_text, args=["go\n"], daemon=True).start()
    envs.step([0])
    assert "?" not in envs.position(0)["seats"][1]["zone"]


@UNIX_ONLY
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("threads", [1, 2])
def test_it_works_on_in_a_forked_process(threads):
    envs = peace_rl.VectorEnv(300, threads=threads)
    masks = envs.reset(seed=1)[1]
    peace_rl.evaluate("random", games=8)

    def child():
        run(envs, 3, masks)
        peace_rl.evaluate("random", games=8)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
