"""Optuna studies over training and mixing settings."""
