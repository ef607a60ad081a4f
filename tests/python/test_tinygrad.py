"""The tinygrad adapter, on PoCL. The programs share shapes, since each new kernel is compiled."""

import re
import textwrap
from collections import Counter

import pytest

import gprof

HEAD = """\
import gprof
from tinygrad import Context, GlobalCounters, Tensor, TinyJit, function, nn
def new(value=1.0):
    return Tensor([[value] * 8] * 8).realize()
"""


@pytest.fixture
def run(python):
    """Gives what the program printed, and the launches under each path. In a path, a line that
    ends in "# NAME" is called NAME."""

    def run(source, *options, before=None):
        source = HEAD + textwrap.dedent(source)
        before = ("-m", "gprof", "-q", "-o", "t.gprof", *options) if before is None else before
        result = python(source, before=before, DEV="CL", CACHELEVEL="0", PARALLEL="0")
        assert "gprof:" not in result.stderr
        lines = source.splitlines()

        def named(found):
            return "@" + lines[int(found[1]) - 1].rpartition("# ")[2]

        tree = gprof.report("t.gprof")["tree"]
        inside = Counter()
        for node in tree:
            inside[tuple(node["path"][:-1])] += node["launches"]
        own = {"/".join(n["path"]): n["launches"] - inside[tuple(n["path"])] for n in tree}
        return result.stdout, {
            re.sub(r" \(script\.py:(\d+)\)", named, path): count
            for path, count in own.items()
            if count
        }

    return run


def test_each_kernel_has_its_own_line_though_the_schedule_is_cached(run, load):
    printed, launches = run("""
        def layer(x, w):
            return (x @ w).relu()  # inner
        a, b = new(), new(2.0)
        GlobalCounters.reset()
        (a @ b).relu().realize()  # first
        layer(b, a).realize()  # second
        both = layer(a @ b, b)  # lazy
        (b @ a).relu().realize()  # between
        both.realize()
        print(GlobalCounters.global_ops)
    """)
    assert launches == {
        "matmul@first": 1,
        "layer@second/matmul@inner": 1,
        "matmul@between": 1,
        "matmul@lazy": 1,
        "layer@lazy/matmul@inner": 1,
    }
    ranges = load("t.gprof").all("range")
    assert sum(each.get("flops", 0) for each in ranges) == int(printed)
    assert [each["bytes"] for each in ranges if each.get("detail") == "matmul, relu"] == [768] * 4


def test_a_lazy_tensor_keeps_its_line_when_its_input_is_realized(run):
    _, launches = run("""
        a, b = new(), new(2.0)
        early = a @ b  # early
        late = early @ b  # late
        early.realize()
        late.relu().realize()
    """)
    assert launches == {"matmul@early": 1, "matmul@late": 1}


JITTED = """
    @TinyJit
    def model(x):
        for name in ("one", "two"):
            with gprof.range(name):
                x = (x @ w).realize()  # product
        return x
    w = new(2.0)
"""


def test_a_replay_has_the_ranges_and_lines_of_its_capture(run):
    printed, launches = run(f"""{JITTED}
    for step in range(5):
        with gprof.range("capture" if step < 2 else "replay"):
            result = model(new())
    print(result.tolist()[0][0])
    """)
    assert float(printed) == 256
    assert launches == {
        f"{outer}/{inner}/model/matmul@product": count
        for outer, count in (("capture", 2), ("replay", 3))
        for inner in ("one", "two")
    }


def test_a_capture_made_while_off_is_named_once_on(run):
    _, launches = run(
        f"""
    gprof.enable("host", "device", output="t.gprof")
    gprof.disable(){JITTED}
    model(new()), model(new())
    gprof.enable("host", "device")
    model(new()).tolist()
    """,
        before=(),
    )
    assert launches == {"model/matmul@product": 2}


def test_gradients_have_the_line_of_their_forward_op(run):
    _, launches = run("""
        a, b, c = new(), new(2.0), new(3.0)
        hidden = a @ b  # hidden
        (of_a,) = (hidden @ c).gradient(a, gradient=new())  # output
        of_a.realize()
    """)
    assert launches == {
        "backward/matmul backward@hidden": 1,
        "backward/matmul backward@output": 1,
    }


def test_a_function_that_is_scheduled_by_itself_keeps_its_lines(run):
    _, launches = run("""
        @function(precompile=True)
        def twice(x, w):
            y = x @ w  # first
            return y @ w  # second
        a, b = new(), new(2.0)
        (twice(a, b) @ b).realize()  # outer
    """)
    assert {path.rpartition("/")[2]: count for path, count in launches.items()} == {
        "matmul@first": 1,
        "matmul@second": 1,
        "matmul@outer": 1,
    }


def test_an_overflow_in_half_precision_is_found_under_a_jit(run):
    run(
        """
        square = TinyJit(lambda x: (x * x).realize())  # square
        for value in (1.0, 2.0, 3.0, 300.0):
            square(Tensor([value] * 8, dtype="half").realize()).tolist()
        """,
        "--dump=overflow",
    )
    report = gprof.report("t.gprof")
    (fault,) = report["faults"]
    assert (fault["verdict"], fault["op"].split()[0]) == ("made", "mul")
    assert report["checks"]["checked"] == report["totals"]["launches"]
