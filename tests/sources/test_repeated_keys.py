import pytest

CLEAN = "".join(f'{{"id": "{n}", "name": "Firm"}}\n' for n in range(5000))
TWICE = '{"id": "x", "name": "One", "n\\u0061me" : "Two"}'


@pytest.mark.parametrize(
    ("name", "text", "line", "key"),
    [
        ("a.ndjson", TWICE, 1, "name"),
        ("a.ndjson", CLEAN + TWICE, 5001, "name"),
        ("a.ndjson", '{"id": "y", "name": "\\ud83d"}\n' + TWICE, 2, "name"),
        ("a.json", f'[\n{{"id": "y"}},\n{TWICE}]', 2, "name"),
        ("a.json", f'{{"results": [{TWICE}]}}', 1, "name"),
        ("a.ndjson", '{"id": "x", "hq": {"city": "Cork"}, "hq": {"floor": 2}}', 1, "hq"),
        ("a.ndjson", '{"id": "x", "hq": [{"city": "Cork", "city": null}]}', 1, "hq.city"),
        ("a.csv", 'id,hq\nx,"{""city"": ""Cork"", ""city"": ""Bath""}"\n', 2, "hq.city"),
    ],
    ids=range(8),
)
def test_two_values_for_a_key_that_is_read_are_refused(puller, name, text, line, key):
    refusal = puller.table(name, text, fields={"city": "hq.city"}).refused()
    assert f"{name}, line {line}: the key `{key}` is given twice" in refusal


@pytest.mark.parametrize("form", ["{}\n", "[{}]"])
def test_equal_values_and_other_keys_pass(puller, form):
    record = '{"id": "x", "name": "One", "name": "One", "note": 1, "note": 2, "other": {"name": 1, "name": 2}}'
    assert puller.table("a.json", form.format(record)).pull().records == {"x": {"name": "One"}}
