"""Measuring an extractor against gold relations."""
