"""Numbers that ClickHouse would put in a Variant share Float64 or Int64, and are never wrapped around."""


def test_a_count_mixes_with_a_float_or_a_negative_number(server):
    assert (
        server.query("SELECT if(number = 0, number, 0.5), if(number = 0, number, -1) FROM numbers(2)")
        == "0\t0\n0.5\t-1\n"
    )
    assert server.query("SELECT * FROM (SELECT count() FROM numbers(2) UNION ALL SELECT -1) ORDER BY 1") == "-1\n2\n"


def test_arrays_of_mixed_signs_compare_exactly(server):
    huge = "materialize(18446744073709551615)"
    assert server.query(f"SELECT has([-1, 2], {huge}), [{huge}] > [-1], hasAny([{huge}], [-1])") == "0\t1\t0\n"


def test_a_value_that_does_not_fit_fails(server):
    huge = "number + 18446744073709551614"
    assert server.error(f"SELECT if(number = 0, {huge}, -1) FROM numbers(2)").code == 70
    assert server.error(f"SELECT {huge} FROM numbers(1) UNION ALL SELECT -1").code == 70
