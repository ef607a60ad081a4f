"""Generates text with distilgpt2 on tinygrad. It knows nothing of gprof.

pip install tinygrad huggingface_hub
DEV=CL python3 -m gprof -o gpt2.gprof gpt2.py
"""

import json
import statistics
import sys
import time

from huggingface_hub import hf_hub_download
from tinygrad import Device, Tensor, TinyJit, UOp, Variable, nn

MODEL = "distilbert/distilgpt2"
LAYERS, HEADS, WIDTH, CONTEXT = 6, 12, 768, 128
PROMPT = ["The", "Ġcapital", "Ġof", "ĠFrance", "Ġis"]  # GPT-2 writes a space as Ġ


class GPT2:
    def __init__(self) -> None:
        stored = nn.state.safe_load(hf_hub_download(MODEL, "model.safetensors"))
        self.weights = {
            name.removeprefix("transformer."): value.to(Device.DEFAULT).realize()
            for name, value in stored.items()
            if not name.endswith(".attn.bias")
        }
        shape = (2, HEADS, CONTEXT, WIDTH // HEADS)
        self.caches = [Tensor.zeros(shape).contiguous().realize() for _ in range(LAYERS)]

    def linear(self, x: Tensor, name: str) -> Tensor:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def norm(self, x: Tensor, name: str) -> Tensor:
        return x.layernorm() * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def attention(self, x: Tensor, layer: int, position: UOp) -> Tensor:
        parts = self.linear(x, f"h.{layer}.attn.c_attn").reshape(3, HEADS, 1, -1).contiguous()
        cache = self.caches[layer]
        cache[:, :, position : position + 1].assign(parts[1:]).realize()
        keys, values = cache[0, :, : position + 1], cache[1, :, : position + 1]
        mixed = parts[0].scaled_dot_product_attention(keys, values)
        return self.linear(mixed.reshape(1, WIDTH), f"h.{layer}.attn.c_proj")

    def mlp(self, x: Tensor, layer: int) -> Tensor:
        x = self.linear(x, f"h.{layer}.mlp.c_fc").gelu()
        return self.linear(x, f"h.{layer}.mlp.c_proj")

    def __call__(self, token: UOp, position: UOp) -> Tensor:
        words, places = self.weights["wte.weight"], self.weights["wpe.weight"]
        x = words[token : token + 1] + places[position : position + 1]
        for layer in range(LAYERS):
            x = x + self.attention(self.norm(x, f"h.{layer}.ln_1"), layer, position)
            x = (x + self.mlp(self.norm(x, f"h.{layer}.ln_2"), layer)).realize()
        return (self.norm(x, "ln_f") @ words.T).argmax().realize()


def main(count: int) -> None:
    with open(hf_hub_download(MODEL, "vocab.json"), encoding="utf-8") as file:
        words = {number: word for word, number in json.load(file).items()}
    tokens = [next(number for number in words if words[number] == word) for word in PROMPT]
    predict = TinyJit(GPT2())
    seconds = []
    for position in range(count):
        start = time.perf_counter()
        token = Variable("token", 0, len(words) - 1).bind(tokens[position])
        following = predict(token, Variable("position", 0, CONTEXT - 1).bind(position)).item()
        seconds.append(time.perf_counter() - start)
        if position == len(tokens) - 1:
            tokens.append(int(following))
    print("".join(words[token] for token in tokens).replace("Ġ", " ").replace("Ċ", " "))
    print(f"{statistics.mean(seconds[3:]) * 1e3:.2f} ms a token")


if __name__ == "__main__":
    main(min(int(sys.argv[1]), CONTEXT) if sys.argv[1:] else 60)
