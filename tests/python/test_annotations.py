import asyncio
import inspect
import pickle
import sys
import threading

import pytest

import gprof
from gprof import _core


def test_steps_ranges_phases_spans_and_marks(finish):
    with gprof.step(7, kind="decode"), gprof.phase("forward"):
        with gprof.range("attention", flops=2e9, bytes=64, detail="2x8"):
            gprof.mark("cache miss", "layer 3")
        with gprof.span("request"):
            pass
    with gprof.step():
        pass
    trace = finish()
    trace.assert_whole()
    assert [(s["step"], s.get("detail")) for s in trace.all("step")] == [(7, "decode"), (8, None)]
    assert trace.one("range", "attention", flops=2e9, bytes=64, detail="2x8", phase="forward")
    assert trace.one("range", "attention")["parent"] == trace.one("range", "forward")["id"]
    assert trace.one("mark", "cache miss", detail="layer 3", op="attention", step=7)
    assert trace.one("span", "request", step=7)


@pytest.mark.parametrize(
    "given, recorded",
    [("注意 é", "注意 é"), ('a"\n', 'a"\n'), ("a\0b", "a\\x00b"), ("\udc80", "\\udc80")],
)
def test_any_text_is_a_name(finish, given, recorded):
    with gprof.range(given):
        gprof.mark(given)
    trace = finish()
    assert trace.names("range") == trace.names("mark") == [recorded]


@pytest.mark.parametrize(
    "call, error",
    [
        (lambda: gprof.range(b"bytes"), TypeError),
        (lambda: gprof.range(), TypeError),
        (lambda: gprof.range("a", flop=1), TypeError),
        (lambda: gprof.range("a", flops=-1), ValueError),
        (lambda: gprof.range("a", flops=float("nan")), ValueError),
        (lambda: gprof.range("a", bytes=1 << 64), ValueError),
        (lambda: gprof.phase("sideways"), ValueError),
        (lambda: gprof.step(-1), ValueError),
        (lambda: gprof.step("decode"), TypeError),
        (lambda: gprof.mark("a", 3), TypeError),
        (lambda: gprof.range("a")(3), TypeError),
    ],
)
def test_bad_arguments_are_refused_even_while_off(call, error):
    with pytest.raises(error):
        call()


def test_an_exception_ends_the_scopes_and_goes_on(finish):
    with pytest.raises(KeyError), gprof.step(0), gprof.range("a"), gprof.span("b"):
        raise KeyError
    gprof.mark("after")
    trace = finish()
    trace.assert_whole()
    assert trace.one("mark", "after", op=None, step=None)


def test_one_scope_serves_recursion_past_the_depth_limit(finish):
    @gprof.range
    def descend(levels):
        if levels:
            descend(levels - 1)
        if levels == 200:
            gprof.mark("back at the top")

    descend(200)
    gprof.mark("outside")
    trace = finish()
    assert [record["depth"] for record in trace.all("range")] == list(range(127, -1, -1))
    assert trace.one("mark", "back at the top")["op"].endswith("descend")
    assert trace.one("mark", "outside", op=None)
    assert trace.one("note", "ranges_too_deep")


def test_decorated_functions_keep_their_sort_and_their_consumers_are_not_charged(finish):
    @gprof.range("generator")
    def numbers():
        """Doc."""
        try:
            gprof.mark((yield 1))
            yield 2
        except KeyError:
            return "caught"

    @gprof.range("async generator")
    async def tokens():
        await asyncio.sleep(0)
        yield 1

    @gprof.span("coroutine")
    async def consume():
        async for _ in tokens():
            gprof.mark("consumer")
        return 5

    assert inspect.isgeneratorfunction(numbers) and numbers.__doc__ == "Doc."
    assert inspect.isasyncgenfunction(tokens) and inspect.iscoroutinefunction(consume)
    running = numbers()
    assert next(running) == 1
    gprof.mark("consumer")
    assert running.send("sent") == 2
    with pytest.raises(StopIteration, match="caught"):
        running.throw(KeyError())
    assert asyncio.run(consume()) == 5
    trace = finish()
    trace.assert_whole()
    assert len(trace.all("mark", name="consumer", op=None)) == 2
    assert trace.one("mark", "sent", op="generator")
    assert trace.one("span", "coroutine")


def test_a_generator_that_ends_inside_another_range_does_not_cut_it(finish):
    def batches():
        with gprof.range("load"):
            yield

    running = batches()
    next(running)
    with gprof.range("train"):
        running.close()
        gprof.mark("work")
    trace = finish()
    trace.assert_whole()
    assert trace.one("mark", op="train")
    assert trace.names("range") == ["load", "train"]


def test_threads_share_a_scope_and_take_a_context(finish):
    shared, barrier = gprof.range("shared"), threading.Barrier(4)

    def work(context):
        with shared:
            barrier.wait()
        with context:
            gprof.mark("adopted")
        request.end()

    request = gprof.span("request").begin()
    with gprof.step(3), gprof.range("origin"):
        context = gprof.context()
    threads = [threading.Thread(target=work, args=[context]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    trace = finish()
    trace.assert_whole()
    assert len({record["tid"] for record in trace.all("range", name="shared", depth=0)}) == 4
    assert len(trace.all("mark", op="origin", step=3)) == 4
    assert trace.one("span", "request")


def test_a_scope_made_or_entered_while_off_harms_no_other(load):
    later = gprof.range("later")
    with gprof.range("entered while off"):
        gprof.enable("host", output="t.gprof")
        later.begin()
    gprof.mark("work")
    assert _core.open_ranges() == (("later", None),)
    later.end()
    gprof.shutdown()
    assert load("t.gprof").names("range") == ["later"]
    assert load("t.gprof").one("mark", op="later")


def test_a_mark_for_a_block_or_function_is_made_at_each_entry(finish):
    @gprof.Mark("called", "detail")
    def double(value):
        return 2 * value

    with gprof.Mark("entered"):
        assert double(double(1)) == 4
    trace = finish()
    assert trace.names("mark") == ["entered", "called", "called"]
    assert len(trace.all("mark", detail="detail")) == 2


def test_scopes_can_be_pickled(finish):
    scopes = gprof.step(4, "a"), gprof.step(), gprof.range("b", flops=2, phase="data", detail="c")
    first, second, inner = pickle.loads(pickle.dumps(scopes))
    for step in (first, second):
        with step, inner:
            pass
    trace = finish()
    assert trace.one("step", step=4, detail="a")
    assert trace.one("range", "b", step=5, flops=2, phase="data", detail="c")


def test_scopes_hold_no_memory(finish):
    def churn(start):
        for number in range(start, start + 10000):
            with gprof.step(number, "a"), gprof.range(f"r{number}"), gprof.range("b", detail="c"):
                with gprof.context(), gprof.span("d"):
                    gprof.mark("e", "f")

    gprof.disable()
    churn(0)
    before = sys.getallocatedblocks()
    churn(10000)
    churn(20000)
    # Up to 4096 plain ranges are remembered, at three blocks each.
    assert sys.getallocatedblocks() - before < 3 * 4096 + 100
