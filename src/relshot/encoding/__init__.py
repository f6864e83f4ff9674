"""From text to token states: sentences, windows, models and their runtime."""
