"""timelines.py RECORDS.jsonl TIMELINE...

Reads each timeline as a viewer does, with no code of gprof's, and checks that it holds exactly the
records' slices, arrows and values. Prints what the last one holds, as JSON. With "-" for the
records, it checks only that slices nest.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from decimal import Decimal
from types import SimpleNamespace

COMMANDS = ("kernel", "copy", "command")
VALUES = ("alloc", "free", "reserve", "release", "counter")


def spelled(text):
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: f"\\x{ord(match[0]):02x}", text)


def new_timeline():
    return SimpleNamespace(slices=[], values=[], tracks={}, processes=[], tails={}, heads={})


def add_arrow_end(ends, arrow, piece):
    assert arrow not in ends, f"arrow {arrow} has two such ends"
    ends[arrow] = piece


def read_chrome(path):
    line = new_timeline()
    with open(path, encoding="utf-8") as file:
        events = json.load(file, parse_float=Decimal)["traceEvents"]
    for event in events:
        track = (event["pid"], event["tid"])
        start = round(event.get("ts", 0) * 1000)
        if event["ph"] in "Xi":
            # Perfetto reads a duration as a double, and truncates.
            duration = int(float(event.get("dur", 0)) * 1000)
            line.slices.append((track, event["cat"], spelled(event["name"]), start, duration))
        elif event["ph"] in "sf":
            piece = line.slices[-1]
            assert (piece[0], piece[3]) == (track, start), "an arrow's end has no slice"
            add_arrow_end(line.tails if event["ph"] == "s" else line.heads, event["id"], piece)
        elif event["ph"] == "C":
            line.values.append((start, *event["args"].values()))
            line.tracks[event["name"]] = spelled(event["name"])
        elif event["name"] == "thread_name":
            line.tracks[track] = spelled(event["args"]["name"])
        elif event["name"] == "process_name":
            line.processes.append((event["pid"], event["args"]["name"]))
    return line


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 127) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 128:
            return value, at


def message(data):
    fields, at = defaultdict(list), 0
    while at < len(data):
        tag, at = varint(data, at)
        value, at = (8, at) if tag & 7 == 1 else varint(data, at)
        if tag & 7 != 0:
            assert at + value <= len(data), "a message is cut short"
            value, at = data[at : at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def read_descriptor(line, descriptor):
    if descriptor[3]:
        process = message(descriptor[3][0])
        line.processes.append((process[1][0], process[6][0].decode()))
        name = process[6][0]
    elif descriptor[4]:
        name = message(descriptor[4][0])[5][0]
    else:
        assert descriptor[5][0] in line.tracks, "a track comes before its parent"
        name = descriptor[2][0]
    line.tracks[descriptor[1][0]] = name.decode()


def read_perfetto(path):
    line = new_timeline()
    names, events = {}, []
    with open(path, "rb") as file:
        packets = message(file.read())[1]
    for packet in map(message, packets):
        for sort, entries in message(b"".join(packet[12])).items():
            for entry in map(message, entries):
                names[sort, entry[1][0]] = entry[2][0].decode()
        for descriptor in packet[60]:
            read_descriptor(line, message(descriptor))
        for event in map(message, packet[11]):
            assert event[11][0] in line.tracks, "an event comes before its track"
            if event[3]:
                name = event[23][0].decode() if event[23] else names[2, event[10][0]]
                event["title"] = (names[1, event[3][0]], name)
            events.append((packet[8][0], event))

    stacks = defaultdict(list)
    for time, event in sorted(events, key=lambda each: each[0]):
        kind, track = event[9][0], event[11][0]
        if kind in (1, 3):
            stacks[track].append((time, event))
        if kind in (2, 3):
            start, begin = stacks[track].pop()
            line.slices.append((track, *begin["title"], start, time - start))
            for ends, arrows in (line.tails, begin[47]), (line.heads, begin[48]):
                for arrow in arrows:
                    add_arrow_end(ends, arrow, line.slices[-1])
        if kind == 4:
            line.values.append((time, (event[30][0] + 2**63) % 2**64 - 2**63))
    assert not any(stacks.values()), "a slice never ends"
    return line


def expected_slice(record):
    kind, name = record["kind"], spelled(record["name"])
    names = {"step": f"step {record.get('step')}", "stall": f"stall in {name}"}
    if "duration_ns" in record or kind == "mark":
        return kind, names.get(kind, name), record["start_ns"], record.get("duration_ns", 0)
    return None


def check_overlaps(line):
    open_ends = defaultdict(list)
    for track, category, name, start, duration in sorted(line.slices, key=lambda s: (s[3], -s[4])):
        assert track in line.tracks, f"{name} is on a track without a name"
        ends = open_ends[track]
        while ends and ends[-1] <= start:
            ends.pop()
        if category in COMMANDS:
            assert not ends, f"{name} at {start} is not at the top of its lane"
        assert not ends or start + duration <= ends[-1], f"{name} at {start} overlaps another"
        ends.append(start + duration)


def check(line, records):
    wanted = Counter(filter(None, map(expected_slice, records)))
    kinds = {"step", "range", "span", "mark", "api", "stall", *COMMANDS}
    found = Counter(piece[1:] for piece in line.slices if piece[1] in kinds)
    assert found == wanted, f"lacks {[*wanted - found][:3]}, has {[*found - wanted][:3]}"

    commands = [record for record in records if record["kind"] in COMMANDS]
    untimed = sum(piece[1] == "untimed" for piece in line.slices)
    assert untimed == sum(not command["timed"] for command in commands)
    assert len(line.heads) == len(commands) - untimed, "a command has no arrow"
    for arrow, head in line.heads.items():
        assert line.tails[arrow][3] <= head[3], "an arrow points backwards"

    values = [each for each in records if each["kind"] in VALUES]
    wanted = Counter(
        (each["start_ns"], each.get("value", each.get("live_bytes"))) for each in values
    )
    assert Counter(line.values) == wanted, "counter values differ"
    assert len({pid for pid, _ in line.processes}) == len(line.processes), "processes share a pid"


def main(records_path, *paths):
    for path in paths:
        line = read_chrome(path) if path.endswith(".json") else read_perfetto(path)
        check_overlaps(line)
        if records_path != "-":
            with open(records_path, encoding="utf-8") as file:
                check(line, [json.loads(text) for text in file])
    summary = {
        "processes": [name for _, name in line.processes],
        "tracks": "\n".join(line.tracks.values()),
        "slices": Counter(piece[2] for piece in line.slices),
        "arrows_from": Counter(line.tails[arrow][2] for arrow in line.heads),
    }
    print(json.dumps(summary))


if __name__ == "__main__":
    main(*sys.argv[1:])
