algo:
  name: ppo
  lr: 0.001
env: Maze-v0
seed: 2
loss: 2
out: ${env}/out
