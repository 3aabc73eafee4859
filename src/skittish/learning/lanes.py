"""A dot product in vector registers.

The compiler will not reorder a sum, and if allowed to would pick an order for each machine. Rounding changes a
learner's whole trajectory, so the order is spelt out here, in LLVM's portable vector operations.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 32


@intrinsic  # type: ignore[untyped-decorator]
def dot(_: Any, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
    """`dot(left, left_at, right, right_at)`: over `LANES` floats of two contiguous arrays, from those flat offsets."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load(which: int) -> Any:
            array = context.make_array(signature.args[which])(context, builder, arguments[which])
            vector = ir.VectorType(ir.DoubleType(), LANES)
            address = builder.bitcast(builder.gep(array.data, [arguments[which + 1]]), vector.as_pointer())
            return builder.load(address, align=8, typ=vector)

        def part(vector: Any, lanes: range) -> Any:
            chosen = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
            return builder.shuffle_vector(vector, vector, chosen)

        terms = builder.fmul(load(0), load(2))
        while half := terms.type.count // 2:
            terms = builder.fadd(part(terms, range(half)), part(terms, range(half, 2 * half)))
        return builder.extract_element(terms, ir.IntType(32)(0))

    return types.float64(left, types.intp, right, types.intp), generate
