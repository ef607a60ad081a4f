"""Follows a graph's nodes through tinygrad's rewrites, to learn which ops each kernel holds.

tinygrad caches a schedule by the shape of its graph, whichever lines wrote that. So a kernel's ops
are kept as places in the graph's order, and looked up in each graph that the schedule serves.
"""

import functools
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from tinygrad import schedule, tensor
from tinygrad.schedule import rangeify
from tinygrad.uop.ops import GroupOp, Ops, RewriteContext, UOp

from gprof import adapters
from gprof.adapters.tinygrad import sites

Range = tuple[str, Any]  # a name, and the phase that it sets


class Origin(NamedTuple):
    ranges: tuple[Range, ...]  # around the op, outermost first
    op: str
    fused: str | None  # all the ops in the kernel, if there are several


_Places = tuple[int, ...]  # the main op's first
Origins = list[Origin | None]  # of a schedule's calls, in order


class _Scheduled(NamedTuple):
    linear: UOp
    origins: Origins


_places: WeakKeyDictionary[UOp, dict[bytes, list[_Places]]] = WeakKeyDictionary()
origins: WeakKeyDictionary[UOp, Origins] = WeakKeyDictionary()  # of the schedules that may run


class _State(threading.local):
    replacements: Callable[[Any, UOp], dict[UOp, UOp]] | None = None  # makes each rewrite's table
    # The graph that is being realized and the functions that it calls, as each is scheduled.
    scheduled: dict[UOp, _Scheduled] | None = None


_state = _State()


@contextmanager
def _watching(replacements: Callable[[Any, UOp], dict[UOp, UOp]]) -> Iterator[None]:
    earlier, _state.replacements = _state.replacements, replacements
    try:
        yield
    finally:
        _state.replacements = earlier


class _Watched(dict[UOp, UOp]):
    """A rewrite's table of old and new nodes, which tells of each entry as it is made."""

    def __init__(self, on_replace: Callable[[UOp, UOp], None]) -> None:
        self._on_replace = on_replace

    def __setitem__(self, old: UOp, new: UOp) -> None:
        super().__setitem__(old, new)
        if new is not old:
            self._on_replace(old, new)


def _identity(call: UOp) -> tuple[UOp, UOp]:
    """A kernel's code and its first buffer, which stay the same until it is in the schedule."""
    return call.src[0], call.src[:2][-1].buf_uop


class _Follower:
    """Knows, of each node that the rewrites make, the place of the node that it came from."""

    def __init__(self, nodes: list[UOp]) -> None:
        self._place = {node: place for place, node in enumerate(nodes)}
        self._is_cutting = False
        self.kernels: dict[tuple[UOp, UOp], _Places] = {}

    def replacements(self, rules: Any, root: UOp) -> dict[UOp, UOp]:
        if rules is rangeify.split_kernels:
            self._is_cutting = True
            self._note_calls(root)
            return _Watched(self._cut)
        # Once cut out, equal kernels of different layers are the same nodes.
        return {} if self._is_cutting else _Watched(self._follow)

    def _follow(self, old: UOp, new: UOp) -> None:
        pending = [new] if old in self._place else []
        while pending:
            node = pending.pop()
            if node not in self._place:
                self._place[node] = self._place[old]
                pending += node.src

    @adapters.guarded
    def _note_calls(self, root: UOp) -> None:
        """These are whole already: a custom kernel, or the function that sums over devices."""
        for node in root.toposort(enter_calls=False):
            if node.op is Ops.CALL and node in self._place:
                self.kernels[_identity(node)] = (self._place[node],)

    @adapters.guarded
    def _cut(self, old: UOp, new: UOp) -> None:
        """A kernel's main op is its longest reduction, or else the last that computes a value."""
        if new.op is not Ops.CALL or old.op not in (Ops.END, Ops.STORE):
            return
        work = [
            node
            for node in old.toposort(lambda node: node.op not in (Ops.INDEX, Ops.RANGE, Ops.AFTER))
            if node in self._place and (node.op is Ops.REDUCE or node.op in GroupOp.ALU)
        ]
        reductions = [node for node in work if node.op is Ops.REDUCE]
        main = max(reductions, key=_turns) if reductions else work[-1] if work else old
        if main in self._place:
            others = sorted({self._place[node] for node in work})
            self.kernels[_identity(new)] = (self._place[main], *others)


def _turns(reduction: UOp) -> int:
    return math.prod(int(axis.vmax) + 1 for axis in reduction.src[1:])


@functools.lru_cache(maxsize=4096)
def origin_at(main: sites.Site, ops: tuple[str, ...]) -> Origin:
    ranges = tuple((caller, None) for caller in main.callers)
    return Origin(ranges, f"{main.op} ({main.line})", ", ".join(ops) if len(ops) > 1 else None)


def _origin_in(nodes: list[UOp], main: int, *others: int) -> Origin | None:
    if main < 0 or not (site := sites.site_of(nodes[main])):
        return None
    found = (sites.site_of(nodes[place]) for place in others)
    return origin_at(site, tuple(dict.fromkeys(each.op for each in found if each)))


@adapters.guarded
def _resolve(
    graph: UOp, nodes: list[UOp], linear: UOp, follower: _Follower, was_cached: bool
) -> Origins:
    known = _places.setdefault(linear, {})
    if graph.key not in known:
        if was_cached:  # It was scheduled while all was off.
            with _watching(follower.replacements):
                rangeify.get_kernel_graph(graph)
        known[graph.key] = [follower.kernels.get(_identity(call), (-1,)) for call in linear.src]
    return [_origin_in(nodes, *places) for places in known[graph.key]]


class _Scheduler:
    """Stands for the rule that turns a graph into a schedule."""

    def __init__(self, rules: Any) -> None:
        self._rules = rules

    def rewrite(self, graph: UOp, ctx: Any = None) -> Any:
        if graph.op is not Ops.SINK or graph.arg is not None or _state.scheduled is None:
            return self._rules.rewrite(graph, ctx)
        nodes = list(graph.toposort())
        follower = _Follower(nodes)
        was_cached = bool(schedule.SCACHE) and graph.key in schedule.schedule_cache
        with _watching(follower.replacements):
            linear = self._rules.rewrite(graph, ctx)
        found = _resolve(graph, nodes, linear, follower, was_cached)
        _state.scheduled[graph] = _Scheduled(linear, found or [None] * len(linear.src))
        return linear


@adapters.guarded
def _flattened(scheduled: dict[UOp, _Scheduled]) -> Origins:
    """A function of the program's is scheduled before its caller, and has its own lines. One that
    the scheduler adds comes after, and has the line of its call."""
    functions = {each.linear: each for each in scheduled.values()}
    called = {call.src[0] for linear in functions for call in linear.src}

    def inside(caller: _Scheduled) -> Origins:
        found: Origins = []
        for call, origin in zip(caller.linear.src, caller.origins, strict=True):
            if function := functions.get(call.src[0]):
                found += inside(function)
            elif added := scheduled.get(call.src[0]):
                found += [origin] * len(inside(added))
            else:
                found.append(origin)
        return found

    return inside([each for graph, each in scheduled.items() if graph not in called][-1])


def latest_origins(linear: UOp) -> Origins:
    """Nothing after the scheduler reorders calls. A wrong count shows that something did."""
    found = (_state.scheduled and _flattened(_state.scheduled)) or []
    return found if len(found) == len(linear.src) else [None] * len(linear.src)


def _watching_rewrites(rewrite: Callable[[Any, UOp], UOp]) -> Callable[[Any, UOp], UOp]:
    @functools.wraps(rewrite)
    def wrapper(self: Any, root: UOp) -> UOp:
        if _state.replacements:
            self.replace = _state.replacements(self.bpm, root)
        elif sites.is_wanted() and any(map(sites.has_site, (root, *root.src))):
            self.replace = _Watched(sites.pass_on)
        return rewrite(self, root)

    return wrapper


def _hook_realize() -> None:
    original = tensor.create_linear_with_vars

    def create_linear_with_vars(call: UOp) -> Any:
        if not sites.is_wanted():
            return original(call)
        earlier, _state.scheduled = _state.scheduled, {}
        try:
            # Sites must not spread to the kernels' code, which many lines share.
            with _watching(lambda rules, root: _Watched(sites.keep)):
                linear, variables = original(call)
            origins[linear] = latest_origins(linear)
        finally:
            _state.scheduled = earlier
        return linear, variables

    vars(tensor)["create_linear_with_vars"] = create_linear_with_vars


def install() -> None:
    for name in ("walk_rewrite", "unified_rewrite"):
        setattr(RewriteContext, name, _watching_rewrites(getattr(RewriteContext, name)))
    _hook_realize()
    vars(schedule)["pm_schedule"] = _Scheduler(schedule.pm_schedule)
