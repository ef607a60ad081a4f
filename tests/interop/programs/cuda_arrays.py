"""cuda_arrays.py cupy|jax: a little work on the GPU, whose result rounding does not move."""

import sys

if sys.argv[1] == "cupy":
    import cupy as arrays

    compiled = lambda function: function  # noqa: E731
else:
    import jax
    from jax import jit as compiled
    from jax import numpy as arrays

    jax.config.update("jax_default_matmul_precision", "highest")

start = arrays.sin(arrays.arange(1 << 16, dtype="float32")).reshape(256, 256) + 0.3


@compiled
def layer(x):
    return arrays.tanh(arrays.sort(x, axis=0) @ x.T / 1024 + start) + arrays.cos(x @ x / 1024)


values = start
for _ in range(20):
    values = layer(values)
print(f"{float(abs(values).mean()):.3f}")
