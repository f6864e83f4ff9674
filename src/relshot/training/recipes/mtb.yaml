# Matching the blanks (Soares et al. 2019).
head: max
pretraining:
  losses: {matching: 1, mlm: 1}
  blanking: 0.7
episodes:
  losses: {cross_entropy: 1}
ablations:
  pretraining: {pretraining.losses: null}
