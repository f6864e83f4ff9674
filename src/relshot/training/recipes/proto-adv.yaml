# Proto with a domain discriminator (Gao et al. 2019).
extends: proto
alignment:
  losses: {adversarial: 1}
