import copy
import io
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

import gprof


@pytest.fixture(params=["cpu", *["cuda"] * torch.cuda.is_available()])
def device(request):
    return request.param


def probe(name, value):
    """Leaves a mark as its gradient is computed. It stands for a kernel of the backward pass."""
    if value.requires_grad:
        value.grad_fn.register_hook(lambda *_: gprof.mark(name))
    return value


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.query, self.key, self.act = nn.Linear(8, 8), nn.Linear(8, 8), nn.ReLU()

    def forward(self, x):
        # The block's own op lies between two children, and is the input of neither.
        query = probe("between", probe("query", self.query(x)).exp())
        return probe("residual", self.act(query * probe("key", self.key(x))) + x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList([Block(), Block()])
        self.call = lambda block, x: block(x)

    def forward(self, x):
        for block in self.blocks:
            x = self.call(block, x)
        return {"out": x}

    def generate(self, x):
        return self.blocks[1](x)


def plain():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(8, 8), nn.Dropout(0.1), nn.ReLU(), nn.Linear(8, 8))


def ops_of_marks(trace):
    return [(mark["name"], mark.get("op")) for mark in trace.all("mark")]


BACKWARD = [
    (name, f"Net.blocks.{block}{part}")
    for block in (1, 0)
    for name, part in [("residual", ""), ("key", ".key"), ("between", ""), ("query", ".query")]
]


def test_each_node_runs_in_the_module_that_made_it(finish, device):
    model = Net().to(device)
    with gprof.step(4), gprof.range("mine"):
        probe("loss", model(torch.ones(2, 8, device=device))["out"].sum()).backward()
    gprof.mark("after")
    trace = finish()
    trace.assert_whole()
    assert ops_of_marks(trace) == [("loss", "backward"), *BACKWARD, ("after", None)]
    for phase in ("forward", "backward"):
        inner = trace.one("range", "Net.blocks.0.key", phase=phase, step=4)
        assert inner["parent"] == trace.one("range", "Net.blocks.0", phase=phase)["id"]
    assert trace.one("range", "Net", phase="backward", op="backward")
    assert len({record["tid"] for record in trace.all("range")}) == (1 if device == "cpu" else 2)


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing(finish, device, reentrant):
    model = Net().to(device)
    model.call = lambda block, x: checkpoint(block, x, use_reentrant=reentrant)
    model(torch.ones(2, 8, device=device, requires_grad=True))["out"].sum().backward()
    trace = finish()
    trace.assert_whole()
    assert ops_of_marks(trace) == BACKWARD
    assert len(trace.all("range", name="Net.blocks.0.query", phase="forward")) == 1
    assert len(trace.all("range", name="Net.blocks.0.query", phase="backward")) == 2

    # The block's last node, which is its activation's, sets the recomputation off.
    holders = [record["op"] for record in trace.all("range", name="recompute")]
    assert holders == (["Net", "Net"] if reentrant else ["Net.blocks.1", "Net.blocks.0"])
    assert trace.one("range", "Net.blocks.0", op="recompute")


def test_a_graph_that_is_kept_pruned_or_starts_on_another_device(finish, device):
    model = Net().to(device)
    loss = model(torch.ones(2, 8, requires_grad=True).to(device))["out"].cpu().sum()
    loss.backward(retain_graph=True)
    torch.autograd.grad(loss, model.blocks[1].query.weight, retain_graph=True)
    loss.backward()
    trace = finish()
    trace.assert_whole()
    assert ops_of_marks(trace) == [*BACKWARD, BACKWARD[0], *BACKWARD[2:4], *BACKWARD]


def test_exceptions_leave_nothing_open(finish, device):
    model = Net().to(device)
    optimizer = torch.optim.SGD(model.parameters())
    x = torch.ones(2, 8, device=device)
    with pytest.raises(RuntimeError):
        model(x[:, :3])
    out = model(x)["out"]
    out.grad_fn.register_hook(lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        out.sum().backward()
    with pytest.raises(ZeroDivisionError):
        optimizer.step(lambda: 1 / 0)
    model(x)["out"].sum().backward()
    optimizer.step()
    gprof.mark("after")
    trace = finish()
    trace.assert_whole()
    assert ops_of_marks(trace)[-9:] == [*BACKWARD, ("after", None)]
    assert len(trace.all("range", name="Net", op=None, phase="forward")) == 3


def test_a_graph_from_another_thread_gets_no_names_rather_than_wrong_ones(python, load):
    python("""
        import threading, torch, gprof
        gprof.enable("host", output="t.gprof")
        here, there, results = torch.nn.Linear(2, 2), torch.nn.Conv1d(2, 2, 1), []
        here(torch.ones(2))
        thread = threading.Thread(target=lambda: results.append(there(torch.ones(2, 2))))
        thread.start()
        thread.join()
        results[0].sum().backward()
    """)
    assert load("t.gprof").names("range", phase="backward") == ["backward"]
    assert load("t.gprof").one("note", "adapter_partial")


def test_names(finish):
    class Pair(nn.Module):
        def __init__(self, part):
            super().__init__()
            self.part = part

        def forward(self, x):
            return nn.Softmax(0)(self.part(x))

    class Model(Net):
        pass

    x, part, twin = torch.ones(8), nn.Bilinear(8, 8, 8), nn.Bilinear(8, 8, 8)
    part(x, x), twin(x, x)
    pair = Pair(nn.PReLU())
    pair.part(x), pair(x)
    pair.part = nn.Tanh()
    pair(x)
    Model().generate(x)
    assert finish().names("range") == [
        *("Bilinear", "Bilinear#2", "PReLU"),
        *("Pair.part", "Pair.Softmax", "Pair") * 2,
        *(f"Model.blocks.1{part}" for part in (".query", ".key", ".act", "")),
    ]


TRAINING = """
    import sys, torch
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.Dropout(), torch.nn.Linear(4, 4))
    optimizers = [torch.optim.AdamW(model[0].parameters()), torch.optim.SGD(model[2].parameters())]
    schedule = torch.optim.lr_scheduler.StepLR(optimizers[0], 1)
    data = torch.utils.data.DataLoader(torch.randn(8, 4), batch_size=2)
    for epoch in range(3):
        for number, x in enumerate(data):
            loss = torch.nn.MSELoss()(model(x), x)
            loss.backward()
            if number % 2:
                for optimizer in optimizers:
                    optimizer.step()
                    optimizer.zero_grad()
        schedule.step()
        with torch.no_grad():
            print(model(x).tolist())
"""
PROFILED = ("-m", "gprof", "-qo", "t.gprof")


def test_an_unmodified_script_gets_steps_and_phases_and_the_same_results(python, load):
    alone, profiled = python(TRAINING), python(TRAINING, before=PROFILED)
    assert (profiled.stdout, profiled.stderr) == (alone.stdout, alone.stderr)
    trace = load("t.gprof")
    trace.assert_whole()
    assert [step["step"] for step in trace.all("step")] == list(range(6))
    batch = [("Sequential", "forward"), ("MSELoss", "forward"), ("backward", "backward")]
    for step in range(1, 6):
        assert [(r["name"], r["phase"]) for r in trace.all("range", step=step, depth=0)] == [
            *(*batch, ("data", "data"), *batch),
            *(("AdamW.step", "update"), ("SGD.step", "update")),
        ]
    assert len(trace.all("range", name="Sequential", step=None)) == 3
    assert trace.all("leak") == []
    assert gprof.report("t.gprof")["advice"] == []


def test_ddp_lazy_modules_two_models_and_a_loaders_workers(python, load):
    source = """
        import torch
        from torch import nn

        class Data(torch.utils.data.TensorDataset):
            def __getitem__(self, index):
                return nn.Tanh()(super().__getitem__(index)[0])

        torch.distributed.init_process_group("gloo", "file://store", rank=0, world_size=1)
        maker, judge = nn.LazyLinear(4), nn.parallel.DistributedDataParallel(nn.Linear(4, 1))
        optimizers = [torch.optim.SGD(model.parameters()) for model in (maker, judge)]
        for x in torch.utils.data.DataLoader(Data(torch.ones(2, 4)), num_workers=1):
            for optimizer in optimizers:
                judge(maker(x)).sum().backward()
                optimizer.step()
            with torch.inference_mode():
                maker(x)
        torch.distributed.destroy_process_group()
    """
    source = source.replace("file://store", Path("store").absolute().as_uri())
    assert "gprof" not in python(source, before=PROFILED, GLOO_SOCKET_IFNAME="lo").stderr
    assert list(Path().glob("*.gprof*")) == [Path("t.gprof")]
    trace = load("t.gprof")
    trace.assert_whole()
    inner = trace.all("range", name="DistributedDataParallel.module", phase="backward")
    assert [record["step"] for record in inner] == [0, 1, 2, 3]


def test_a_launcher_that_only_imports_pytorch_gets_no_trace(python):
    source = """
        import subprocess, sys, torch
        subprocess.run([sys.executable, "-c", "import torch; torch.nn.Tanh()(torch.ones(1))"])
    """
    python(source, before=PROFILED)
    assert list(Path().glob("*.gprof*")) == [Path("t.gprof")]


def test_a_turn_whose_update_a_scaler_skips_is_a_step(python, load):
    source = """
        import torch
        model = torch.nn.Linear(2, 1)
        optimizer, scaler = torch.optim.SGD(model.parameters()), torch.amp.GradScaler("cpu")
        for value in (1, 1, float("inf"), float("inf"), 1):
            optimizer.zero_grad()
            scaler.scale(model(torch.full((2,), float(value))).sum()).backward()
            scaler.step(optimizer)
            scaler.update()
    """
    python(source, before=PROFILED)
    trace = load("t.gprof")
    assert [each["step"] for each in trace.all("range", name="backward")] == [0, 1, 2, 3, 4]
    assert [each["step"] for each in trace.all("range", name="SGD.step")] == [0, 1, 4]


def test_a_window_counts_the_optimizers_steps(python, load):
    python(TRAINING, before=(*PROFILED, "--steps", "2-3"))
    trace = load("t.gprof")
    assert [step["step"] for step in trace.all("step")] == [2, 3]
    assert len(trace.all("range", name="Sequential.2", phase="backward")) == 4


def test_inference_has_no_steps_a_closure_has_one_and_the_programs_own_win(python, load):
    source = """
        import torch, gprof
        model = torch.nn.Linear(2, 2)
        gprof.enable("training_trace", output="t.gprof")
        model(torch.ones(2))
        optimizer = torch.optim.LBFGS(model.parameters())

        def closure():
            optimizer.zero_grad()
            loss = model(torch.ones(2)).square().sum()
            loss.backward()
            return loss

        optimizer.step(closure)
        with gprof.step(50):
            optimizer.step(closure)
        optimizer.step(closure)
    """
    python(source)
    trace = load("t.gprof")
    trace.assert_whole()
    assert [step["step"] for step in trace.all("step")] == [0, 50]
    assert trace.names("range")[0] == "Linear" and "step" not in trace.all("range")[0]


def test_the_allocator_is_a_pool(finish, device):
    gprof.enable("memory")
    pool = "torch cpu" if device == "cpu" else "torch cuda:0"
    if device == "cuda":
        torch.cuda.empty_cache()
    model = nn.Linear(1024, 4096, bias=False, device=device)
    with torch.no_grad():
        result = model(torch.ones(512, 1024, device=device))
    address = hex(result.data_ptr())
    with gprof.range("drop"):
        del result
    trace = finish()
    assert trace.all("alloc", pool=pool, bytes=4096 * 1024 * 4, op=None)
    assert trace.one("alloc", pool=pool, address=address, bytes=512 * 4096 * 4, phase="forward")
    assert trace.one("free", pool=pool, op="drop", bytes=512 * 4096 * 4)
    assert trace.all("reserve", pool=pool)[-1]["live_bytes"] >= 26 << 20
    assert trace.all("leak") == []


def test_a_dump_gets_the_outputs_and_names_the_module_that_made_a_nan(load, device):
    class Log(nn.Module):
        def forward(self, x):
            return x.log_()

    class Dumped(nn.Sequential):
        pass

    gprof.enable(dump="host", output="t.gprof")
    model = Dumped(nn.Identity(), Dumped(Log(), nn.Linear(2, 2))).to(device, torch.bfloat16)
    with torch.no_grad():
        model(torch.tensor([1.0, -1.0], device=device, dtype=torch.bfloat16))
        nn.Linear(2, 2, device="meta")(torch.ones(2, device="meta"))
        torch.vmap(nn.Tanh())(torch.ones(2, 2))
    gprof.shutdown()
    trace = load("t.gprof")
    assert [(r["name"], r["verdict"]) for r in trace.all("overflow")] == [("Dumped.1.0", "made")]
    (path,) = Path(trace.all("dump", name="Dumped.0")[0]["path"]).glob("*output*.npy")
    assert np.load(path).tolist() == [1, -1]
    assert trace.all("note", name="adapter_failed") == []


def test_a_module_whose_own_op_makes_the_nan_is_the_maker(load):
    class Root(nn.Sequential):
        def forward(self, x):
            return self[1](self[0](x).sqrt())

    gprof.enable(dump="host", output="t.gprof")
    Root(nn.Tanh(), nn.Sigmoid())(torch.tensor([1.0, -1.0]))
    gprof.shutdown()
    assert load("t.gprof").names("overflow", verdict="made") == ["Root"]


def test_saving_copying_tracing_and_exporting_see_nothing_of_ours(finish):
    model, x = plain().eval(), torch.ones(2, 8)
    optimizer = torch.optim.Adam(model.parameters())
    expected = model(x)
    expected.sum().backward()
    assert b"gprof" not in pickle.dumps([model, optimizer])
    torch.save(model, io.BytesIO())
    for other in (
        copy.deepcopy(model),
        pickle.loads(pickle.dumps(model)),
        torch.fx.symbolic_trace(model),
        torch.jit.trace(model, x),
        torch.jit.script(model),
        torch.export.export(model, (x,)).module(),
        torch.export.export(model, (x,), strict=True).module(),
    ):
        assert torch.equal(other(x), expected)
    assert torch.func.jacrev(model)(x[0]).shape == (8, 8)
    assert torch.autograd.functional.hessian(lambda x: model(x).square().sum(), x[0]).any()
    optimizer.step()
    assert finish().all("note", name="adapter_failed") == []


COMPILING = """
    import os, sys, torch, gprof
    from torch import nn
    from torch._dynamo.utils import counters
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph.code)
        return torch._dynamo.lookup_backend(sys.argv[1])(graph, inputs)

    class Breaks(nn.Module):
        def forward(self, x):
            x = x.sin()
            torch._dynamo.graph_break()
            return x.cos()

    def make(*more):
        return nn.Sequential(nn.Linear(4, 4), *more, nn.ReLU(), nn.Linear(4, 4)).to(sys.argv[2])

    class Outer(nn.Module):
        def __init__(self, *more):
            super().__init__()
            self.first, self.rest = nn.Linear(4, 4).to(sys.argv[2]), make(*more)

        def forward(self, x):
            return self.rest(self.first(x) + 1)

    torch.manual_seed(0)
    hooked, in_place, broken, trained = Outer(), Outer(), Outer(Breaks()), make()
    hooked.first.register_forward_hook(lambda module, inputs, output: output * 2)
    in_place.compile(backend=backend, fullgraph=True)
    optimizer = torch.optim.Adam(trained.parameters())

    def train(x):
        loss = trained(x).sum()
        loss.backward()
        optimizer.step()
        return loss

    whole = [torch.compile(m, backend=backend, fullgraph=True) for m in (hooked, make())]
    models = [*whole, in_place, torch.compile(broken, backend=backend)]
    train = torch.compile(train, backend=backend)
    x = torch.ones(2, 4, device=sys.argv[2])
    for turn in range(4):
        if turn and "GPROF_TRACE_LIST" in os.environ:
            (gprof.pause if turn == 2 else gprof.resume)()
        for model in models:
            loss = model(x).sum()
            loss.backward()
            print(loss.item())
        print(train(x).item(), len(graphs), counters["frames"]["total"] if turn else "")
        counters["frames"].clear()
    print([code.count("=") for code in graphs], sum(counters["graph_break"].values()))
"""


def test_the_compiler_makes_the_same_graphs_and_no_more(python, load, device):
    alone = python(COMPILING, "aot_eager", device)
    profiled = python(COMPILING, "aot_eager", device, before=PROFILED)
    (expected, breaks_alone), (found, breaks) = (
        each.stdout.rsplit(maxsplit=1) for each in (alone, profiled)
    )
    # PyTorch 2.14 skips an optimizer's wrapper that has hooks, and does not count that as a break.
    assert found == expected and int(breaks) <= int(breaks_alone)
    assert "gprof" not in profiled.stderr
    for phase in ("forward", "backward"):
        for name in ("Outer", "Outer#2", "Outer#3", "Sequential"):
            assert len(load("t.gprof").all("range", name=name, phase=phase)) == 3
    # Neither what the compiler runs as it traces nor the graphs that it makes are the program's.
    # On a GPU, the CUB library inside PyTorch marks its own algorithms with NVTX.
    names = load("t.gprof").names("range")
    expected = ("Outer", "Sequential", "Adam", "backward", "cub::")
    assert {name for name in names if not name.startswith(expected)} == set()
    assert not [name for name in names if "Graph" in name]


def test_steps_are_found_with_a_compiled_optimizer(python, load):
    source = """
        import torch
        model = torch.nn.Linear(2, 2)
        update = torch.compile(torch.optim.Adam(model.parameters()).step, backend="aot_eager")
        for step in range(3):
            for batch in range(2):
                model(torch.ones(2)).sum().backward()
            update()
    """
    python(source, before=PROFILED)
    trace = load("t.gprof")
    trace.assert_whole()
    assert [record["step"] for record in trace.all("range", name="backward")] == [0, 0, 1, 1, 2, 2]


def test_inductor_with_an_adapter_that_came_after_the_compiler(python, load, device):
    python(f"""
        import torch, gprof
        model, x = torch.nn.GELU(), torch.ones(8, device={device!r}, requires_grad=True)
        compiled = torch.compile(model, fullgraph=True)
        expected = compiled(x)
        gprof.enable("host", output="t.gprof")
        with torch.compiler.set_stance("fail_on_recompile"):
            assert torch.equal(compiled(x), expected)
            compiled(x).sum().backward()
    """)
    assert load("t.gprof").names("range") == ["GELU", "GELU", "GELU", "backward"]


def test_pytorchs_own_profiler_still_works(finish, device):
    model = plain().to(device)
    with torch.profiler.profile() as profile:
        model(torch.ones(8, device=device)).sum().item()
    assert "aten::linear" in {event.name for event in profile.events()}
    if device == "cuda":
        assert any(event.device_type.name == "CUDA" for event in profile.events())
    assert finish().all("range", depth=0, phase="forward")


if torch.cuda.is_available():

    @pytest.mark.parametrize("dump", [(), "host"])
    def test_a_training_step_is_captured_as_a_cuda_graph(finish, dump):
        gprof.enable("host", dump=dump)
        model, x = plain().eval().cuda(), torch.ones(2, 8, device="cuda")
        with torch.cuda.stream(torch.cuda.Stream()):
            model(x).sum().backward()
        torch.cuda.synchronize()
        expected = model[0].weight.grad
        model.zero_grad()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            model(x).sum().backward()
        graph.replay()
        assert torch.equal(model[0].weight.grad, expected)
        assert finish().all("note", name="adapter_failed") == []
