activation: !!python/name:torch.nn.modules.activation.ReLU ''
algo: dqn
epochs: 4
loss: mse
options: !!python/object:argparse.Namespace
  depth: 2
seed: 1
shape: !!python/tuple
- 2
- 1
