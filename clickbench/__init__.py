"""The benchmarks: ClickBench beside its peers, streamed inserts, and the lock experiments."""
