"""formats.py CHECK PATH...: checks exports with Python's strict parsers."""

import csv
import gzip
import json
import sys
from pathlib import Path

# What hosts/annotated.c names its ranges, and what CSV makes of that where it differs.
HOSTILE = {
    'say "hi", \\ ok': None,
    "two\nlines": None,
    "bad \ufffd\ufffd bytes": None,
    "</script><img src=x onerror=document.title=1><!--": None,
    "=cmd|' /C calc'!A0": "'=cmd|' /C calc'!A0",
    " @SUM(1)": "' @SUM(1)",
    "-1+2": "'-1+2",
    "../../up": None,
    "\x1b[31mred": "\\x1b[31mred",
    "naïve 🔥": None,
    "%s%n": None,
    "__proto__": None,
}


def unique_keys(pairs):
    assert len(dict(pairs)) == len(pairs), f"a key is repeated in {pairs}"
    return dict(pairs)


def read_lines(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line, object_pairs_hook=unique_keys) for line in file]


def read_table(path):
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, strict=True)
    assert len(set(header)) == len(header)
    return [dict(zip(header, row, strict=True)) for row in rows]


def hostile_names(*paths):
    for path in paths:
        if path.endswith(".csv"):
            rows, names = read_table(path), [cell or name for name, cell in HOSTILE.items()]
        else:
            rows, names = read_lines(path), list(HOSTILE)
        ranges = [row for row in rows if row["kind"] == "range"]
        assert [row["name"] for row in ranges] == names, ranges
        assert [row["detail"] for row in ranges] == names, ranges


def same_cell(cell, value):
    if isinstance(value, dict | list):
        return json.loads(cell) == value
    if isinstance(value, str):
        return cell in (value, "'" + value)
    return cell == json.dumps(value)


def check_rows(rows, records):
    assert len(rows) == len(records), f"{len(rows)} rows for {len(records)} records"
    for row, record in zip(rows, records, strict=True):
        for key, value in record.items():
            assert same_cell(row.pop(key), value), f"{key} differs in {record}"
        assert set(row.values()) <= {"", "false"}, row


def same_csv(records_path, folder, wide):
    records = read_lines(records_path)
    tables = {path.stem: read_table(path) for path in Path(folder).iterdir()}
    assert {record["kind"] for record in records} <= set(tables)
    for kind, rows in tables.items():
        check_rows(rows, [record for record in records if record["kind"] == kind])
    check_rows(read_table(wide), records)


def same_tables(records_path, folder):
    def flat(record):
        known = {key: value for key, value in record.items() if value not in (None, False)}
        for key in set(known) & {"args", "objects", "cpu", "stack", "global_size", "local_size"}:
            known[key] = json.loads(known[key]) if isinstance(known[key], str) else known[key]
        return json.dumps(known, sort_keys=True)

    rows = []
    for path in Path(folder).glob("*/rank=*/part-*.json.gz"):
        part = read_lines(path)
        assert len({tuple(row) for row in part}) <= 1, "rows differ in their columns"
        assert all(row["kind"] == path.parts[-3] and "rank" not in row for row in part)
        rows += [{**row, "rank": int(path.parts[-2].removeprefix("rank="))} for row in part]
    assert sorted(map(flat, rows)) == sorted(map(flat, read_lines(records_path)))


def read_page(path):
    page = Path(path).read_text(encoding="utf-8")
    data = page.split('<script type="application/json" id="data">')[1].split("</script>")[0]
    assert "<" not in data, "the data could end its element"
    return json.loads(data)["timeline"]


def page_timeline(records_path, page_path):
    """The page holds exactly the ranges that it claims to, and the load of all of them."""
    line = read_page(page_path)
    ranges = [record for record in read_lines(records_path) if record["kind"] == "range"]
    period, window = line["period_ns"], line["window_ns"]

    def is_claimed(start, duration, _name):
        if duration >= line["long_ns"]:
            return True
        return start % period < window or start % period + duration > period

    every = [(r["start_ns"] - line["origin_ns"], r["duration_ns"], r["name"]) for r in ranges]
    (index,) = [i for i, track in enumerate(line["tracks"]) if track["sort"] == "thread"]
    drawn = [(s[1], s[2], line["names"][s[3]]) for s in line["slices"] if s[0] == index]
    assert sorted(drawn) == sorted(each for each in every if is_claimed(*each))
    if line["long_ns"]:
        outermost = [each["duration_ns"] for each in ranges if "parent" not in each]
        buckets = line["tracks"][index]["buckets"]
        assert sum(bucket[1] for bucket in buckets) == len(outermost)
        assert sum(bucket[2] for bucket in buckets) == sum(outermost)
    print(json.dumps({"ranges": len(every), "drawn": len(drawn), "window_ns": window}))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
