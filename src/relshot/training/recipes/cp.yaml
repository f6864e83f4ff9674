# Contrastive pre-training (Peng et al. 2020).
head: dot
pretraining:
  losses: {supcon: 1, mlm: 1}
  relations: 16
  instances: 2
  hard_negatives: false
  blanking: 0.7
episodes:
  losses: {cross_entropy: 1}
