"""Invents words, and spells URLs, titles and search phrases with them."""

import random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clickbench.generator.keys import Array, child, ranked, zipf

# Fragment shapes and weights: w and c are Latin and Cyrillic words (W, C capitalised), p is a
# percent-encoded c, d a digit, n a number, x a hexadecimal token.
PATH_SHAPES = {
    "/{w}": 22, "-{w}": 9, "_{w}": 5, "/{n}": 9, "{n}": 7, "&{w}={d}": 9, "&{w}_{w}=": 5,
    "?{w}={n}": 4, "%2F{w}": 5, "%26{w}%3D{n}": 6, "={p}": 1, "={c}": 2.5, "={x}": 3, "/{w}.ru": 3,
    ".html?{w}": 2, "/{W}": 2, "/goo{w}": 0.4, "/{w}gle": 0.3, "[{w}]=": 1, "; {W}": 0.3,
}  # fmt: skip
TITLE_SHAPES = {
    " {c}": 50, " {C}": 12, ", {c}": 7, " - {C}": 7, " в {c}": 4, " и {c}": 3, " {W}": 9, " {n}": 2,
    " ({C})": 1.5, " {W}.ru": 2, ": {C}": 1.5, " «{C}»": 1, ' "{C}"': 0.3, " {w}'{w}": 0.1,
    " Goo{w}": 0.05,
}  # fmt: skip
PHRASE_SHAPES: dict[str, float] = {" {c}": 80, " в {c}": 4, " на {c}": 3, " {w}": 8, " {d}": 2, " {n}": 2}


def invent_words(rng: random.Random, onsets: str, vowels: str, endings: str) -> list[str]:
    syllables = [a + b for a in onsets.split() for b in vowels]
    rng.shuffle(syllables)
    tails, odds = endings.split(), np.cumsum(1 / np.arange(6, len(syllables) + 6)).tolist()
    sizes = rng.choices([1, 2, 3, 4], [24, 48, 24, 4], k=40_000)
    stems = ["".join(rng.choices(syllables, cum_weights=odds, k=k)) for k in sizes]
    return [stem + rng.choice(tails) for stem in stems]


class Lexicon:
    """Text fragments with Zipf frequencies, and the strings that keys spell with them."""

    def __init__(self, fragments: list[str], marks: list[str], local: float, fixed: float) -> None:
        self.size, self.marks, self.local, self.fixed = len(fragments), len(marks), local, fixed
        self.fragments = pa.array(fragments + marks)
        quantiles = np.linspace(0, 1, 1 << 20, endpoint=False)
        self.table = (8 * (self.size / 8 + 1) ** quantiles - 8).astype(np.int32)
        self.width = pc.binary_length(self.fragments).to_numpy()[self.table].mean()

    def spell(self, key: Array, theme: Array, length: Array, mark: Array) -> pa.Array:
        """About `length` bytes per key. A theme has its own favourite fragments and templates."""
        count = np.rint(np.minimum(length, 7000) / self.width).astype(np.int64)
        bounds = np.append(0, np.cumsum(count))
        place = np.arange(bounds[-1]) - np.repeat(bounds[:-1], count)
        template = child(np.repeat(child(theme, zipf(key, "family", 40)), count), place)
        own = child(np.repeat(key, count), place)
        low = own.astype(np.uint8), (own >> np.uint64(8)).astype(np.uint8)
        favourite = child(np.repeat(theme, count), low[1] & (low[1] >> 1 | 0xAA), "favourite")
        draw = np.where(low[0] < 256 * self.local, favourite, own)
        shared = template.astype(np.uint8) < 256 * np.where(place == 0, 2 * self.fixed, self.fixed)
        index = self.table[np.where(shared, template, draw) >> np.uint64(44)]
        some = count > 0  # a rare last fragment keeps different keys apart
        index[bounds[1:][some] - 1] = ranked(key[some], "last", self.size)
        hit = some & mark
        spot = bounds[:-1][hit] + ranked(key[hit], "spot", count[hit])
        index[spot] = self.size + ranked(key[hit], "mark", self.marks)
        _, offsets, data = self.fragments.take(index).buffers()
        offsets = pa.py_buffer(np.frombuffer(offsets, np.int32, len(index) + 1)[bounds])
        return pa.StringArray.from_buffers(len(key), offsets, data)
