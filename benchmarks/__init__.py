"""Benchmarks. Each reports ratios measured in one run; see docs/performance.md."""
