"""The stage graph, and running it under DVC."""
