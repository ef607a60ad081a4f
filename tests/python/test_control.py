import json
import subprocess
from pathlib import Path

import pytest

import gprof
from gprof import _control, _program

pytestmark = pytest.mark.filterwarnings("ignore::gprof.PartialWarning")


def test_each_name_is_the_switch_that_the_library_means_by_it():
    for name in _control.PROFILING:
        gprof.enable(name)
        assert gprof.switches().profiling == {name} | ({"task_time"} if name == "device" else set())
        gprof.disable()
    for name in _control.DUMP:
        gprof.enable(dump=name)
        assert name in gprof.switches().dump and not gprof.switches().profiling
        gprof.disable(dump="all")
    assert not gprof.active()


def test_pausing():
    gprof.enable("Host, memory")
    gprof.pause()
    assert gprof.switches().profiling == set()
    gprof.resume()
    assert gprof.switches().profiling == {"host", "memory"}


def test_errors_are_exceptions_that_name_the_cause_and_change_nothing():
    Path("file").write_text("no trace")
    with pytest.raises(gprof.ConfigError, match="memory"):
        gprof.enable("host", "memroy")
    with pytest.raises(ValueError, match="flush_ms"):
        gprof.configure({"profiling": {"host": True}, "recording": {"flush_ms": "soon"}})
    with pytest.raises(OSError, match="missing.json"):
        gprof.configure("missing.json")
    with pytest.raises(gprof.FileError, match="file"):
        gprof.enable("host", output="file/t.gprof")
    assert not gprof.active()
    with pytest.raises(gprof.FileError, match="missing.gprof"):
        gprof.read("missing.gprof")
    with pytest.raises(gprof.TraceError, match="file"):
        gprof.report("file")
    with pytest.raises(gprof.TraceError, match="file"):
        list(gprof.read("file"))


def test_a_config_file_with_a_window(load):
    config = {
        "profiling": {"training_trace": True},
        "output": "é.gprof",
        "window": {"steps": "2-3"},
    }
    Path("config.json").write_text(json.dumps(config))
    gprof.configure(Path("config.json"))
    for number in range(6):
        with gprof.step(number):
            pass
    assert gprof.output_path() == str(Path("é.gprof").absolute())
    gprof.shutdown()
    assert [step["step"] for step in load("é.gprof").all("step")] == [2, 3]


def test_read_and_report_give_what_the_command_line_does(finish):
    for number in range(3000):
        with gprof.step(number), gprof.range("work"):
            pass
    assert len(list(gprof.read(kinds="step"))) == 3000
    finish()
    path = Path("t.gprof").rename("-t.gprof").absolute()
    printed = subprocess.check_output([_program.PATH, "report", "--json", path])
    assert gprof.report("-t.gprof") == json.loads(printed)
    assert [r["step"] for r in gprof.read(path, kinds=["range"], steps="4-5")] == [4, 5]
    abandoned = gprof.read(path)
    assert next(abandoned)["kind"] == "process"
    abandoned.close()
    with pytest.raises(gprof.ArgumentError, match="kernal"):
        list(gprof.read(path, kinds="kernal"))


def test_a_script_that_is_run_again_reads_its_own_trace_and_keeps_the_old(python, load):
    source = """
        import sys, gprof
        gprof.enable("host", output="run.gprof")
        gprof.mark(sys.argv[1])
        gprof.flush()
        print(*(record["name"] for record in gprof.read("run.gprof", kinds="mark")))
    """
    assert python(source, "first").stdout == "first\n"
    again = python(source, "second")
    assert again.stdout == "second\n" and "script.py:6: PartialWarning" in again.stderr
    assert load("run.gprof").names("mark") == ["first"]


def test_the_flight_recorder_writes_on_a_trigger(load):
    gprof.configure({"profiling": {"host": True}, "output": "t.gprof", "flight": {"keep_ms": 9000}})
    gprof.mark("before")
    gprof.trigger("by hand")
    gprof.shutdown()
    assert "before" in load("t.gprof").names("mark")
    assert "by hand" in str(load("t.gprof").all("mark"))


def test_counters(load):
    tokens = gprof.Counter("llm", "tokens", unit="tokens")
    gprof.Counter("llm", "queue", kind="absolute").set(-3)
    gprof.enable("counters", output="t.gprof")
    tokens.add(40)
    gprof.Counter("llm", "tokens", unit="tokens").add(2)
    assert tokens.value == 42
    with pytest.raises(gprof.ArgumentError, match="tokens"):
        gprof.Counter("llm", "tokens", kind="absolute")
    gprof.shutdown()
    trace = load("t.gprof")
    assert sum(sample["value"] for sample in trace.all("counter", name="tokens")) == 42
    assert trace.all("counter", name="queue")[-1]["value"] == -3


def test_pools(finish):
    gprof.enable("memory")
    pool = gprof.Pool("arena")
    pool.reserve(0x1000, 4096)
    pool.alloc(0x1000, 0, 100, "weights")
    pool.alloc(0x1000, 128, 20)
    pool.free(0x1000, 0)
    pool.reset()
    pool.release(0x1000)
    records = [r for r in finish().records if r.get("pool") == "arena"]
    assert [(record["kind"], record["live_bytes"]) for record in records] == [
        ("reserve", 4096),
        ("alloc", 100),
        ("alloc", 120),
        ("free", 20),
        ("free", 0),
        ("release", 0),
    ]
    assert records[1]["name"] == "weights"
