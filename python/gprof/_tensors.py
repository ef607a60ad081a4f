"""Tensors for the dumps: what a kernel's buffers mean, and the values of the program's CPU ops."""

import sys
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from gprof import _core

# In the order of gprof_dtype and of gprof_tensor_role.
DTYPES = (
    "opaque float16 bfloat16 float32 float64 int8 uint8 int16 uint16 int32 uint32 int64 uint64 bool"
    " float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz"
).split()
_ROLES = ("inout", "input", "output")

HOST_DUMP = 0x10
_DUMPS_OF_KERNELS = 0x07

_DLPACK_FAMILIES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_DLPACK_TYPES = {
    6: "bool",
    10: "float8_e4m3fn",
    11: "float8_e4m3fnuz",
    12: "float8_e5m2",
    13: "float8_e5m2fnuz",
}
_DLPACK_HOST_DEVICES = (1, 3, 11)  # plain memory, and CUDA's and ROCm's pinned memory
_BUFFER_FAMILIES = {"bhilqn": "int", "BHILQNc": "uint", "efd": "float"}


class Tensor(NamedTuple):
    """A view of memory, for what offers neither DLPack nor the buffer protocol.

    `handle` is an address or a cl_mem. Give a `shape`, or a `size` in bytes. The `offset` and the
    `strides` are in bytes too, and a packed tensor needs no strides.
    """

    handle: int
    dtype: str = "opaque"
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()
    offset: int = 0
    size: int = 0


class _Found(NamedTuple):
    tensor: Tensor
    is_on_host: bool
    owner: object  # keeps the memory alive


def _laid_out(
    handle: int,
    offset: int,
    dtype: str,
    item: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
) -> Tensor:
    if dtype in ("complex64", "complex128"):
        item //= 2
        dtype, shape, strides = f"float{8 * item}", (*shape, 2), strides and (*strides, item)
    if strides and not any(strides):
        shape = ()  # One value, broadcast. To the library, zero strides mean a packed tensor.
    if dtype in DTYPES:
        return Tensor(handle, dtype, shape or (1,), strides if shape else (), offset)
    size = item
    for axis, length in enumerate(shape):
        size = size + (length - 1) * strides[axis] if strides else size * length
    return Tensor(handle, offset=offset, size=size)


def _from_buffer(view: memoryview, may_copy: bool) -> _Found:
    code = view.format.lstrip("@=<" if sys.byteorder == "little" else "@=>!")
    family = next((name for codes, name in _BUFFER_FAMILIES.items() if code in list(codes)), None)
    family = "complex" if code in ("Zf", "Zd") else family
    dtype = "bool" if code == "?" else f"{family}{8 * view.itemsize}"
    shape, strides = view.shape or (), view.strides or ()
    owner = view
    if view.c_contiguous:
        strides = ()
    elif may_copy and min(strides) <= 0:
        owner, strides = memoryview(view.tobytes()), ()
    address = _core.buffer_address(owner)
    return _Found(_laid_out(address, 0, dtype, view.itemsize, shape, strides), True, owner)


def _from_dlpack(array: Any) -> _Found:
    if getattr(array, "requires_grad", False):
        array = array.detach()
    try:
        capsule = array.__dlpack__(max_version=(1, 1))
    except TypeError:  # A producer from before DLPack 1.
        capsule = array.__dlpack__()
    data, offset, device, (code, bits, lanes), shape, steps = _core.open_dlpack(capsule)
    item = (bits * lanes + 7) // 8
    dtype = _DLPACK_TYPES.get(code, f"{_DLPACK_FAMILIES.get(code)}{bits}") if lanes == 1 else ""
    tensor = _laid_out(data, offset, dtype, item, shape, tuple(item * step for step in steps))
    return _Found(tensor, device in _DLPACK_HOST_DEVICES, capsule)


def _find(array: Any, may_copy: bool) -> _Found | None:
    """None for an array that holds nothing."""
    if isinstance(array, Tensor):
        return _Found(array, True, None)
    try:
        view = memoryview(array)
    except (TypeError, ValueError, BufferError):
        if not hasattr(array, "__dlpack__"):
            raise TypeError(
                f"a {type(array).__name__} offers neither DLPack nor the buffer protocol"
            ) from None
        return None if 0 in getattr(array, "shape", ()) else _from_dlpack(array)
    return _from_buffer(view, may_copy) if view.nbytes else None


def _row(tensor: Tensor, name: str | None, role: str) -> "_core._Tensor":
    if tensor.dtype not in DTYPES:
        raise ValueError(f"{tensor.dtype!r} is no dtype: they are {', '.join(DTYPES)}")
    if role not in _ROLES:
        raise ValueError(f"{role!r} is no role: they are {', '.join(_ROLES)}")
    if min(tensor.strides, default=0) < 0:
        raise ValueError(f"the tensor {name!r} has a negative stride")
    dtype, shape, strides = DTYPES.index(tensor.dtype), tuple(tensor.shape), tuple(tensor.strides)
    return (
        name,
        tensor.handle,
        tensor.offset,
        tensor.size,
        dtype,
        _ROLES.index(role),
        shape,
        strides,
    )


def tensor_view(
    array: Any, name: str | None = None, *, role: Literal["inout", "input", "output"] = "inout"
) -> None:
    """Tells the dumps what this memory holds, for the launches of the innermost range.

    `array` is a Tensor, or offers DLPack or the buffer protocol. While no dump of kernels is on,
    this returns at once.
    """
    if _core.dump_flags() & _DUMPS_OF_KERNELS and (found := _find(array, may_copy=False)):
        _core.tensor_view(_row(found.tensor, name, role))


def host_tensors(
    name: str | None = None,
    *,
    inputs: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    inouts: Mapping[str, Any] | None = None,
) -> None:
    """Has the `host` dump check and write the tensors of a CPU op that has just run.

    Without a name, the op is the innermost range. While that dump is off, this returns at once.
    """
    if not _core.dump_flags() & HOST_DUMP:
        return
    rows, owners = [], []
    for role, arrays in (("input", inputs), ("inout", inouts), ("output", outputs)):
        for label, array in (arrays or {}).items():
            if found := _find(array, may_copy=True):
                if not found.is_on_host:
                    raise ValueError(f"the tensor {label!r} is not in the host's memory")
                rows.append(_row(found.tensor, label, role))
                owners.append(found.owner)
    _core.host_tensors(name, tuple(rows))
