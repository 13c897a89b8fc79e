"""A Merge table prunes in each of its tables, follows them as they come and go, and survives a restart."""


def test_each_table_is_pruned_by_its_own_key(server):
    for name, key in (("events_old", "day"), ("events_new", "(tenant, day)")):
        server.query(
            f"CREATE TABLE {name} (tenant UInt8, day UInt8) ENGINE = MergeTree PARTITION BY {key} ORDER BY day"
        )
        server.query(f"INSERT INTO {name} SELECT number % 4, intDiv(number, 4) FROM numbers(40)")
    server.query("CREATE TABLE everything AS events_new ENGINE = Merge(default, '^events_')")
    server.query("RENAME TABLE everything TO events_all")
    server.restart()

    def count_and_parts(condition):
        count = server.query(f"SELECT sum(day >= 0) FROM events_all WHERE {condition}", query_id=condition)
        server.query("SYSTEM FLUSH LOGS")
        log = "SELECT max(ProfileEvents['SelectedParts']) FROM system.query_log WHERE query_id = {id:String}"
        return int(count), int(server.query(log, param_id=condition))

    assert count_and_parts("tenant = 1 AND day = 2") == (2, 2)
    assert count_and_parts("_table = 'events_old' AND day < 3") == (12, 3)
    server.query("DROP TABLE events_old")
    assert count_and_parts("tenant = 1") == (10, 10)
