"""Arithmetic on 32 floats at once, in LLVM's portable vector operations.

The compiler will not reorder a sum, and if allowed to would pick an order for each machine. Rounding changes a
learner's whole trajectory, so the order is spelt out here. These work only in kernels, and on contiguous arrays of
float64, at flat offsets.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types

from skittish._jit import intrinsic

LANES = 32

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


@intrinsic
def dot(_: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
    """`dot(left, left_at, right, right_at)`: the sum of their products, taken by halves."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = _addresses(context, builder, signature, arguments)
        terms = builder.fmul(_load(builder, left), _load(builder, right))
        while half := terms.type.count // 2:
            terms = builder.fadd(_select(builder, terms, range(half)), _select(builder, terms, range(half, 2 * half)))
        return builder.extract_element(terms, ir.IntType(32)(0))

    return types.float64(left, types.intp, right, types.intp), generate


@intrinsic
def multiply(_: Any, out: Any, out_at: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
    """`multiply(out, out_at, left, left_at, right, right_at)`: out = left * right."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, left, right = _addresses(context, builder, signature, arguments)
        builder.store(builder.fmul(_load(builder, left), _load(builder, right)), out, align=8)

    return types.none(out, types.intp, left, types.intp, right, types.intp), generate


@intrinsic
def add_scaled(_: Any, out: Any, out_at: Any, source: Any, source_at: Any, scale: Any) -> Any:
    """`add_scaled(out, out_at, source, source_at, scale)`: out += scale * source."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        out, source = _addresses(context, builder, signature, arguments)
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[-1], ir.IntType(32)(0))
        scaled = builder.fmul(_select(builder, first, [0] * LANES), _load(builder, source))
        builder.store(builder.fadd(_load(builder, out), scaled), out, align=8)

    return types.none(out, types.intp, source, types.intp, types.float64), generate


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Where each (array, offset) pair of arguments points."""
    return [
        builder.bitcast(builder.gep(context.make_array(kind)(context, builder, array).data, [at]), _VECTOR.as_pointer())
        for kind, array, at in zip(signature.args[::2], arguments[::2], arguments[1::2], strict=False)
    ]


def _load(builder: Any, address: Any) -> Any:
    return builder.load(address, align=8)


def _select(builder: Any, vector: Any, lanes: range | list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))
