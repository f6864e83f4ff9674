# REGRAB with a domain discriminator.
extends: regrab
alignment:
  losses: {adversarial: 1}
