# A graph network (Garcia and Bruna 2017).
head: gnn
episodes:
  losses: {cross_entropy: 1}
  vector_dropout: 0
