"""ClearRE's comparison with language models."""
