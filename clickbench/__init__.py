"""The benchmarks: ClickBench beside its peers, and the lock experiments."""
