"""The names of modules: the model's class, and then the path that named_modules() gives."""

import itertools
import sys
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from gprof import _core


class Named(NamedTuple):
    scope: _core.Scope
    name: str
    root: int  # the id of the model that it was named in
    is_forward: bool  # called by itself it is a forward pass, unlike an image transform
    module: "weakref.ref[Any]"


# By id, since a module may define == and so have no hash.
known: dict[int, Named] = {}
_roots: dict[str, int] = {}


def _inside_compiled(module: Any) -> Any:
    return module._modules["_orig_mod"] if "_orig_mod" in module._modules else module


def parameters_of(module: Any) -> Iterator[Any]:
    """A model may define parameters() itself, to give a list or an optimizer's groups."""
    parts = torch.nn.Module.named_modules(module)
    return (each for _, part in parts for each in part._parameters.values() if each is not None)


def _has_parameters(module: Any) -> bool:
    return next(parameters_of(module), None) is not None


def is_generated(module: Any) -> bool:
    """The compiler's graphs are modules too, and one graph may serve several models."""
    return isinstance(module, torch.fx.GraphModule) and not _has_parameters(module)


def _remember(module: Any, name: str, root: int) -> None:
    key, table = id(module), known
    is_forward = isinstance(module, torch.nn.modules.loss._Loss) or _has_parameters(module)
    # Defaults, since the globals may be gone when a module dies at exit.
    reference = weakref.ref(module, lambda _, pop=table.pop: pop(key, None))  # type: ignore[misc]
    known[key] = Named(_core.range(name), name, root, is_forward, reference)


def _name_all(top: Any, prefix: str, root: int) -> None:
    """A module keeps a name from another model, unless that model is a part of this one."""
    modules = list(top.named_modules(prefix=prefix))
    parts = {id(module) for _, module in modules} - {root}
    for path, module in modules:
        earlier = known.get(id(module))
        if not earlier or earlier.root in parts:
            _remember(module, path.replace("._orig_mod", ""), root)


def _name_model(model: Any) -> None:
    inner = _inside_compiled(model)
    if id(inner) not in known:
        name = base = type(inner).__name__
        if _has_parameters(inner):
            for number in itertools.count(2):
                holder = known.get(_roots.get(name, 0))
                if not holder or holder.name != name:
                    break
                name = f"{base}#{number}"
            _roots[name] = id(inner)
        _name_all(inner, name, id(inner))
    if inner is not model:
        _remember(model, known[id(inner)].name, known[id(inner)].root)


def _calling_model(module: Any) -> Any:
    """The model whose own method, such as generate() or training_step(), has called this part."""
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith(("gprof.", "torch.nn.modules")):
        frame = frame.f_back
    owner = frame and frame.f_code.co_varnames[:1] == ("self",) and frame.f_locals.get("self")
    is_owner = isinstance(owner, torch.nn.Module) and any(m is module for m in owner.modules())
    return owner if is_owner else None


def name(module: Any, caller: Named | None) -> Named:
    """Names a module that has not been seen, and its parts. `caller` is the module that runs."""
    owner = caller.module() if caller else _has_parameters(module) and _calling_model(module)
    if isinstance(owner, torch.nn.Module):
        if id(owner) not in known:
            _name_model(owner)
        outer = known[id(owner)]
        if any(part is module for part in owner.modules()):
            _name_all(owner, outer.name, outer.root)
        elif not _has_parameters(module):  # It was made on the spot, as a loss often is.
            _name_all(module, f"{outer.name}.{type(module).__name__}", outer.root)
    if id(module) not in known:
        _name_model(module)
    return known[id(module)]
