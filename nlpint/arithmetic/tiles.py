"""The two matrix products of the engine, as register tiles in LLVM's vector types.

Numba's own vectoriser does not hold a tile of sums in registers, and BLAS reorders sums.
A panel is a C-contiguous array with one line per unit and STRIDE columns, one per data row.
Vectors run across data rows, so narrow layers waste none of their width.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .compiler import VECTOR_WIDTH, routine
from .sums import LANES

BLOCK = 208  # data rows per panel: the panels of one block stay in the cache
STRIDE = BLOCK + 8  # an odd number of cache lines, so that lines spread over the cache's sets
ROW_STEP = max(2 * VECTOR_WIDTH, LANES)  # row counts are padded to a multiple of this
# 6 × 2 sums, two operands, a factor and a product fill the 16 registers of AVX2.
HEIGHTS = (6, 4, 2, 1)

# NumPy integers, because Numba would compile a routine anew for each literal one.
FROM_BIAS, FROM_ZERO, FROM_OUTPUT = np.arange(3)
PLAIN, RECTIFIED, GATED, SCALED = np.arange(4)

_INDEX = ir.IntType(64)
_VECTOR = ir.VectorType(ir.DoubleType(), VECTOR_WIDTH)
_ZEROS = _VECTOR([0.0] * VECTOR_WIDTH)


class _Emitter:
    """Shorthand over an LLVM builder. No instruction carries a fast-math flag."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def at(self, pointer: Any, index: Any, stride: Any = 1) -> Any:
        index, stride = (_INDEX(v) if isinstance(v, int) else v for v in (index, stride))
        return self.builder.gep(pointer, [self.builder.mul(index, stride)], inbounds=True)

    def load(self, pointer: Any) -> Any:
        return self.builder.load(self.builder.bitcast(pointer, _VECTOR.as_pointer()), align=8)

    def store(self, value: Any, pointer: Any) -> None:
        self.builder.store(value, self.builder.bitcast(pointer, _VECTOR.as_pointer()), align=8)

    def broadcast(self, pointer: Any) -> Any:
        lane = ir.IntType(32)
        first = self.builder.insert_element(_ZEROS, self.builder.load(pointer), lane(0))
        mask = ir.VectorType(lane, VECTOR_WIDTH)([0] * VECTOR_WIDTH)
        return self.builder.shuffle_vector(first, _ZEROS, mask)

    def accumulator(self) -> Any:
        return cgutils.alloca_once(self.builder, _VECTOR)

    def add_product(self, total: Any, left: Any, right: Any) -> None:
        builder = self.builder
        builder.store(builder.fadd(builder.load(total), builder.fmul(left, right)), total)

    @contextmanager
    def loop(self, stop: Any, step: int = 1) -> Iterator[Any]:
        with cgutils.for_range_slice(self.builder, _INDEX(0), stop, _INDEX(step)) as (index, _):
            yield index

    def strips(self, count: Any, sizes: tuple[int, ...]) -> Iterator[tuple[Any, int]]:
        """Emit one loop per size, which together cover range(count); yield (first, size)."""
        builder, done = self.builder, _INDEX(0)
        for size in sizes:
            stop = builder.sub(count, builder.urem(builder.sub(count, done), _INDEX(size)))
            with cgutils.for_range_slice(builder, done, stop, _INDEX(size)) as (first, _):
                yield first, size
            done = stop

    def cases(self, selector: Any, count: int) -> Iterator[int]:
        """Emit a switch on `selector`; yield each case while its branch is being written."""
        builder = self.builder
        end = builder.append_basic_block()
        branches = [builder.append_basic_block() for _ in range(count)]
        switch = builder.switch(selector, branches[0])
        for case, branch in enumerate(branches):
            switch.add_case(_INDEX(case), branch)
            builder.position_at_end(branch)
            yield case
            builder.branch(end)
        builder.position_at_end(end)

    def finish(self, value: Any, gate: Any, ending: int) -> Any:
        builder = self.builder
        if ending == RECTIFIED:
            return builder.select(builder.fcmp_ordered("<", value, _ZEROS), _ZEROS, value)
        if ending == GATED:
            return builder.select(builder.fcmp_ordered(">", self.load(gate), _ZEROS), value, _ZEROS)
        return builder.fmul(value, self.load(gate)) if ending == SCALED else value


def _emit_combine(emit: _Emitter, *args: Any) -> None:
    output, weights, inputs, gate, units, depth, rows, start, ending = args
    builder = emit.builder
    with emit.loop(rows, 2 * VECTOR_WIDTH) as row:
        for first, height in emit.strips(units, HEIGHTS):
            tile = {(j, v): emit.accumulator() for j in range(height) for v in (0, VECTOR_WIDTH)}
            factors = emit.at(weights, first)
            corner = builder.add(builder.mul(first, _INDEX(STRIDE)), row)
            outputs, gates = emit.at(output, corner), emit.at(gate, corner)
            for case in emit.cases(start, 3):
                for (j, v), total in tile.items():
                    value = _ZEROS
                    if case == FROM_BIAS:
                        value = emit.broadcast(emit.at(emit.at(factors, depth, units), j))
                    elif case == FROM_OUTPUT:
                        value = emit.load(emit.at(outputs, j * STRIDE + v))
                    builder.store(value, total)
            with emit.loop(depth) as k:
                line = emit.at(emit.at(inputs, row), k, STRIDE)
                operands = {v: emit.load(emit.at(line, v)) for v in (0, VECTOR_WIDTH)}
                for j in range(height):
                    factor = emit.broadcast(emit.at(emit.at(factors, k, units), j))
                    for v, operand in operands.items():
                        emit.add_product(tile[j, v], operand, factor)
            for case in emit.cases(ending, 4):
                for (j, v), total in tile.items():
                    value = emit.finish(builder.load(total), emit.at(gates, j * STRIDE + v), case)
                    emit.store(value, emit.at(outputs, j * STRIDE + v))


def _emit_correlate(emit: _Emitter, *args: Any) -> None:
    sums, wide, narrow, n_wide, n_narrow, wide_step, narrow_step, rows, resume = args
    builder = emit.builder
    for first_wide, height in emit.strips(n_wide, HEIGHTS):
        for first_narrow, breadth in emit.strips(n_narrow, (2, 1)):
            with emit.loop(_INDEX(LANES), VECTOR_WIDTH) as lane:
                corner = emit.at(emit.at(sums, first_wide, wide_step), first_narrow, narrow_step)
                corner = emit.at(corner, lane)
                places = {
                    (j, k): emit.at(emit.at(corner, j, wide_step), k, narrow_step)
                    for j in range(height)
                    for k in range(breadth)
                }
                tile = {key: emit.accumulator() for key in places}
                for case in emit.cases(resume, 2):
                    for key, total in tile.items():
                        builder.store(emit.load(places[key]) if case else _ZEROS, total)
                wides = emit.at(emit.at(wide, first_wide, STRIDE), lane)
                narrows = emit.at(emit.at(narrow, first_narrow, STRIDE), lane)
                with emit.loop(rows, LANES) as row:
                    operands = [
                        emit.load(emit.at(emit.at(narrows, row), k, STRIDE)) for k in range(breadth)
                    ]
                    for j in range(height):
                        factor = emit.load(emit.at(emit.at(wides, row), j, STRIDE))
                        for k, operand in enumerate(operands):
                            emit.add_product(tile[j, k], operand, factor)
                for key, total in tile.items():
                    emit.store(builder.load(total), places[key])


def _as_intrinsic(write: Any) -> Any:
    """Wrap an emitter of arrays and integers; it sees each array as a bare pointer."""

    def define(_: Any, *args: Any) -> Any:
        kinds = [kind if isinstance(kind, types.Array) else types.int64 for kind in args]

        def generate(context: Any, builder: Any, _signature: Any, packed: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(kinds, cgutils.unpack_tuple(builder, packed[0]), strict=True)
            ]
            write(_Emitter(builder), *values)
            return context.get_dummy_value()

        return types.void(types.StarArgTuple.from_types(kinds)), generate

    return intrinsic(define)


_combine = _as_intrinsic(_emit_combine)
_correlate = _as_intrinsic(_emit_correlate)


@routine
def combine(
    output: Any, weights: Any, inputs: Any, gate: Any, depth: int, rows: int, start: int, end: int
) -> None:
    """output[j] = end(start + Σ_k weights[k, j] inputs[k]), the sum running in order of k.

    The bias is weights[depth]. GATED keeps a value where `gate` is positive; SCALED multiplies
    it by `gate`.
    """
    _combine(output, weights, inputs, gate, weights.shape[1], depth, rows, start, end)


@routine
def correlate(sums: Any, left: Any, right: Any, rows: int, resume: int) -> None:
    """Add left[k, i] right[j, i] to running sum i mod 8 of entry (k, j), for each row i.

    `sums` holds eight numbers per entry, and starts from zero unless `resume` is 1.
    """
    wide, narrow, wide_step, narrow_step = right, left, LANES, LANES * len(right)
    if len(right) < HEIGHTS[0] and len(right) < len(left):
        wide, narrow, wide_step, narrow_step = narrow, wide, narrow_step, wide_step
    _correlate(sums, wide, narrow, len(wide), len(narrow), wide_step, narrow_step, rows, resume)
