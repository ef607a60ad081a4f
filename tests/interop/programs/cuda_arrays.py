"""cuda_arrays.py cupy|jax: a little work on the GPU, with a result to compare."""

import sys

if sys.argv[1] == "cupy":
    import cupy

    values = cupy.sin(cupy.arange(1 << 16, dtype="float64")).reshape(256, 256)
    for _ in range(20):
        values = cupy.tanh(cupy.sort(values, axis=0) @ values / 16)
else:
    import jax

    layer = jax.jit(lambda x: jax.numpy.tanh(jax.numpy.sin(x @ x / 16) @ x.T / 16 + x))
    values = jax.numpy.sin(jax.numpy.arange(1 << 16, dtype="float32")).reshape(256, 256)
    for _ in range(20):
        values = layer(values)
print(f"{float(abs(values).mean()):.3f}")
