"""Train the two small probes that `base` and `small` carry. See docs/models.md."""
