"""Side-by-side benchmarks. `make bench [CASE=NAME]` runs them; docs/performance.md has the figures."""
