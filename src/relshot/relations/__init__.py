"""Candidate pairs, and the decision between their relations and none."""
