"""A benchmark derived from TPC-H. Its results are not comparable with published TPC-H results."""
