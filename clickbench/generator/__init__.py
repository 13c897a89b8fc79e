"""Generates a synthetic stand-in for ClickBench's `hits` table.

Every entity (site, user, address, page, title, phrase) is a 64-bit key and every attribute is a hash of a key, so row
groups are built independently and still agree with each other. Popularity has three parts: a head with fixed shares,
a body whose pool grows with the row count, and one-off values. That keeps both the heavy hitters and the distinct
ratios at any scale.
"""
