"""Accuracy, speed and calibration runs. See docs/benchmarks.md."""
