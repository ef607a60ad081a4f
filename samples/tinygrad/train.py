"""A training loop on tinygrad that marks its own steps and phases.

    pip install . tinygrad numpy    # in gprof's folder
    DEV=CL python3 samples/tinygrad/train.py
    gprofctl report gprof-*.gprof

tinygrad is lazy: a kernel belongs to the range in which its tensor is realized, not written.
"""

import numpy as np
from tinygrad import Context, Tensor, nn

import gprof


def main() -> None:
    gprof.enable()  # before the first tensor, which makes tinygrad open its queue

    random = np.random.default_rng(1)
    centres = random.normal(0, 1, (4, 32))
    hidden = Tensor(random.normal(0, 0.1, (32, 64)).astype(np.float32)).realize()
    output = Tensor(random.normal(0, 0.1, (64, 4)).astype(np.float32)).realize()
    optimizer = nn.optim.SGD([hidden, output], lr=0.1)

    for number in range(10):
        with gprof.step(number), Context(TRAINING=1):
            with gprof.phase("data"):
                classes = random.integers(0, len(centres), 64, dtype=np.int32)
                points = (centres[classes] + random.normal(0, 1, (64, 32))).astype(np.float32)
                inputs, labels = Tensor(points).realize(), Tensor(classes).realize()
            with gprof.phase("forward"):
                loss = ((inputs @ hidden).relu() @ output).sparse_categorical_crossentropy(labels)
                optimizer.zero_grad()
                loss.backward()  # only builds the graph, which realizing the loss would discard
                loss.realize()
            with gprof.phase("backward"):
                Tensor.realize(hidden.grad, output.grad)
            with gprof.phase("update"):
                optimizer.step()
            print(f"step {number}  loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
