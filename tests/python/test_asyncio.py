import asyncio
import ctypes
import json
import random
import subprocess
import sys

import pytest
import uvloop

import gprof
from gprof import _program


def run_eagerly(coroutine):
    async def main():
        asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
        await coroutine

    asyncio.run(main())


@pytest.fixture(params=[asyncio.run, uvloop.run] + [run_eagerly] * (sys.version_info >= (3, 12)))
def run(request):
    return request.param


@pytest.mark.parametrize("seed", range(3))
def test_interleaved_tasks_each_get_their_own_work(finish, run, seed):
    chance = random.Random(seed)

    async def descend(task, name, depth):
        with gprof.range(name):
            for child in range(chance.randrange(3) if depth else 0):
                await descend(task, f"{name}.{child}", depth - 1)
            for _ in range(chance.randrange(3)):
                await asyncio.sleep(0)
            gprof.mark(name, str(task))
        made.append(name)

    async def request(task):
        with gprof.step(task, kind=f"kind {task % 2}"):
            await descend(task, str(task), 3)

    async def main():
        await asyncio.gather(*map(request, range(8)))

    made = []
    run(main())
    trace = finish()
    trace.assert_whole()
    assert sorted(trace.names("range")) == sorted(made)
    for name in made:
        own, task = trace.one("range", name), int(name[0])
        mark = trace.one("mark", name, op=name, step=task)
        assert own["start_ns"] <= mark["start_ns"] <= own["end_ns"] and own["step"] == task
        outer = name.rpartition(".")[0]
        assert own.get("parent") == (trace.one("range", outer)["id"] if outer else None)
    for task in range(8):
        step, own = trace.one("step", step=task), trace.one("range", str(task))
        assert step["detail"] == f"kind {task % 2}"
        assert step["start_ns"] <= own["start_ns"] and own["end_ns"] <= step["end_ns"]


def test_a_waiting_range_gets_no_kernel_and_no_time_of_a_task_that_never_calls_gprof(
    python, load, host_path
):
    python(f"""
        import asyncio, ctypes, time, gprof
        launch = ctypes.CDLL({host_path("shared")!r}).host_launch

        async def stranger(done):
            launch(b"theirs")
            time.sleep(0.05)
            done.set()

        async def main():
            done = asyncio.Event()
            task = asyncio.create_task(stranger(done))
            gprof.enable("training_trace", "host", "task_time", output="t.gprof")
            with gprof.step(0), gprof.range("waits"):
                await done.wait()
                launch(b"ours")

        asyncio.run(main())
    """)
    trace = load("t.gprof")
    assert trace.one("kernel", "theirs", op=None, step=None)
    waits = trace.one("range", "waits", cut=None)
    assert trace.one("kernel", "ours", op="waits", step=0, range=waits["id"])
    assert waits["duration_ns"] > waits["suspended_ns"] >= 50e6
    (row,) = gprof.report("t.gprof")["ops"]
    assert (row["count"], row["total_ns"], row["launches"]) == (1, waits["duration_ns"], 1)
    assert row["self_ns"] == waits["duration_ns"] - waits["suspended_ns"]


def test_a_task_is_inside_the_scope_that_it_was_made_in_until_that_ends(finish, run, host_path):
    work = ctypes.CDLL(host_path("shared")).host_work

    async def child(go_on):
        await asyncio.sleep(0)
        work()
        await go_on.wait()
        gprof.mark("later")

    async def main():
        go_on = asyncio.Event()
        with gprof.step(5), gprof.range("parent"):
            task = asyncio.create_task(child(go_on))
            for _ in range(3):
                await asyncio.sleep(0)
        go_on.set()
        await task

    run(main())
    trace = finish()
    trace.assert_whole()
    assert trace.one(
        "range", "in C", op="parent", step=5, origin=trace.one("range", "parent")["id"]
    )
    assert trace.one("mark", "later", op=None, step=None)


def test_cancelling_ends_a_range_and_one_that_never_ends_says_so(finish):
    async def wait(name):
        with gprof.range(name):
            await asyncio.Event().wait()

    async def main():
        cancelled, pending = (asyncio.create_task(wait(name)) for name in ("cancelled", "pending"))
        await asyncio.sleep(0)
        cancelled.cancel()
        await asyncio.wait([cancelled])
        return finish()

    trace = asyncio.run(main())
    assert trace.one("range", "cancelled", cut=None, unfinished=None)
    assert trace.one("range", "pending", unfinished=True)


def test_overlapping_ranges_get_lanes_of_their_own_in_a_timeline(finish):
    async def wait(name):
        with gprof.range(name):
            await asyncio.sleep(0)

    async def main():
        await asyncio.gather(wait("first"), wait("second"))

    asyncio.run(main())
    finish()
    text = subprocess.check_output([_program.PATH, "export", "-f", "chrome", "t.gprof"])
    events = [e for e in json.loads(text)["traceEvents"] if e["name"] in ("first", "second")]
    assert len({event["tid"] for event in events}) == 2


def test_no_loop_is_touched_while_gprof_has_not_run(python):
    python("""
        import asyncio, gprof
        before = asyncio.Handle._run

        async def main():
            with gprof.step(0), gprof.range("a"):
                await asyncio.sleep(0)

        asyncio.run(main())
        assert asyncio.Handle._run is before
    """)
