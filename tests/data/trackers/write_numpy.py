"""Write numpy/ and sb3-evaluations/ beside this file. Needs stable-baselines3."""

from pathlib import Path

import gymnasium
import numpy as np
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.monitor import Monitor

HERE = Path(__file__).parent


class WithSuccess(gymnasium.Wrapper):
    """EvalCallback logs successes only if the environment reports them."""

    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward / 2, terminated, truncated, {**info, "is_success": truncated}


def environment():
    return Monitor(WithSuccess(gymnasium.make("CartPole-v1", max_episode_steps=20)))


def write_evaluations():
    for name, algorithm in {"a2c": A2C, "ppo": PPO}.items():
        for seed in (1, 2):
            folder = HERE / "sb3-evaluations" / name / f"seed{seed}"
            judge = environment()
            judge.reset(seed=seed)
            callback = EvalCallback(judge, log_path=folder, eval_freq=64, n_eval_episodes=3, deterministic=False)
            algorithm("MlpPolicy", environment(), n_steps=64, seed=seed).learn(256, callback=callback)


def write_arrays():
    generator = np.random.default_rng(1)
    folder = HERE / "numpy"
    folder.mkdir(exist_ok=True)
    runs, evaluations = np.repeat([1, 2], 3), np.tile([10, 20, 40], 2)
    costs = generator.random((3, 6)) + 100 / evaluations
    np.savez(folder / "de.npz", problem="f1", run=runs, evaluations=evaluations, cost=costs[0])
    np.savez_compressed(folder / "es.npz", problem="f1", run=runs, evaluations=evaluations, cost=costs[1])
    records = np.rec.fromarrays([["f1"] * 6, runs, evaluations, costs[2]], names="problem,run,evaluations,cost")
    np.save(folder / "pso.npy", records)


if __name__ == "__main__":
    write_evaluations()
    write_arrays()
