"""Who starts gprof, which copy is used, and what children record."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gprof
from gprof import _program

PROFILED = ("-m", "gprof", "-o", "t.gprof")

FAMILY = """
    import multiprocessing, sys, gprof

    def work(number):
        import gprof
        with gprof.range(f"child {number}"):
            pass

    if __name__ == "__main__":
        if sys.argv[2] == "itself":
            gprof.enable("host", "memory", output="t.gprof")
            gprof.disable("memory")
        context = multiprocessing.get_context(sys.argv[1])
        with gprof.range("parent"):
            children = [context.Process(target=work, args=[number]) for number in range(2)]
            for child in children:
                child.start()
            for child in children:
                child.join()
                assert child.exitcode == 0
"""


@pytest.mark.parametrize("starter", ["itself", "the command"])
@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_each_process_completes_a_trace_of_its_own(python, load, method, starter):
    python(FAMILY, method, starter, before=() if starter == "itself" else PROFILED)
    traces = [load(path) for path in Path().glob("*.gprof*")]
    assert sorted(trace.names("range") for trace in traces) == [
        ["child 0"],
        ["child 1"],
        ["parent"],
    ]
    for trace in traces:
        trace.assert_whole()
    assert load("t.gprof").names("range") == ["parent"]


ANNOTATES = """
    import gprof
    with gprof.step(0), gprof.range("first"):
        pass
"""


def test_a_program_that_only_annotates_is_recorded_under_run(load):
    Path("only.py").write_text("if True:" + ANNOTATES)
    subprocess.run([_program.PATH, "run", "-qo", "t.gprof", sys.executable, "only.py"], check=True)
    load("t.gprof").assert_whole()
    assert load("t.gprof").one("range", "first", step=0)


def test_the_environment_starts_it_and_a_bad_one_does_not_stop_the_program(python, load):
    python(ANNOTATES)
    assert "hots" in python(ANNOTATES, GPROF_PROFILING="hots").stderr
    assert list(Path().glob("*.gprof")) == []
    python(ANNOTATES, GPROF_PROFILING="host", GPROF_OUTPUT="t.gprof")
    assert load("t.gprof").names("range") == ["first"]


@pytest.mark.parametrize(
    "linkage, order",
    [
        *((linkage, "load host") for linkage in ("shared", "static")),
        *((linkage, "load python") for linkage in ("shared", "static")),
        *((linkage, "use load host") for linkage in ("shared", "static")),
        *((linkage, "load run") for linkage in ("shared", "static")),
        ("shared", "python load"),
        ("shared", "use load run"),
    ],
)
def test_python_and_a_c_host_share_one_instance(python, load, host_path, linkage, order):
    python(
        f"""
        import ctypes, gprof
        counter = None
        for action in {order.split()}:
            if action == "load":
                host = ctypes.CDLL({host_path(linkage)!r})
            elif action == "host":
                assert host.host_start() == 0
            elif action == "python":
                gprof.enable("host")
            elif action == "use":
                counter = gprof.Counter("a", "b")
                counter.add(2)
        with gprof.range("in Python"):
            host.host_work()
        assert not counter or counter.value == 2
        """,
        before=PROFILED if "run" in order else (),
        GPROF_OUTPUT="t.gprof",
    )
    assert list(Path().glob("*.gprof*")) == [Path("t.gprof")]
    trace = load("t.gprof")
    assert trace.one("range", "in C")["parent"] == trace.one("range", "in Python")["id"]


def test_a_copy_is_found_after_patchelf_has_moved_its_note(python, load, host_path):
    shutil.copy(host_path("static"), "host.so")
    patchelf = Path(sys.executable).with_name("patchelf")
    subprocess.run([patchelf, "--set-rpath", "/a/long/path" * 50, "host.so"], check=True)
    source = """
        import ctypes, gprof
        ctypes.CDLL("./host.so").host_start()
        gprof.mark("found")
    """
    python(source, GPROF_OUTPUT="t.gprof")
    assert load("t.gprof").names("mark") == ["found"]


SELF_PORTRAIT = """
    import os, signal, sys
    site = sys.modules["sitecustomize"]
    print(__name__, sys.argv, sys.path, sys.flags, site.OWN, signal.getsignal(signal.SIGPIPE))
    sys.exit(7)
"""


@pytest.mark.parametrize(
    "flags, launcher",
    [((), ("-m", "gprof", "-q")), (("-O", "-b"), ("-O", "-bmgprof", "--profiling", "host", "--"))],
)
def test_a_script_runs_as_it_would_alone(python, flags, launcher):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("OWN = 1")
    settings = {"status": 7, "PYTHONPATH": f"{Path('site').absolute()}:{os.environ['PYTHONPATH']}"}
    alone = python(SELF_PORTRAIT, "-o", "--help", before=flags, **settings)
    assert python(SELF_PORTRAIT, "-o", "--help", before=launcher, **settings).stdout == alone.stdout


def test_a_module_is_run_and_the_summary_is_printed(python):
    Path("module.py").write_text("import sys; print(sys.argv[1:])\nif True:" + ANNOTATES)
    result = python("", "-q", before=(*PROFILED, "-m", "module"))
    assert result.stdout == "['script.py', '-q']\n"
    assert "1 step" in result.stderr and "gprofctl report" in result.stderr
    assert "memroy" in python("", before=("-m", "gprof", "--profiling", "memroy"), status=2).stderr


@pytest.mark.parametrize("version, reason", [("99.0.1", "knows 2.11 to"), ("2.11.0", "failed")])
def test_an_adapter_steps_aside_from_what_it_does_not_know(python, load, version, reason):
    Path("torch.py").write_text(f"__version__ = {version!r}")
    source = """
        import torch, gprof
        assert type(torch.__loader__).__name__ == "SourceFileLoader"
        gprof.mark("went on")
    """
    assert reason in python(source, before=PROFILED).stderr
    assert f"torch {version}" in load("t.gprof").one("note", "adapter_skipped")["detail"]
    assert reason not in python(source, before=PROFILED, GPROF_ADAPTERS="none").stderr


def test_a_hook_that_fails_is_left_out_with_one_note(finish, capsys):
    hook = gprof.adapters.guarded(lambda number: 1 / number)
    assert [hook(1), hook(0), hook(0), hook(1)] == [1, None, None, None]
    assert capsys.readouterr().err.count("ZeroDivisionError") == 1
    gprof.mark("went on")
    assert finish().one("note", "adapter_failed")
