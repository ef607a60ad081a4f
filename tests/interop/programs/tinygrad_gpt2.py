"""One forward pass of distilgpt2 in fp16 on tinygrad, with a gprof range around each part.

With --plant LAYER, the first weights of that layer's MLP are so large that its product overflows.
"""

import argparse
import contextlib
import ctypes
import json
import os
import struct

os.environ.setdefault("DEV", "CL")

import numpy as np
from huggingface_hub import hf_hub_download
from tinygrad import Tensor, dtypes

LAYERS, HEADS, WIDTH = 6, 12, 768
TOKENS = [464, 3139, 286, 4881]  # "The capital of France"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plant", type=int, metavar="LAYER")
parser.add_argument("--library", default="libgprof.so.0", help="the libgprof to mark ranges with")
options = parser.parse_args()

gprof = ctypes.CDLL(options.library)
gprof.gprof_range_begin.restype = ctypes.c_uint64
gprof.gprof_range_end.argtypes = [ctypes.c_uint64]


@contextlib.contextmanager
def scope(name):
    token = gprof.gprof_range_begin(name.encode())
    yield
    gprof.gprof_range_end(token)


model = np.memmap(hf_hub_download("distilbert/distilgpt2", "model.safetensors"), mode="r")
start = 8 + struct.unpack("<Q", model[:8])[0]
index = json.loads(bytes(model[8:start]))


def stored(name):
    entry = index["transformer." + name]
    first, last = entry["data_offsets"]
    return model[start + first : start + last].view(np.float32).reshape(entry["shape"])


def half(values):
    return Tensor(np.array(values, dtype=np.float16)).realize()


def done(x):
    """Sums are kept in fp32, as on a GPU, and each result is stored in fp16."""
    return x.cast(dtypes.half).contiguous().realize()


def linear(x, name, gain=1):
    weight, bias = half(stored(name + ".weight") * gain), half(stored(name + ".bias"))
    return done(x.float() @ weight.float() + bias.float())


def norm(x, name):
    weight, bias = half(stored(name + ".weight")), half(stored(name + ".bias"))
    return done(x.float().layernorm() * weight.float() + bias.float())


def attention(x, name):
    count = x.shape[0]
    parts = linear(x, name + ".c_attn").float().reshape(count, 3, HEADS, -1).permute(1, 2, 0, 3)
    scores = done(parts[0] @ parts[1].transpose(1, 2) / 8)
    with scope("mask"):
        earlier = Tensor.ones(count, count, dtype=dtypes.bool).tril()
        scores = done(earlier.where(scores, -float("inf")))
    mixed = done(done(scores.float().softmax()).float() @ parts[2])
    return linear(mixed.transpose(0, 1).reshape(count, WIDTH), name + ".c_proj")


def mlp(x, name, is_planted):
    with scope("up"):
        largest = np.abs(stored(name + ".c_fc.weight")).max()
        x = linear(x, name + ".c_fc", 60000 / largest if is_planted else 1)
    with scope("gelu"):
        x = done(x.float().gelu())
    with scope("down"):
        return linear(x, name + ".c_proj")


x = half(stored("wte.weight")[TOKENS] + stored("wpe.weight")[: len(TOKENS)])
for layer in range(LAYERS):
    with scope(f"layer{layer}"):
        with scope("attention"):
            x = done(x + attention(norm(x, f"h.{layer}.ln_1"), f"h.{layer}.attn"))
        with scope("mlp"):
            x = done(x + mlp(norm(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp", layer == options.plant))
with scope("head"):
    logits = stored("wte.weight") @ norm(x, "ln_f").numpy()[-1].astype(np.float32)
print("next token:", logits.argmax() if np.isfinite(logits).all() else "nan")
