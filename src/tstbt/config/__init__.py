"""The typed schema of params.yaml, and the specs that stages read."""
