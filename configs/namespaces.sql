-- One table for many tenants, each with its own retention, and the move to it from a table partitioned by day.
-- docs/retention.md explains each step.

-- The old layout: one retention has to do for everyone.
CREATE TABLE IF NOT EXISTS events_by_day
(
    namespace String, indexID String, timestamp DateTime,
    float1 Float64, float2 Float64, float3 Float64, float4 Float64, float5 Float64,
    float6 Float64, float7 Float64, float8 Float64, float9 Float64, float10 Float64,
    float11 Float64, float12 Float64, float13 Float64, float14 Float64, float15 Float64,
    float16 Float64, float17 Float64, float18 Float64, float19 Float64, float20 Float64,
    string1 String, string2 String, string3 String, string4 String, string5 String,
    string6 String, string7 String, string8 String, string9 String, string10 String,
    string11 String, string12 String, string13 String, string14 String, string15 String,
    string16 String, string17 String, string18 String, string19 String, string20 String
)
ENGINE = MergeTree
PARTITION BY toDate(timestamp)
ORDER BY (namespace, indexID, timestamp);

-- The new layout. From here on, writers insert into it.
CREATE TABLE events AS events_by_day
ENGINE = MergeTree
PARTITION BY (namespace, toDate(timestamp))
ORDER BY (namespace, indexID, timestamp);

ALTER TABLE events SET RETENTION 31 DAY;
ALTER TABLE events SET RETENTION 3 DAY FOR NAMESPACE 'debug';
ALTER TABLE events SET RETENTION 7 YEAR FOR NAMESPACE 'billing' PROTECTED;
ALTER TABLE events MODIFY SETTING target_disk_utilization = 0.9;

-- The backfill is one atomic insert. Drop events_by_day once the counts for each tenant agree.
INSERT INTO events SELECT * FROM events_by_day;
