"""Decides what happens in each row: who visits which site, when, which page they see and where they came from."""

import numpy as np

from clickbench.generator.keys import Array, changes, child, mix, ranked, spread, unit, zipf
from clickbench.generator.world import World

NEEDLE_USER = 435090932899640449  # The user whom the point query looks for.
ROBOT_ROWS = [29097, 25333, 10597, 7584, 6678, 6411, 6197, 6019, 5211, 4906]  # The busiest users, per 100M real rows.
HEAD, ONE_OFF = 1000, 1 << 40  # Page ranks: 0 is the home page, then come the head, the body and the one-offs.


def build_visits(w: World, row: Array) -> tuple[Array, Array, Array, Array]:
    """Cut rows into visits; return their segment, user key, UserID and length, in key order."""
    key = child(w.seed, row, "cut")
    segment = np.searchsorted(w.segment_end[:-1], row, side="right")
    cap = max(250, w.rows // 40_000)
    cuts = np.cumsum(1 + np.minimum(2.35 * (unit(key, "cut") ** -0.53 - 1), cap).astype(np.int64))
    first = np.zeros(len(row), bool)
    first[cuts[cuts < len(row)]] = True
    first &= unit(key, "stay") > w.loyalty[w.segment_site[segment]]
    planted = np.zeros(len(row), np.int64)
    for i, size in enumerate([n * w.rows // 10**8 for n in ROBOT_ROWS] + [4], 1):
        start = w.rows * i // 13
        planted[(row >= start) & (row < start + size)] = i
    at = np.flatnonzero(first & (planted == 0) | changes(planted) | changes(segment))
    planted, segment = planted[at], segment[at]
    rank = np.where(planted, -planted, ranked(key[at], "user", 0.475 * w.rows, 1.3))
    user = child(w.seed, rank, "user")
    user_id = (unit(user, "id") ** 1.93 * 2.0**63).astype(np.int64) ^ ranked(user, "low", 2**32)
    user_id = np.where(unit(user, "sign") < 0.08, ~(user >> np.uint64(1)).astype(np.int64), user_id)
    user_id[planted == len(ROBOT_ROWS) + 1] = NEEDLE_USER
    order = np.lexsort((user_id, segment))
    return segment[order], user[order], user_id[order], np.diff(at, append=len(row))[order]


class Hits:
    """The visits of a range of rows. `v` maps each row to its visit, `s` to its site (0 is CounterID 62)."""

    def __init__(self, w: World, row: Array) -> None:
        segment, self.user, self.user_id, self.length = build_visits(w, row)
        self.v = v = np.repeat(np.arange(len(self.length)), self.length)
        self.begin = np.cumsum(self.length) - self.length
        self.s = s = w.segment_site[segment][v]
        self.hit, self.first = child(w.seed, row, "hit"), changes(v)
        self.visit, self.site, self.day = mix(self.hit[self.begin], "visit"), w.site_key[s], w.segment_day[segment][v]

        # An event is a page view; a reload repeats the event before it.
        self.reload = ~self.first & (unit(self.hit, "reload") < w.reload[s])
        self.origin = np.maximum.accumulate(np.where(self.reload, 0, np.arange(len(row))))
        self.event = self.hit[self.origin]
        self.clock = self.seconds_of_day()

        # Users share addresses, and some visits come from another address than the usual one.
        self.line = line = np.where(unit(self.visit, "roams") < 0.055, self.visit, self.user)
        rank = np.where(unit(line, "proxy") < 0.02, -1 - ranked(line, "ip", 3000, 2.1), 0)
        self.ip = child(w.seed, np.where(rank, rank, ranked(line, "ip", 0.143 * w.rows, 1.5)), "ip")

    def seconds_of_day(self) -> Array:
        gap = np.where(self.first, 0, np.where(self.reload, 6, 66) * spread(self.hit, "gap", 0.7)).clip(0, 20_000)
        clock = np.cumsum(gap.astype(np.int64))
        clock -= clock[self.begin][self.v]
        span = clock[self.begin + self.length - 1][self.v]
        clock = clock * 86_399 // np.maximum(span, 86_399)
        return clock + ranked(self.visit[self.v], "start", np.maximum(86_400 - span, 0))


class Pages:
    """The page of each row. Pages belong to a site, and several pages can share a title."""

    def __init__(self, w: World, hits: Hits) -> None:
        s, event, pool = hits.s, hits.event, w.site_rows[hits.s]
        u = unit(event, "page")
        self.rank = rank = np.select(
            [u < w.home[s], u < w.home[s] + w.head[s], u < 1 - w.one_off[s]],
            [
                0,
                1 + zipf(event, "rank", np.minimum(pool / 300, HEAD - 1)),
                HEAD + ranked(event, "rank", 0.11 * pool, 3),
            ],
            ONE_OFF + ranked(event, "rank", ONE_OFF),
        )
        self.page = page = child(hits.site, rank, "page")
        self.url_length = np.select([rank == 0, rank < HEAD], [32, 48], w.long_url[s])
        topic = np.where(rank < ONE_OFF, rank, HEAD + ranked(page, "topic", 0.105 * pool, 3))
        topic = np.where(s == 0, topic % np.ceil(0.075 * pool + 1), topic)
        self.title = child(hits.site, topic, "title")
        self.untitled = unit(event, "untitled") < np.where(s == 0, 0.017, 0.262 * unit(s, "untitled"))
        self.title_length = np.where(topic < HEAD, 95, 140) * spread(s, "title", 0.1)
        self.google_url = (rank >= HEAD) & (unit(page, "google") < w.google_url[s])
        self.google_title = (topic >= HEAD) & (unit(self.title, "google") < w.google_title[s])
        self.has_original = unit(page, "original") < w.one_off[s] * 0.88 + 0.55 * unit(s, "original") ** 3


class Searches:
    """The rows that come from a search engine, and what was asked there."""

    def __init__(self, w: World, hits: Hits, pages: Pages) -> None:
        v, event, entering = hits.v, hits.event, hits.first[hits.origin]
        odds = np.where(hits.length <= 2, 1.37, 0.47) * np.where(hits.s[hits.begin] == 0, 0.3, 1)
        searcher = (unit(hits.visit, "searcher") < odds * unit(hits.ip, "searches") ** 1.1)[v]
        self.search = searcher & (entering | (unit(event, "again") < 0.125))
        self.search &= ~pages.google_url | (unit(event, "google") < 0.5)
        self.engine = w.choose(hits.ip, "engine", "i16", ["2:68", "3:19", "13:4", "4:3", "*90:6"]).to_numpy()[v]
        asked = np.where(entering | (unit(event, "same") < 0.3), hits.visit[v], event)
        self.common, rare = unit(asked, "phrase") < 0.09, unit(asked, "phrase") > 0.535
        popular = child(w.seed, ranked(asked, "wording", 2000, 2.7), "popular")
        wording = ranked(asked, "wording", 0.006 * w.site_rows[hits.s], 3)
        on_topic = child(child(hits.site, self.engine == 2), wording, "topic")
        self.phrase = np.select([~self.search, self.common, rare], [np.uint64(0), popular, asked], on_topic)


class Referers:
    """A visit enters from a search engine, from another site or directly, then follows links."""

    def __init__(self, w: World, hits: Hits, pages: Pages, searches: Searches) -> None:
        event, entering, search, engine = hits.event, hits.first[hits.origin], searches.search, searches.engine
        u = unit(event, "source")
        self.direct = direct = ~search & (u < np.where(entering, 0.42, np.where(hits.s == 0, 0.1, 0.165)))
        linked = ~search & ~direct & entering
        before = np.maximum(hits.origin - 1, 0)
        outside = child(w.seed, zipf(event, "outside", 0.002 * w.rows), "outside")
        self.source = np.select([search, linked], [child(w.seed, engine), outside], mix(hits.site, "inside"))
        query = child(np.where(u < 0.2, event, searches.phrase), engine)
        link = child(outside, np.where(u < 0.7, 0, 1 + zipf(event, "link", 300)), "link")
        inner = np.where(pages.rank[before] < ONE_OFF, mix(pages.page[before]), mix(hits.visit[hits.v], "inner"))
        self.referer = np.select([direct, search, linked], [np.uint64(0), query, link], inner)
        inner_length = np.minimum(pages.url_length[before], 190)
        self.length = np.select([search, linked], [116, np.where(u < 0.7, 35, 80)], inner_length)
        self.traffic = np.select([direct, search, linked], [0, 2 + (engine == 2), 1], -1)
        self.from_home = (hits.s == 0) & (self.traffic == -1) & (pages.rank[before] == 0)
