"""Heads: how an episode's supports and queries become logits."""
