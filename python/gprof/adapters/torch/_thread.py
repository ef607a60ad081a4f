"""What the adapter knows of a thread."""

import threading
from typing import Any

# One call of a module: (its Named, the call that it is in, its depth). A plain tuple, for speed.
Call = tuple[Any, Any, int]
OUTSIDE: Call = (None, None, 0)

# A forward pass with more calls than this gets no names for the earliest in its backward pass.
_CALLS_KEPT = 65536


class State:
    def __init__(self) -> None:
        self.call = OUTSIDE

        # Autograd numbers the nodes that a thread makes. Those from numbers[i] on were made in
        # calls[i], so the backward pass can tell whose each is.
        self.numbers = [0]
        self.calls = [OUTSIDE]

        self.passes: list[Any] = []  # the backward passes that this thread has open ranges for
        self.dumping: Any = None  # the innermost call, while the `host` dump is on
        self.step: Any = None
        self.step_is_due = True  # the next module or backward pass may begin one
        self.has_updated = False
        self.versions: list[tuple[int, int]] | None = None  # of parameters, at the last backward
        self.updates: list[tuple[Any, int]] = []  # each running optimizer's frame and position

    def move_to(self, call: Call, number: int) -> None:
        self.call = call
        numbers = self.numbers
        if numbers[-1] == number:
            self.calls[-1] = call
            return
        numbers.append(number)
        self.calls.append(call)
        if len(numbers) > 4 * _CALLS_KEPT:
            del numbers[1 : 2 * _CALLS_KEPT], self.calls[1 : 2 * _CALLS_KEPT]
            self.calls[0] = OUTSIDE


class _Local(threading.local):
    def __init__(self) -> None:
        self.state = State()


local = _Local()

# The threads that have run a model with gradients since the last backward pass began.
forward_threads: set[int] = set()
