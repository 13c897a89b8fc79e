"""Turns 64-bit keys into other keys and into random draws, always the same for the same key and salt."""

import zlib
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]


def mix(key: Array, salt: str = "") -> Array:
    """Hash integer keys (SplitMix64); different salts give independent results."""
    x = key.astype(np.uint64)
    x += np.uint64((zlib.crc32(salt.encode()) + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    return x ^ (x >> np.uint64(31))


def child(key: Array, index: Array, salt: str = "") -> Array:
    return mix(key + index.astype(np.uint64), salt)


def unit(key: Array, salt: str) -> Array:
    """A uniform number strictly between 0 and 1 for each key."""
    return ((mix(key, salt) >> np.uint64(12)).astype(np.int64) + 0.5) / 2.0**52


def ranked(key: Array, salt: str, pool: Array | float, skew: float = 1) -> Array:
    """A rank below `pool`; the larger the skew, the more the low ranks dominate."""
    return (unit(key, salt) ** skew * pool).astype(np.int64)


def zipf(key: Array, salt: str, pool: Array | float) -> Array:
    return ((pool + 1.0) ** unit(key, salt)).astype(np.int64) - 1


def spread(key: Array, salt: str, width: float) -> Array:
    """A log-logistic factor with mean 1."""
    u = unit(key, salt)
    return (u / (1 - u)) ** width * np.sinc(width)


def changes(values: Array) -> Array:
    return np.append(True, values[1:] != values[:-1])
