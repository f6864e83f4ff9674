# Siamese networks (Koch et al. 2015).
head: max
episodes:
  losses: {cross_entropy: 1}
  vector_dropout: 0
