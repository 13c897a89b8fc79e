-- Stoa's own workload. It asks the questions that ClickBench asks, in the same order but in its own SQL, so its times
-- are not ClickBench results. Every query runs unchanged on Stoa, ClickHouse and DuckDB.

-- 0. How many page views are there?
SELECT count() AS views FROM hits;

-- 1. How many came from an advertisement?
SELECT count() AS paid_views FROM hits WHERE 0 != AdvEngineID;

-- 2. A few totals in one pass.
SELECT count() AS views, avg(ResolutionWidth) AS screen_width, sum(AdvEngineID) AS engine_total FROM hits;

-- 3. The mean of a column whose sum overflows 64 bits.
SELECT avg(UserID) AS mean_id FROM hits;

-- 4. How many visitors are there?
SELECT count(DISTINCT UserID) AS visitors FROM hits;

-- 5. How many different searches?
SELECT count(DISTINCT SearchPhrase) AS phrases FROM hits;

-- 6. Which days does the data cover?
SELECT max(EventDate) AS last_day, min(EventDate) AS first_day FROM hits;

-- 7. Which advertising networks bring views?
SELECT count() AS views, AdvEngineID AS network FROM hits WHERE network != 0 GROUP BY network ORDER BY views DESC;

-- 8. Which regions have the most visitors?
SELECT count(DISTINCT UserID) AS visitors, RegionID AS region FROM hits GROUP BY region ORDER BY visitors DESC LIMIT 10;

-- 9. What are the busiest regions like?
SELECT count() AS views, count(DISTINCT UserID) AS visitors, avg(ResolutionWidth) AS screen_width,
    sum(AdvEngineID) AS engine_total, RegionID AS region
FROM hits GROUP BY region ORDER BY views DESC LIMIT 10;

-- 10. Which phone models have the most owners?
SELECT count(DISTINCT UserID) AS owners, MobilePhoneModel AS model
FROM hits WHERE model != '' GROUP BY model ORDER BY owners DESC LIMIT 10;

-- 11. The same by maker and model.
SELECT count(DISTINCT UserID) AS owners, MobilePhoneModel AS model, MobilePhone AS maker
FROM hits WHERE model != '' GROUP BY model, maker ORDER BY owners DESC LIMIT 10;

-- 12. What is searched for most often?
SELECT count() AS searches, SearchPhrase AS phrase
FROM hits WHERE phrase != '' GROUP BY phrase ORDER BY searches DESC LIMIT 10;

-- 13. What do the most people search for?
SELECT count(DISTINCT UserID) AS searchers, SearchPhrase AS phrase
FROM hits WHERE phrase != '' GROUP BY phrase ORDER BY searchers DESC LIMIT 10;

-- 14. What is searched for most often, and where?
SELECT count() AS searches, SearchPhrase AS phrase, SearchEngineID AS searched_on
FROM hits WHERE phrase != '' GROUP BY phrase, searched_on ORDER BY searches DESC LIMIT 10;

-- 15. Who views the most pages?
SELECT count() AS views, UserID AS visitor FROM hits GROUP BY visitor ORDER BY views DESC LIMIT 10;

-- 16. Who repeats one search, or none, the most?
SELECT count() AS views, SearchPhrase AS phrase, UserID AS visitor
FROM hits GROUP BY phrase, visitor ORDER BY views DESC LIMIT 10;

-- 17. Any ten of those pairs.
SELECT count() AS views, SearchPhrase AS phrase, UserID AS visitor FROM hits GROUP BY phrase, visitor LIMIT 10;

-- 18. The busiest pairs by minute of the hour.
SELECT count() AS views, SearchPhrase AS phrase, UserID AS visitor, minute(EventTime) AS past_the_hour
FROM hits GROUP BY phrase, visitor, past_the_hour ORDER BY views DESC LIMIT 10;

-- 19. Find one visitor's rows.
SELECT UserID AS visitor FROM hits WHERE visitor IN (435090932899640449);

-- 20. How many addresses mention google?
SELECT count() AS mentions FROM hits WHERE URL LIKE '%google%';

-- 21. Which searches lead to such addresses?
SELECT count() AS searches, SearchPhrase AS phrase, min(URL) AS sample_address
FROM hits WHERE phrase != '' AND URL LIKE '%google%' GROUP BY phrase ORDER BY searches DESC LIMIT 10;

-- 22. Which searches lead to other sites' pages about Google?
SELECT count() AS searches, count(DISTINCT UserID) AS searchers, SearchPhrase AS phrase,
    min(Title) AS sample_title, min(URL) AS sample_address
FROM hits WHERE phrase != '' AND NOT (URL LIKE '%.google.%') AND Title LIKE '%Google%'
GROUP BY phrase ORDER BY searches DESC LIMIT 10;

-- 23. Everything about the earliest views of addresses that mention google.
SELECT hits.* FROM hits WHERE hits.URL LIKE '%google%' ORDER BY hits.EventTime ASC LIMIT 10;

-- 24. The earliest searches.
SELECT SearchPhrase AS phrase FROM hits WHERE phrase != '' ORDER BY EventTime ASC LIMIT 10;

-- 25. The first searches in alphabetical order.
SELECT SearchPhrase AS phrase FROM hits WHERE phrase != '' ORDER BY phrase ASC LIMIT 10;

-- 26. The earliest searches, with ties broken.
SELECT SearchPhrase AS phrase FROM hits WHERE phrase != '' ORDER BY EventTime ASC, phrase ASC LIMIT 10;

-- 27. Which large sites have the longest addresses?
SELECT count() AS views, avg(length(URL)) AS address_bytes, CounterID AS site
FROM hits WHERE URL != '' GROUP BY site HAVING views > 100000 ORDER BY address_bytes DESC LIMIT 25;

-- 28. Which large referring hosts have the longest addresses?
SELECT count() AS views, avg(length(Referer)) AS address_bytes, min(Referer) AS sample_address,
    regexp_replace(Referer, '^http(s?)://(www[.])?([^/]+)/.*', '\3') AS referring_host
FROM hits WHERE Referer != '' GROUP BY referring_host HAVING views > 100000 ORDER BY address_bytes DESC LIMIT 25;

-- 29. Ninety totals of one column, each with another margin.
SELECT
    sum(w + 1), sum(w + 2), sum(w + 3), sum(w + 4), sum(w + 5), sum(w + 6), sum(w + 7), sum(w + 8),
    sum(w + 9), sum(w + 10), sum(w + 11), sum(w + 12), sum(w + 13), sum(w + 14), sum(w + 15), sum(w + 16),
    sum(w + 17), sum(w + 18), sum(w + 19), sum(w + 20), sum(w + 21), sum(w + 22), sum(w + 23), sum(w + 24),
    sum(w + 25), sum(w + 26), sum(w + 27), sum(w + 28), sum(w + 29), sum(w + 30), sum(w + 31), sum(w + 32),
    sum(w + 33), sum(w + 34), sum(w + 35), sum(w + 36), sum(w + 37), sum(w + 38), sum(w + 39), sum(w + 40),
    sum(w + 41), sum(w + 42), sum(w + 43), sum(w + 44), sum(w + 45), sum(w + 46), sum(w + 47), sum(w + 48),
    sum(w + 49), sum(w + 50), sum(w + 51), sum(w + 52), sum(w + 53), sum(w + 54), sum(w + 55), sum(w + 56),
    sum(w + 57), sum(w + 58), sum(w + 59), sum(w + 60), sum(w + 61), sum(w + 62), sum(w + 63), sum(w + 64),
    sum(w + 65), sum(w + 66), sum(w + 67), sum(w + 68), sum(w + 69), sum(w + 70), sum(w + 71), sum(w + 72),
    sum(w + 73), sum(w + 74), sum(w + 75), sum(w + 76), sum(w + 77), sum(w + 78), sum(w + 79), sum(w + 80),
    sum(w + 81), sum(w + 82), sum(w + 83), sum(w + 84), sum(w + 85), sum(w + 86), sum(w + 87), sum(w + 88),
    sum(w + 89), sum(w + 90)
FROM (SELECT ResolutionWidth AS w FROM hits);

-- 30. Which network addresses search the most, and where?
SELECT count() AS views, avg(ResolutionWidth) AS screen_width, sum(IsRefresh) AS reloads,
    ClientIP AS ip, SearchEngineID AS searched_on
FROM hits WHERE SearchPhrase != '' GROUP BY ip, searched_on ORDER BY views DESC LIMIT 10;

-- 31. Was any search recorded twice? Nearly every row is its own group.
SELECT count() AS copies, avg(ResolutionWidth) AS screen_width, sum(IsRefresh) AS reloads,
    ClientIP AS ip, WatchID AS view_id
FROM hits WHERE SearchPhrase != '' GROUP BY ip, view_id ORDER BY copies DESC LIMIT 10;

-- 32. Was any view at all recorded twice?
SELECT count() AS copies, avg(ResolutionWidth) AS screen_width, sum(IsRefresh) AS reloads,
    ClientIP AS ip, WatchID AS view_id
FROM hits GROUP BY ip, view_id ORDER BY copies DESC LIMIT 10;

-- 33. Which pages are viewed most?
SELECT count() AS views, URL AS page FROM hits GROUP BY page ORDER BY views DESC LIMIT 10;

-- 34. The same with a constant among the keys.
SELECT count() AS views, URL AS page, 7 AS report FROM hits GROUP BY page, report ORDER BY views DESC LIMIT 10;

-- 35. The busiest network addresses, grouped also by keys that follow from them.
SELECT count() AS views, ClientIP AS ip, ClientIP - 1 AS one_below, ClientIP - 2 AS two_below, ClientIP - 3 AS three_below
FROM hits GROUP BY ip, one_below, two_below, three_below ORDER BY views DESC LIMIT 10;

-- 36. One site's dashboard for July: its top pages.
SELECT count() AS views, URL AS page
FROM hits WHERE EventDate BETWEEN '2013-07-01' AND '2013-07-31' AND CounterID = 62
    AND IsRefresh = 0 AND DontCountHits = 0 AND page != ''
GROUP BY page ORDER BY views DESC LIMIT 10;

-- 37. Its top titles.
SELECT count() AS views, Title AS heading
FROM hits WHERE EventDate BETWEEN '2013-07-01' AND '2013-07-31' AND CounterID = 62
    AND IsRefresh = 0 AND DontCountHits = 0 AND heading != ''
GROUP BY heading ORDER BY views DESC LIMIT 10;

-- 38. Its outgoing links, deep in the list.
SELECT count() AS clicks, URL AS link
FROM hits WHERE EventDate BETWEEN '2013-07-01' AND '2013-07-31' AND CounterID = 62
    AND IsDownload = 0 AND IsRefresh = 0 AND IsLink != 0
GROUP BY link ORDER BY clicks DESC LIMIT 10 OFFSET 1000;

-- 39. Its routes from source to page, deep in the list.
SELECT count() AS views, URL AS page, if(AdvEngineID != 0 OR SearchEngineID != 0, '', Referer) AS came_from,
    AdvEngineID AS network, SearchEngineID AS searched_on, TraficSourceID AS channel
FROM hits WHERE EventDate BETWEEN '2013-07-01' AND '2013-07-31' AND CounterID = 62 AND IsRefresh = 0
GROUP BY page, came_from, network, searched_on, channel ORDER BY views DESC LIMIT 10 OFFSET 1000;

-- 40. Where its visitors go from the home page, by day.
SELECT count() AS views, EventDate AS viewed_on, URLHash AS page_hash
FROM hits WHERE EventDate BETWEEN '2013-07-01' AND '2013-07-31' AND CounterID = 62
    AND RefererHash = 3594120000172545465 AND (TraficSourceID = 6 OR TraficSourceID = -1) AND IsRefresh = 0
GROUP BY viewed_on, page_hash ORDER BY views DESC LIMIT 10 OFFSET 100;

-- 41. The window sizes in which its home page is seen, deep in the list.
SELECT count() AS views, WindowClientHeight AS height, WindowClientWidth AS width
FROM hits WHERE EventDate BETWEEN '2013-07-01' AND '2013-07-31' AND CounterID = 62
    AND URLHash = 2868770270353813622 AND DontCountHits = 0 AND IsRefresh = 0
GROUP BY height, width ORDER BY views DESC LIMIT 10 OFFSET 10000;

-- 42. Its views by the minute, over two days.
SELECT count() AS views, date_trunc('minute', EventTime) AS slot
FROM hits WHERE EventDate BETWEEN '2013-07-14' AND '2013-07-15' AND CounterID = 62
    AND DontCountHits = 0 AND IsRefresh = 0
GROUP BY slot ORDER BY slot ASC LIMIT 10 OFFSET 1000;
