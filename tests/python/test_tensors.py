import array
from pathlib import Path

import numpy as np
import pytest

import gprof

GRID = np.arange(24).reshape(2, 3, 4)
ARRAYS = {
    **{name: GRID.astype(name) for name in "f2 f4 f8 i1 u1 i2 u2 i4 u4 i8 u8 ?".split()},
    "transposed": GRID.T,
    "sliced": GRID[1, ::2, 1:],
    "rows broadcast": np.broadcast_to(np.arange(3.0), (2, 3)),
}


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__ = values.__dlpack__


class OldDLPack:
    def __init__(self, values):
        self.__dlpack__ = lambda stream=None: values.__dlpack__()


def dumped(value):
    gprof.enable(dump="host")
    gprof.host_tensors("op", outputs={"out": value})
    gprof.shutdown()
    (path,) = Path("gprof-dumps").rglob("*.npy")
    return np.load(path)


@pytest.mark.parametrize("wrap", [lambda values: values, OnlyDLPack])
@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_is_dumped_as_it_is(name, wrap):
    np.testing.assert_array_equal(dumped(wrap(ARRAYS[name])), ARRAYS[name], strict=True)


@pytest.mark.parametrize(
    "value, expected",
    [
        (OldDLPack(GRID), GRID),
        (GRID[::-1, :, ::-1], GRID[::-1, :, ::-1]),
        (np.broadcast_to(7.0, (2, 2)), np.full((2, 2), 7.0)),
        (np.array(2.5), np.array([2.5])),
        (np.array([1 + 2j], "c8"), np.array([[1, 2]], "f4")),
        (array.array("h", [1, -2]), np.array([1, -2], "i2")),
        (gprof.Tensor(GRID.ctypes.data, "int64", (2,), (32,), offset=8), np.array([1, 5])),
    ],
)
def test_other_shapes_and_sources(value, expected):
    np.testing.assert_array_equal(dumped(value), expected, strict=True)


def test_another_byte_order_is_not_taken_for_numbers():
    assert dumped(np.array([1.0], ">f4")).tobytes() == b"\x3f\x80\0\0"


def test_the_op_that_makes_a_nan_is_found(load):
    gprof.enable(dump="host", output="t.gprof")
    fine, bad = np.ones(4), np.array([1, 1, np.nan, 1])
    with gprof.range("divide"):
        gprof.host_tensors(inputs={"x": fine, "none": np.ones(0)}, outputs={"y": bad})
    gprof.host_tensors("add", inputs={"y": bad}, outputs={"z": bad + 1})
    gprof.shutdown()
    assert load("t.gprof").one("overflow", "divide", index=2)


def test_what_is_no_tensor_is_refused_only_while_a_dump_wants_it():
    gprof.tensor_view([1.0])
    gprof.host_tensors(outputs={"x": [1.0]})
    gprof.enable(dump=["host", "data"])
    with pytest.raises(TypeError, match="list offers neither"):
        gprof.host_tensors(outputs={"x": [1.0]})
    with pytest.raises(ValueError, match="8 dimensions, not 9"):
        gprof.host_tensors(outputs={"x": np.ones((1,) * 9)})
    with pytest.raises(ValueError, match="'half' is no dtype"):
        gprof.tensor_view(gprof.Tensor(16, "half", (2,)))
    with pytest.raises(gprof.StateError, match='"weights" is in no range'):
        gprof.tensor_view(GRID, "weights")
    with gprof.range("op"):
        gprof.tensor_view(GRID, "weights", role="input")
