"""Write the event files and the logs with settings beside them: python write_events.py NAME...

It needs torch, tensorboard, tensorboardX, tensorflow-cpu, lightning, hydra-core and ray[tune].
Every curve is `reward(algorithm, seed, step)`, so the tests know each record.
"""

import argparse
import itertools
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
ALGORITHMS, SEEDS, STEPS = ("dqn", "ppo"), (1, 2), (10, 20, 30, 40)
RUNS = list(itertools.product(ALGORITHMS, SEEDS))


def reward(algorithm, seed, step):
    return step * (1 + ALGORITHMS.index(algorithm)) + seed / 4


def cleanrl():
    from torch.utils.tensorboard import SummaryWriter

    for algorithm, seed in RUNS:
        with SummaryWriter(f"Maze-v0__{algorithm}__{seed}__179880000{seed}") as writer:
            settings = {"exp_name": algorithm, "seed": seed, "env_id": "Maze-v0", "total_timesteps": 40}
            rows = "\n".join(f"|{name}|{value}|" for name, value in settings.items())
            writer.add_text("hyperparameters", f"|param|value|\n|-|-|\n{rows}")
            for step in STEPS:
                writer.add_scalar("charts/episodic_return", reward(algorithm, seed, step), step, new_style=seed == 2)
                writer.add_scalar("losses/td_loss", 100 - reward(algorithm, seed, step), step)


def resumed():
    """Each job gets as far as step 30 with a wrong value, and is resumed from before that."""
    from torch.utils.tensorboard import SummaryWriter

    for algorithm, seed in RUNS:
        with SummaryWriter(f"{algorithm}/seed{seed}") as writer:
            for step in (10, 20, 25, 30):
                writer.add_scalar("reward", reward(algorithm, seed, step) if step <= 20 else -1, step)
        time.sleep(1)
        with SummaryWriter(f"{algorithm}/seed{seed}", purge_step=21 if seed == 1 else None) as writer:
            for step in STEPS[2 if seed == 1 else 1 :]:
                writer.add_scalar("reward", reward(algorithm, seed, step), step)


def subfolders():
    import tensorboardX
    import torch.utils.tensorboard

    for number, (algorithm, seed) in enumerate(RUNS):
        library = torch.utils.tensorboard if seed == 1 else tensorboardX
        with library.SummaryWriter(f"Jan02_10-00-0{number}_somehost") as writer:
            for step in STEPS:
                value = reward(algorithm, seed, step)
                writer.add_scalars("eval/reward", {"easy": value, "hard": value - 5}, step)
            writer.add_hparams({"algo": algorithm, "seed": seed, "lr": 0.5}, {"score": value})


def keras():
    import keras
    import numpy as np

    for algorithm, seed in itertools.product(("adam", "sgd"), SEEDS):
        keras.utils.set_random_seed(seed)
        inputs = np.random.default_rng(seed).random((8, 2))
        model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
        model.compile(algorithm, "mse")
        board = keras.callbacks.TensorBoard(f"{algorithm}/run{seed}", write_graph=False)
        model.fit(inputs, inputs.sum(axis=1), epochs=3, validation_split=0.25, callbacks=[board], verbose=0)


def tensors():
    import tensorflow as tf
    from tensorboard.plugins.hparams import api as hparams

    kinds = [
        "float16",
        "bfloat16",
        "float32",
        "float64",
        "int8",
        "int16",
        "int32",
        "int64",
        "uint8",
        "uint16",
        "uint32",
        "uint64",
    ]
    with tf.summary.create_file_writer("tf").as_default():
        hparams.hparams({"algo": "dqn", "seed": 1, "clip": True, "lr": 0.5})
        for step in STEPS:
            tf.summary.scalar("scalar", step, step)
            for kind in kinds:
                tf.summary.write(f"content/{kind}", tf.cast(step, kind), step)
                value = tf.compat.v1.Summary.Value(tag=f"listed/{kind}", tensor=tf.make_tensor_proto(step, kind))
                tf.summary.experimental.write_raw_pb(tf.compat.v1.Summary(value=[value]).SerializeToString(), step)
        tf.summary.histogram("histogram", [1.0, 2.0], 1, buckets=2)
        tf.summary.text("text", "7", 1)


def lightning():
    import lightning
    import torch
    from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger

    class Model(lightning.LightningModule):
        def __init__(self, algo, seed, loss="mse", epochs=4, activation=torch.nn.ReLU, shape=(2, 1), options=None):
            super().__init__()
            self.save_hyperparameters()
            self.layer = torch.nn.Linear(*shape)

        def training_step(self, batch):
            self.log("train_loss", 100.0 - self.global_step)
            return self.layer(batch).sum()

        def validation_step(self, batch):
            self.log("val_reward", reward(self.hparams.algo, self.hparams.seed, 5 * self.global_step))

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    data = torch.utils.data.DataLoader(torch.ones(2, 2))
    for (algorithm, seed), (name, logger) in itertools.product(
        RUNS, {"csv": CSVLogger, "tb": TensorBoardLogger}.items()
    ):
        options = {"enable_checkpointing": False, "enable_progress_bar": False, "accelerator": "cpu"}
        trainer = lightning.Trainer(max_epochs=4, log_every_n_steps=1, logger=logger(name), **options)
        trainer.fit(Model(algorithm, seed, options=argparse.Namespace(depth=2)), data, data)


_HYDRA_APP = """
import hydra
from write_events import STEPS, reward

@hydra.main(config_path=".", config_name="config", version_base=None)
def main(config):
    rows = [f"{step},{reward(config.algo.name, config.seed, step)}\\n" for step in STEPS]
    open("metrics.csv", "w").writelines(["step,reward\\n", *rows])

main()
"""


def hydra():
    Path("app.py").write_text(_HYDRA_APP)
    Path("config.yaml").write_text("algo: {name: dqn, lr: 1e-3}\nenv: Maze-v0\nseed: 1\nloss: 2\nout: ${env}/out\n")
    sweep = ["-m", "algo.name=dqn,ppo", "seed=1,2", "hydra.job.chdir=true", "hydra.sweep.dir=multirun"]
    subprocess.run([sys.executable, "-B", "app.py", *sweep], check=True, env=os.environ | {"PYTHONPATH": str(HERE)})
    # The last two hold the machine's paths.
    for name in ("app.py", "config.yaml", "hydra.yaml", "multirun.yaml"):
        for path in list(Path().glob(name) if name in ("app.py", "config.yaml") else Path().rglob(name)):
            path.unlink()


def ray():
    """Ray Tune's own loggers, called as its controller calls them, so that no cluster is started."""
    from ray.tune.logger import CSVLoggerCallback, JsonLoggerCallback, TBXLoggerCallback

    class Trial:
        storage = None

        def __init__(self, number, config):
            self.trial_id, self.config, self.evaluated_params = f"a1b2c_{number:05}", config, config
            self.experiment_tag = f"{number}_algo={config['algo']},seed={config['seed']}"
            self.local_path = f"train_{self.trial_id}_{self.experiment_tag}_2027-01-02_10-00-00"

        def init_local_path(self):
            Path(self.local_path).mkdir(exist_ok=True)

    for number, (algorithm, seed) in enumerate(RUNS):
        trial = Trial(number, {"algo": algorithm, "seed": seed, "net": {"width": 8}})
        for logger in (CSVLoggerCallback(), JsonLoggerCallback(), TBXLoggerCallback()):
            logger._restore_from_remote = lambda *arguments: None
            logger.log_trial_start(trial)
            for iteration, step in enumerate(STEPS, 1):
                result = {"reward": reward(algorithm, seed, step), "timestamp": 1798884000 + iteration}
                result |= {"checkpoint_dir_name": None, "done": False, "training_iteration": iteration}
                result |= {"trial_id": trial.trial_id, "date": f"2027-01-02_10-00-0{iteration}"}
                result |= {"time_this_iter_s": 0.5, "time_total_s": iteration / 2, "pid": 100 + number}
                result |= {"hostname": "somehost", "node_ip": "127.0.0.1", "config": trial.config}
                result |= {"time_since_restore": iteration / 2, "iterations_since_restore": iteration}
                logger.log_trial_result(iteration, trial, result)
            logger.log_trial_end(trial)


if __name__ == "__main__":
    host = socket.gethostname()
    for name in sys.argv[1:]:
        folder = HERE / ("beside" if name in ("lightning", "hydra", "ray") else "tensorboard") / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        os.chdir(folder)
        globals()[name]()
        for path in list(folder.rglob("*tfevents*")):
            path.rename(path.with_name(path.name.replace(host, "somehost")))
