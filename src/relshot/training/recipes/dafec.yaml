# DaFeC (Cong et al. 2020).
extends: proto
episodes: {steps: 10000}
alignment:
  losses: {adversarial: {fade: 0.6}, entropy: 0.25}
clusters: 10
