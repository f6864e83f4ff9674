# HCRP (Han et al. 2021), with its weight for another field. Within one field that is 1.
head: hybrid
episodes:
  losses: {cross_entropy: 1, label_contrast: 2.5}
  vector_dropout: 0
