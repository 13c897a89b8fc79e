"""The lock experiments."""
