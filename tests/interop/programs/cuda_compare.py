"""cuda_compare.py PROFILE.json TRACE.jsonl: holds gprof's kernels against torch.profiler's.

Both are of cuda_torch.py. The two demangle names a little differently, so kernels are paired by
their order, which is the same in both runs.
"""

import collections
import json
import sys


def marked(kernels):
    """The kernels between each pair of marks, in the order of their starts."""
    kernels = sorted(kernels)
    marks = [place for place, (_, name, _) in enumerate(kernels) if "spin_kernel" in name][-6:]
    return [kernels[first + 1 : last] for first, last in zip(marks[::2], marks[1::2], strict=True)]


with open(sys.argv[1], encoding="utf-8") as file:
    theirs = marked(json.load(file))
with open(sys.argv[2], encoding="utf-8") as file:
    records = [record for record in map(json.loads, file) if record["kind"] == "kernel"]
ours = marked([r["start_ns"], r["name"], r["end_ns"] - r["start_ns"]] for r in records)

has_failed = False
for mode, mine, reference in zip(("eager", "compiled", "graph"), ours, theirs, strict=True):
    print(f"{mode}: {len(mine)} launches, and {len(reference)} in torch.profiler")
    has_failed |= len(mine) != len(reference) or not mine
    totals, expected = collections.Counter(), collections.Counter()
    for (_, name, ns), (_, their_name, their_ns) in zip(mine, reference, strict=False):
        totals[name, their_name] += ns
        expected[name, their_name] += their_ns
    pairs = len(expected)
    has_failed |= any(len({names[side] for names in expected}) != pairs for side in (0, 1))
    for names, their_ns in expected.most_common(5):
        ratio = totals[names] / their_ns
        print(f"  {ratio:.3f} of its {their_ns / 1e6:.2f} ms: {names[0][:70]}")
        has_failed |= abs(ratio - 1) > 0.05
sys.exit(has_failed)
