"""Trains sb3-contrib's MaskablePPO against `greedy` through `gym_env`, and measures it in the arena.

pip install "./kit[learn]" sb3-contrib
python examples/maskable_ppo.py
"""

import argparse
from functools import cache, partial

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from dominoes_kit.arena import run_arena
from dominoes_kit.engine import make_rules
from dominoes_kit.learn import Encoding, gym_env

# One hand is an episode.
TABLE = ("muggins", 2, {"max_hands": 1})
ENCODING = Encoding(make_rules(*TABLE), version=1)
MODEL = "ppo_model.zip"
torch.set_num_threads(1)  # The network is too small to gain from more.


@cache
def trained_model():
    return MaskablePPO.load(MODEL)


def choose(view, rng):
    """This makes the file a bot: `dominoes arena examples/maskable_ppo.py greedy --variant muggins`."""
    observation, mask = np.asarray(ENCODING.observe(view)), np.asarray(ENCODING.mask(view))
    action, _ = trained_model().predict(observation, action_masks=mask, deterministic=True)
    return ENCODING.move(action)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=100_000, help="moves to learn from")
    parser.add_argument("--hands", type=int, default=2000, help="to play in the arena afterwards")
    parser.add_argument("--opponent", default="greedy", help="any bot that the arena takes")
    args = parser.parse_args()

    envs = make_vec_env(partial(gym_env, *TABLE, args.opponent), n_envs=32, seed=1)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        learning_rate=2e-3,
        gamma=1,
        seed=1,
        stats_window_size=1000,
    )
    for _ in range(10):
        model.learn(args.steps // 10, reset_num_timesteps=False)
        rewards = [episode["r"] for episode in model.ep_info_buffer]
        print(f"{model.num_timesteps:9,} moves: mean reward {np.mean(rewards):+.2f}", flush=True)
    envs.close()
    model.save(MODEL)
    print(run_arena(ENCODING.rules, [__file__, args.opponent], games=args.hands, seed=1, jobs=1))
