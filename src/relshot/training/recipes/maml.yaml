# First-order MAML (Finn et al. 2017).
head: maml
episodes:
  losses: {cross_entropy: 1}
