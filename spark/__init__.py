"""Loads and queries namespaces that are sharded over independent Stoa servers, from PySpark. See docs/scaling.md."""
