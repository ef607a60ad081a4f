"""Moments at which a scope or `run` could disturb the program."""

import asyncio
import weakref
from pathlib import Path

import gprof


def test_the_first_range_may_be_in_a_finalizer_at_exit(python, load):
    result = python("""
        import gprof
        gprof.enable("host", output="t.gprof")
        class Model:
            def __del__(self, scope=gprof.range("close")):
                with scope:
                    pass
        model = Model()
    """)
    assert result.stderr == ""
    assert load("t.gprof").names("range") == ["close"]


def test_a_signal_handlers_range_may_interrupt_the_first_range(python, load):
    python("""
        import signal, sys, gprof
        gprof.enable("host", output="t.gprof")
        signal.signal(signal.SIGUSR1, gprof.range("handler")(lambda *_: None))
        def interrupt(event, arguments):
            if event == "exec" and arguments[0].co_filename.endswith("_tasks.py"):
                signal.raise_signal(signal.SIGUSR1)
        sys.addaudithook(interrupt)
        with gprof.range("first"):
            pass
    """)
    assert load("t.gprof").names("range") == ["handler", "first"]


def test_a_range_entered_again_while_off_does_not_end_the_outer_one(finish):
    with gprof.range("recursive"):
        gprof.pause()
        with gprof.range("recursive"), gprof.range("recursive"):
            gprof.resume()
        gprof.mark("inside")
    gprof.mark("outside")
    trace = finish()
    assert [mark.get("op") for mark in trace.all("mark")] == ["recursive", None]


def test_a_decorated_generator_keeps_no_value_alive():
    class Batch:
        pass

    @gprof.range("load")
    def batches():
        yield Batch()

    @gprof.range("load")
    async def slow_batches():
        yield Batch()

    async def take_one():
        source = slow_batches()
        batch = weakref.ref(await anext(source))
        return batch()

    source = batches()
    batch = weakref.ref(next(source))
    assert batch() is None
    assert asyncio.run(take_one()) is None


def test_looking_at_the_programs_libraries_runs_no_startup_file(python):
    Path("startup.sh").write_text("touch sourced\n")
    python("", before=("-m", "gprof", "-q"), BASH_ENV=str(Path("startup.sh").resolve()))
    assert not Path("sourced").exists()
