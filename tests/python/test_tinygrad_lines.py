"""Which op and line the tinygrad adapter gives each kernel. The device NULL compiles nothing."""

import os
import re
import textwrap
from pathlib import Path

import pytest

import gprof

HEAD = """\
import pickle, gprof
from tinygrad import Context, GlobalCounters, Tensor, TinyJit, UOp, Variable, nn
from tinygrad.uop.ops import KernelInfo
def new(*shape, device=None):
    made = Tensor.empty(*(shape or (8, 8)), device=device)
    made.uop.buffer.allocate()
    return made
a, b, c = new(), new(), new()
"""
PROFILED = ("-m", "gprof", "-q", "-o", "t.gprof")
ON_NULL = {"DEV": "NULL", "JIT": "2", "PARALLEL": "0", "CACHELEVEL": "0", "NULL_ALLOW_COPYOUT": "1"}


@pytest.fixture
def run(python, load):
    """Gives how often each innermost range ran, by its path. In a path, a line that ends in
    "# NAME" is called NAME. The FLOPs must add up to tinygrad's own count."""

    def run(source, missed_flops=0, **environment):
        source = f"{HEAD}{textwrap.dedent(source)}\nprint(GlobalCounters.global_ops)"
        result = python(source, before=PROFILED, **ON_NULL | environment)
        assert result.stderr == ""
        flops = sum(each.get("flops", 0) for each in load("t.gprof").all("range"))
        assert flops == int(result.stdout) - missed_flops
        lines = source.splitlines()

        def named(found):
            return "@" + lines[int(found[1]) - 1].rpartition("# ")[2]

        tree = gprof.report("t.gprof")["tree"]
        outer = {tuple(node["path"][:-1]) for node in tree}
        leaves = {"/".join(n["path"]): n["count"] for n in tree if tuple(n["path"]) not in outer}
        return {re.sub(r" \(script\.py:(\d+)\)", named, path): n for path, n in leaves.items()}

    return run


def test_go_betweens_are_neither_ops_nor_callers(run):
    assert run("""
        layer = nn.Linear(8, 8, bias=False)
        layer.weight = b
        @Context(TRAINING=1)
        def model(x):
            return x.sequential([layer, Tensor.contiguous, Tensor.exp])  # layers
        model(a).realize()  # call
    """) == {"model@call/Linear@layers": 1, "model@call/exp@layers": 1}


def message(*fields):
    """A protobuf message of short fields, each a number and an integer or bytes."""
    return b"".join(
        bytes(
            [number << 3, value]
            if isinstance(value, int)
            else [number << 3 | 2, len(value), *value]
        )
        for number, value in fields
    )


def test_the_nodes_of_an_onnx_model_are_ops(run):
    def product(left, output):
        return (1, message((1, left), (1, b"x"), (2, output), (4, b"MatMul")))

    def matrix(name):
        shape = message(*[(1, message((1, 8)))] * 2)
        return message((1, name), (2, message((1, message((1, 1), (2, shape))))))

    nodes = product(b"x", b"square"), product(b"square", b"cube")
    graph = message(*nodes, (2, b"powers"), (11, matrix(b"x")), (12, matrix(b"cube")))
    Path("model.onnx").write_bytes(message((7, graph), (8, message((1, b""), (2, 17)))))
    assert run("""
        from tinygrad.nn.onnx import OnnxRunner
        OnnxRunner("model.onnx")({"x": a})["cube"].realize()  # call
    """) == {"OnnxRunner@call/MatMul (square)": 1, "OnnxRunner@call/MatMul (cube)": 1}


def test_equal_calls_in_captures_keep_their_own_lines(run):
    assert run("""
        @TinyJit
        def f(x):
            x.assign(x + 1).realize()  # one
            x.assign(x + 1).realize()  # two
        @TinyJit
        def g(x):
            x.assign(x + 1).realize()  # three
            x.assign(x + 1).realize()  # four
        for step in (f, f, g, g, f, f, g):
            step(a)
    """) == {"f/add@one": 4, "f/add@two": 4, "g/add@three": 3, "g/add@four": 3}


def test_a_jit_that_is_pruned_reset_and_pickled(run):
    assert run("""
        @TinyJit(prune=True)
        def f(x):
            w = (b @ c).contiguous()  # once
            return (x @ w).realize()  # always
        for name in ("first", "again"):
            f.reset()
            with gprof.range(name):
                f(a), f(a), f(a)
        gprof.pause()
        copy = pickle.loads(pickle.dumps(f))
        gprof.resume()
        copy(a)
    """) == {
        "first/f/matmul@once": 2,
        "first/f/matmul@always": 3,
        "again/f/matmul@once": 2,
        "again/f/matmul@always": 3,
        "r_8_8_8": 1,
    }


def test_a_capture_that_ends_while_off_keeps_no_range_of_its_caller(run):
    assert run(
        """
        @TinyJit
        def f(x):
            y = (x @ b).realize()  # product
            if f.cnt:
                gprof.pause()
            return y
        with gprof.range("early"):
            f(a), f(a)
        gprof.resume()
        f(a)
        """,
        missed_flops=8 * 8 * (8 + 7),
    ) == {"early/f/matmul@product": 1, "f/matmul@product": 1}


def test_an_op_that_was_written_while_off_takes_no_other_line(run):
    assert run("""
        earlier = c @ a
        gprof.pause()
        x, y, z = a @ b, b @ c, c @ a
        gprof.resume()
        new().assign(x).realize()
        y.relu().realize()
        z.clone().realize()
    """) == {"r_8_8_8": 3}


def test_a_write_into_a_view_has_its_own_line(run):
    assert run("""
        a[1] = 3.0  # row
        a.realize()
        a[2:4] = b[:2] * 2  # rows
        a.realize()
    """) == {"setitem@row": 1, "mul@rows": 1}


def test_making_and_assigning_are_ops_of_their_own(run):
    assert run("""
        def load(into):
            batch = Tensor([[1.0] * 8] * 8).realize()  # make
            into.assign(batch.T).realize()  # assign
        load(a)  # call
    """) == {"load@call/Tensor@make": 1, "load@call/assign@assign": 1}


def test_the_gradient_of_a_broadcast_has_the_line_that_broadcast(run):
    assert run("""
        row = new(8)
        bias = row.exp()
        (a + bias).gradient(row, gradient=c)[0].realize()  # bias
        (b * row).gradient(row, gradient=c)[0].realize()  # scale
    """) == {"backward/add backward@bias": 1, "backward/mul backward@scale": 1}


def test_a_sum_over_devices_and_a_custom_kernel_have_their_lines(run):
    counts = run("""
        devices = ("NULL:1", "NULL:2")
        x, w = a.shard(devices, axis=1).realize(), b.shard(devices, axis=0).realize()  # shard
        y = x @ w  # product
        y.relu().realize()  # after
        def plus_one(out, given):
            i = UOp.range(64, 0)
            store = out.flatten()[i].store(given.flatten()[i] + 1)
            return store.end(i).sink(arg=KernelInfo(name="mine"))
        Tensor.custom_kernel(new(), c, fxn=plus_one)[0].realize()  # custom
    """)
    assert set(counts) == {"shard@shard", "matmul@product", "relu@after", "custom_kernel@custom"}


def test_a_graph_has_the_flops_and_callers_of_its_kernels_at_each_shape(run):
    assert run(
        """
        @TinyJit
        def f(x, rows):
            total = x[:rows].sum(0).contiguous()  # rows
            return (total @ b).realize()  # product
        for rows in range(2, 6):
            f(a, Variable("rows", 1, 8).bind(rows))
        """,
        JIT="1",
    ) == {"f/sum@rows": 1, "f/matmul@product": 1, "f/tinygrad graph": 3}


def test_a_device_that_is_not_timed_gets_a_note_and_no_rates(python, load):
    result = python(
        HEAD + "from gprof.adapters.tinygrad import launches\n"
        "launches._TIMED_DEVICES = ()\n"
        "(a @ b).realize(), (b @ c).realize()",
        before=PROFILED,
        **ON_NULL,
    )
    assert result.stderr.count("device NULL are not timed") == 1
    assert [each.get("flops", 0) for each in load("t.gprof").all("range")] == [0, 0]


def test_tinygrads_debug_output_names_the_programs_line(python):
    source = HEAD + "((a @ b).contiguous() @ c).realize()"
    printed = python(source, before=PROFILED, DEBUG="1", **ON_NULL).stdout
    assert f"| {os.path.abspath('script.py')}:{source.count(chr(10)) + 1}\n" in printed


def test_the_processes_that_compile_leave_no_traces(python):
    source = HEAD + textwrap.dedent("""
        import multiprocessing
        gprof.enable(output="t.gprof")
        (a @ b).contiguous().exp().realize()
        print(len(multiprocessing.active_children()))
    """)
    assert python(source, **ON_NULL | {"PARALLEL": "1"}).stdout == "1\n"
    assert [name for name in os.listdir() if name.endswith(".gprof")] == ["t.gprof"]


def test_the_tries_of_a_search_have_a_range_of_their_own(run):
    counts = run("""
        from tinygrad.engine.realize import time_call
        next(time_call((a @ b).schedule_linear().src[0]))
    """)
    assert counts == {"tinygrad search": 1}
