# BERT-PAIR (Gao et al. 2019).
inputs: {readout: cls}
head: pair
episodes:
  losses: {cross_entropy: 1}
