"""The adapter together with the CUDA backend. conftest.py leaves this out where there is no GPU."""

import collections

PROFILED = ("-m", "gprof", "-qo", "t.gprof")


def test_gpt2s_kernels_have_their_modules_forward_and_backward(python, load):
    source = """
        import torch, transformers
        model = transformers.GPT2LMHeadModel(transformers.GPT2Config()).cuda()
        optimizer = torch.optim.AdamW(model.parameters())
        tokens = torch.randint(0, 50000, (2, 128), device="cuda")
        for step in range(5):
            optimizer.zero_grad()
            model(tokens, labels=tokens).loss.backward()
            optimizer.step()
        torch.cuda.synchronize()
    """
    python(source, before=PROFILED)
    trace = load("t.gprof")
    trace.assert_whole()
    kernels = [kernel for kernel in trace.all("kernel") if kernel.get("step")]
    total, named = collections.Counter(), collections.Counter()
    for kernel in kernels:
        phase = kernel.get("phase")
        owner = "AdamW.step" if phase == "update" else "GPT2LMHeadModel"
        total[phase] += kernel["duration_ns"]
        named[phase] += kernel["duration_ns"] * kernel.get("op", "").startswith(owner)
    print({phase: (total[phase], named[phase] / total[phase]) for phase in total})
    # The loss's own gradient, a single 1, is made before the backward pass begins.
    assert total.pop(None, 0) < 0.01 * total["backward"]
    assert set(total) == {"forward", "backward", "update"}
    assert all(named[phase] >= 0.95 * total[phase] for phase in total)

    # Equal layers launch equal kernels, so one that went to a neighbour would show here.
    launches = collections.Counter((each.get("op"), each.get("phase")) for each in kernels)
    for part in ("ln_1", "attn", "attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.act"):
        for phase in ("forward", "backward"):
            counts = {
                launches[f"GPT2LMHeadModel.transformer.h.{n}.{part}", phase] for n in range(12)
            }
            assert len(counts) == 1 and 0 not in counts, (part, phase, counts)


def test_pytorchs_profiler_gets_cupti_and_the_trace_says_so(python, load):
    source = """
        import torch
        model, x = torch.nn.Tanh(), torch.ones(8, device="cuda")
        model(x)
        with torch.profiler.profile() as profile:
            model(x).sum().item()
        print(sum(event.device_type.name == "CUDA" for event in profile.events()))
        print(model(x).sum().item())
    """
    alone = python(source).stdout
    assert python(source, before=PROFILED).stdout == alone and int(alone.split()[0]) >= 2
    assert load("t.gprof").all("kernel", op="Tanh")
    assert load("t.gprof").one("note", "cuda_handed_over")


def test_a_kernel_takes_its_op_from_nvtx_too(python, load):
    source = """
        import torch
        x = torch.ones(8, device="cuda")
        with torch.cuda.nvtx.range("outer"):
            x.sin()
            torch.nn.Tanh()(x).sum().item()
    """
    python(source, before=PROFILED)
    trace = load("t.gprof")
    assert [kernel.get("op") for kernel in trace.all("kernel")] == [None, "outer", "Tanh", "outer"]
    assert trace.one("range", "Tanh", op="outer")
