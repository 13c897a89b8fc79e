"""Drives the built program from outside, for the tests and the benchmarks."""
