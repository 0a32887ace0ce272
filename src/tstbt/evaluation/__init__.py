"""Metrics on test sets and their halves, and how sure each difference is."""
