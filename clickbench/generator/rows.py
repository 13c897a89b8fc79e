"""Turns the simulated traffic into the table's columns, one row group at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from clickbench.generator.columns import OFFICIAL_TYPES, SPECS, schema
from clickbench.generator.keys import Array, child, mix, ranked, unit, zipf
from clickbench.generator.traffic import NEEDLE_USER, ONE_OFF, Hits, Pages, Referers, Searches
from clickbench.generator.world import World

GROUP_ROWS = 450_560
HOME_URL_HASH, HOME_REFERER_HASH = 2868770270353813622, 3594120000172545465
EMPTY_REFERER_HASH = -296158784638538920


def visitor_columns(w: World, hits: Hits) -> dict[str, Array]:
    v, user, visit, line, midnight = hits.v, hits.user, hits.visit, hits.line, hits.day * 86_400
    watch_id = ((hits.hit >> np.uint64(2)) | np.uint64(1 << 62)).astype(np.int64)
    needle = np.flatnonzero(hits.user_id[v] == NEEDLE_USER)
    watch_id[needle[1:2]] = watch_id[needle[:1]]  # WatchID is nearly, not wholly, unique.
    resized = unit(user, "resized") < 0.17
    width = np.where(resized, 300 + ranked(user, "width", 1800), 900 + zipf(user, "width", 12) * 97)
    return {
        "WatchID": watch_id,
        "EventTime": midnight - 4 * 3600 + hits.clock,  # EventDate is the day in UTC+4.
        "EventDate": hits.day,
        "CounterID": w.counter[hits.s],
        "ClientIP": hits.ip.astype(np.int32)[v],
        "UserID": hits.user_id[v],
        "IsRefresh": hits.reload & (unit(hits.hit, "refresh") < 0.32),
        "IPNetworkID": (ranked(hits.ip, "network", 90_000, 3) * 7919 % 4_200_000)[v],
        "WindowClientWidth": width[v],
        "WindowClientHeight": (500 + ranked(user, "height", 350, 2.5) * 37 % 700)[v],
        "ClientEventTime": midnight + (hits.clock + ranked(visit, "client", 86_400)[v]) % 86_400,
        "LocalEventTime": midnight + (hits.clock + ranked(visit, "local", 86_400)[v]) % 86_400,
        "FUniqID": np.where(unit(user, "known") < 0.85, mix(user) >> 2 | 1 << 62, 0)[v],
        "HID": hits.event >> np.uint64(34),
        "RemoteIP": np.where(unit(line, "remote") < 0.7, mix(hits.ip), mix(line)).astype(np.int32)[v],
    }


def hash_noise(hits: Hits) -> Array:
    """As in the real data, a hash is not quite a function of its string."""
    return np.where(unit(hits.event, "variant") < 0.025, hits.event, 0)


def page_columns(w: World, hits: Hits, pages: Pages) -> dict[str, Array | pa.Array]:
    s, site, page = hits.s, hits.site, pages.page
    title = np.where(pages.untitled, 0, pages.title)
    url = np.where(unit(hits.event, "blank") < 0.0007, 0, page)
    original = np.where(pages.has_original, mix(page, "original"), 0)
    is_link = unit(hits.event, "link?") < np.where(s == 0, np.where(pages.rank < ONE_OFF, 0.094, 0.036), 0.01)
    return {
        "Title": w.text(w.title, title, site, pages.title_length, pages.google_title, 0.3),
        "URL": w.text(w.path, url, site, pages.url_length, pages.google_url),
        "OriginalURL": w.text(w.path, original, mix(site, "original"), pages.url_length + 90, False),
        "IsLink": is_link,
        "DontCountHits": is_link | (unit(hits.hit, "uncounted") < 0.005),
        "URLHash": np.where((s == 0) & (pages.rank == 0), HOME_URL_HASH, mix(page ^ hash_noise(hits)).astype(np.int64)),
    }


def source_columns(w: World, hits: Hits, searches: Searches, referers: Referers) -> dict[str, Array | pa.Array]:
    phrase, common = searches.phrase, searches.common
    hashed = mix(referers.referer ^ hash_noise(hits), "referer").astype(np.int64)
    theme = np.where(common, phrase, hits.site)
    return {
        "Referer": w.text(w.path, referers.referer, referers.source, referers.length, False),
        "TraficSourceID": referers.traffic,
        "SearchEngineID": searches.engine * searches.search,
        "SearchPhrase": w.text(w.phrase, phrase, theme, np.where(common, 32, 60), False, 0.26),
        "RefererHash": np.select(
            [referers.direct, referers.from_home], [EMPTY_REFERER_HASH, HOME_REFERER_HASH], hashed
        ),
    }


def drawn_columns(w: World, hits: Hits, pages: Pages, referers: Referers) -> dict[str, Array | pa.Array]:
    """The columns whose values are listed in COLUMNS."""
    timed = ~hits.reload & (unit(hits.s, "timed") < 0.7) & (unit(hits.user, "timed") < 0.75)[hits.v]
    per_visit = {"user": hits.user, "ip": hits.ip, "visit": hits.visit, "site": hits.s[hits.begin]}
    per_row = {
        "hit": hits.hit,
        "event": hits.event,
        "timing": hits.hit,
        "source": referers.source * ~referers.direct,
        "section": child(hits.site, zipf(pages.page, "section", 3) * (pages.rank >= ONE_OFF)),
    }
    columns = {}
    for name, kind, decider, *choices in (spec for spec in SPECS if len(spec) > 2):
        entity, _, tag = decider.partition(".")
        column = w.choose((per_visit | per_row)[entity], tag or name, kind, choices)
        column = column.take(hits.v) if entity in per_visit else column
        columns[name] = column.to_numpy() * timed if entity == "timing" else column
    return columns


def build_group(w: World, start: int) -> pa.Table:
    hits = Hits(w, np.arange(start, min(start + GROUP_ROWS, w.rows)))
    pages = Pages(w, hits)
    searches = Searches(w, hits, pages)
    referers = Referers(w, hits, pages, searches)
    values = {
        **visitor_columns(w, hits),
        **page_columns(w, hits, pages),
        **source_columns(w, hits, searches, referers),
        **drawn_columns(w, hits, pages, referers),
    }
    fields = schema(OFFICIAL_TYPES)
    columns = [values[field.name] for field in fields]
    arrays = [
        column if isinstance(column, pa.Array) else pa.array(column.astype(np.int64), field.type)
        for column, field in zip(columns, fields, strict=True)
    ]
    return pa.table(arrays, schema=fields)


def generate(rows: int, seed: int) -> Iterator[pa.Table]:
    """Yield row groups: each is in key order, the file as a whole is not."""
    world = World(rows, seed)
    starts = np.arange(0, rows, GROUP_ROWS)
    with ThreadPoolExecutor(2) as workers:
        pending = []
        for start in starts[np.argsort(mix(starts) * (starts > 0))]:
            pending.append(workers.submit(build_group, world, int(start)))
            if len(pending) == 2:
                yield pending.pop(0).result()
        yield from (group.result() for group in pending)
