name: regrab
budget: smoke
seed: 0
precision: fp32
checkpoint_seconds: 60.0
encoder:
  checkpoint: tiny
  layers: 3
  frozen: 0
  dropout: 0.1
  reader: null
inputs:
  pairs: marked
  readout:
  - markers
  - between
  max_tokens: 96
  label: false
  label_separator: sep
  context: false
  similar_names: false
  random_names: 0
filters:
  semantic: true
  feature: true
  k: 5
  instances: 2
head:
  name: langevin
  predict: langevin
  chains: 10
  steps: 5
  step_size: 0.1
  step_decay: 0.01
  temperature: 10
  prior_weight: 0.1
  mean_weight: 0
  neighbours: 10
  transe: true
equal_lengths: true
pretraining:
  losses: {}
  learning_rate: 0.0001
  weight_decay: 0.01
  clipping: 10.0
  epochs: 20.0
  steps: 3
  warmup: 1
  batches: 1
  relations: 4
  hard_negatives: true
  instances: 2
  label_dropout: 0.6
  blanking: 0.0
episodes:
  losses:
    cross_entropy:
      weight: 1.0
  learning_rate: 0.0001
  weight_decay: 0.01
  clipping: 10.0
  steps: 4
  warmup: 2
  batches: 1
  n_way: 3
  n_shot: 1
  n_query: 1
  label_dropout: 0.8
  vector_dropout: 0.2
  temperature: 25.0
alignment:
  losses: {}
  learning_rate: 1.0e-05
  weight_decay: 0.01
  clipping: 10.0
validation:
  every: 2
  episodes: 8
  n_way: 3
  n_shot: 1
  instances: 4
