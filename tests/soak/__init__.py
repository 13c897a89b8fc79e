"""A long mixed load on one server, checked against a model and watched for leaks. scripts/soak runs it."""
