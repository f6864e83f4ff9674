"""Entities that are not given: listed as terms, or learned from the examples."""
