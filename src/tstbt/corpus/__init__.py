"""Fetching, reading, cleaning and binarising text."""
