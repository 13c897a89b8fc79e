"""Random tables and queries, whose answers are compared with ClickHouse's and with Stoa's own plainest way."""
