"""The vocabulary and the sites, which all row groups share."""

import random
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clickbench.generator.columns import OFFICIAL_TYPES
from clickbench.generator.keys import Array, child, mix, ranked, spread, unit
from clickbench.generator.lexicon import PATH_SHAPES, PHRASE_SHAPES, TITLE_SHAPES, Lexicon, invent_words

JUNE_30 = 15886  # 2013-06-30 in days since 1970
DAYS = np.array([2, 3, 4, 5, 6, 7, 8, 9, 10, 14, 15, 20, 21, 28, 29, 30, 31])
# Per 100M real rows: the most viewed pages, and (CounterID, rows, URL bytes).
HOME_ROWS = [3288173, 1625250, 791465, 582400, 514984, 507995]
KNOWN_SITES = [
    (62, 738150, 93), (38, 507770, 76), (1634, 323229, 198), (3922, 8527069, 88),
    (96948, 396093, 93), (114157, 216408, 143), (122612, 3574007, 239), (146891, 605286, 78),
    (186300, 802561, 84), (199550, 7115413, 110), (220992, 494614, 106), (233773, 2938865, 469),
    (234004, 238660, 204), (245438, 2510103, 272), (256004, 858171, 125), (95427, 374306, 120),
]  # fmt: skip
SITES = 6506


class World:
    """What all row groups share: vocabulary, sites, and which rows belong to which site and day."""

    def __init__(self, rows: int, seed: int) -> None:
        self.rows, self.seed = rows, mix(np.array([seed % 2**63]), "seed")
        rng = random.Random(seed)
        self.latin = invent_words(
            rng, "b d f g h k l l m n n p r r s s t t v z c ch sh st pr tr", "aaeeiioouy",
            "a e s t n r l k ov er ing ka y x d m",
        )  # fmt: skip
        self.cyrillic = invent_words(
            rng, "б в в г д ж з к к л л м м н н н п р р с с т т ф х ч ш ст пр", "аааееиииоооуыя",
            "л т н р к м й ть ный ка ки ов ние ская на ли ры с х",
        )  # fmt: skip
        google = ["/google", ".google.", "&google_id=", "=googlead"]
        paths = self.fragments(rng, PATH_SHAPES)
        paths[5000:5005] = "\n\t\\\"'"  # rare characters that the text formats must escape
        self.path = Lexicon(paths, google, 0.68, 0.54)
        self.title = Lexicon(self.fragments(rng, TITLE_SHAPES), [" Google"], 0.58, 0.42)
        self.phrase = Lexicon(self.fragments(rng, PHRASE_SHAPES), [], 0.6, 0.15)
        schemes = rng.choices(["http://", "http://www.", "https://"], [84, 10, 6], k=30_000)
        zones = rng.choices([".ru", ".com", ".ua", ".net", ".info"], [76, 10, 8, 3, 3], k=30_000)
        self.hosts = pa.array(map("".join, zip(schemes, self.latin[::-1], zones, strict=False)))
        self.plan_sites()

    def fragments(self, rng: random.Random, shapes: dict[str, float]) -> list[str]:
        def fill(kind: str) -> str:
            if kind in "dnx":
                number = int(10 ** rng.uniform(*{"d": (0, 1), "n": (2, 9), "x": (8, 15)}[kind]))
                return f"{number:x}" if kind == "x" else str(number)
            word = (self.latin if kind in "wW" else self.cyrillic)[int(40_000 * rng.random() ** 5)]
            return quote(word) if kind == "p" else word.capitalize() if kind in "WC" else word

        split = [shape.replace("}", "{").split("{") for shape in shapes]
        chosen = rng.choices(split, list(shapes.values()), k=100_000)
        return ["".join(fill(p) if i % 2 else p for i, p in enumerate(s)) for s in chosen]

    def plan_sites(self) -> None:
        """Site traits ignore the seed, so that every seed has the same ratios. Site 0 is 62."""
        ids, rows, lengths = np.array(KNOWN_SITES).T
        site, known = np.arange(SITES), len(ids)
        weight = (np.arange(SITES - known) + 6.0) ** -1.5
        share = np.append(rows / 1e8, weight / weight.sum() * (1 - rows.sum() / 1e8))
        free = np.setdiff1d(np.arange(100, 262_000), ids)
        self.counter = np.append(ids, free[np.argsort(mix(free))[: SITES - known]])
        self.site_key, self.site_rows = child(self.seed, site, "site"), share * self.rows
        length = np.append(lengths, 58 * spread(site[known:], "length", 0.12))
        self.one_off = np.interp(length, [50, 110, 200, 470], [0.02, 0.06, 0.63, 0.8])
        self.home = 0.12 * unit(site, "home") * np.where(share > 0.02, 0.3, 1)
        portals = slice(known, known + len(HOME_ROWS))
        self.home[portals] = np.array(HOME_ROWS) / 1e8 / share[portals]
        self.reload = 0.45 * unit(site, "reload") * (1 - self.one_off)
        self.loyalty = 0.6 * unit(site, "loyalty")
        self.one_off[0], self.home[0], self.reload[0], self.loyalty[0] = 0.46, 0.156, 0.07, 0.7
        self.head = np.where(site == 0, 0.95, 0.45) * (1 - self.home - self.one_off)
        tail = 1 - self.home - self.head
        self.long_url = np.maximum(50, (length - 32 * self.home - 48 * self.head) / tail)
        # Few sites mention Google, so the matches of LIKE cluster.
        in_url, in_title = unit(site, "google") ** 4, unit(site, "Google") ** 3
        self.google_url = 0.0002 * in_url / np.sum(in_url * share * tail)
        self.google_title = 0.00057 * in_title / np.sum(in_title * share * tail)
        # Segments are (site, day) pairs in key order.
        order = np.argsort(self.counter)
        days = np.where(site == 0, 1, 1 + np.log1p(share * 3000) * 1.5).astype(np.int64)[order]
        self.segment_site = s = np.repeat(order, days)
        nth = np.arange(len(s)) - np.repeat(np.cumsum(days) - days, days)
        day = np.where(s == 0, 15, DAYS[(ranked(s, "day", len(DAYS)) + nth) % len(DAYS)])
        self.segment_day = JUNE_30 + day[np.lexsort((day, self.counter[s]))]
        self.segment_end = np.rint(np.cumsum(np.repeat(self.site_rows[order] / days, days)))

    def text(self, lexicon: Lexicon, key: Array, theme: Array, length: Array, marked: Array | bool,
             width: float = 0.25) -> pa.Array:  # fmt: skip
        """Spell each distinct key once; key 0 is the empty string."""
        key, at, back = np.unique(key, return_index=True, return_inverse=True)
        theme, size = theme[at], length[at] * spread(key, "size", width)
        mark = np.broadcast_to(marked, length.shape)[at]
        if lexicon is self.path:
            host = self.hosts.take(ranked(theme, "host", len(self.hosts)))
            broken = unit(key, "broken") < np.where(length[at] > 45, 0.145, 0)
            host = pc.if_else(broken, pc.replace_substring(host, "/", "%2F"), host)
            path = pc.utf8_ltrim(lexicon.spell(key, theme, np.maximum(size - 19, 0), mark), "/-_&")
            text = pc.binary_join_element_wise(host, path, "/")
        else:
            text = lexicon.spell(key, theme, np.maximum(size, lexicon.width), mark)
            text = pc.utf8_ltrim(text, " ,-:")
        return pc.if_else(key == 0, "", text).take(back)

    def choose(self, key: Array, salt: str, kind: str, choices: list[str]) -> pa.Array:
        """Draw a column from its `value:weight` list in COLUMNS."""
        values: list[str | int] = []
        weights: list[float] = []
        for value, _, weight in (choice.rpartition(":") for choice in choices):
            if value.startswith("*"):
                rank = np.arange(int(value[1:]))
                tail = (rank + 1 + len(rank) ** 0.4) ** -1.6
                weights.extend(tail / tail.sum() * int(weight))
                numbers = 2 + np.argsort(mix(rank, salt)) if "Timing" not in salt else 2 + rank
                values.extend(self.latin[: len(rank)] if kind == "str" else numbers.tolist())
            else:
                weights.append(int(weight))
                values.append(value if kind == "str" else int(value))
        index = np.searchsorted(np.cumsum(weights) / np.sum(weights), unit(key, salt))
        return pa.array(values, OFFICIAL_TYPES[kind]).take(np.minimum(index, len(values) - 1))
