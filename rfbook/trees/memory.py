"""Move vectors to and from contiguous arrays. Like all indexing in numba, this checks no bounds."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from rfbook.trees.simd import INDEX, Vector, intrinsic


def few(bits: int) -> int:
    """How many numbers of this size a processor can shuffle in one instruction."""
    return min(8, 256 // bits)


def _address(context: Any, builder: Any, array: Any, args: Any, kind: Any, in_vectors: bool) -> Any:
    """Point at what begins ``args[1]`` vectors, or elements, into the array ``args[0]``."""
    data = context.make_array(array)(context, builder, args[0]).data
    start = builder.mul(args[1], args[1].type(kind.count)) if in_vectors else args[1]
    return builder.bitcast(builder.gep(data, [start]), kind.as_pointer())


def _loader(vector_of: Callable[[Any], Vector], in_vectors: bool = False) -> Any:
    def read(_: Any, array: Any, where: Any) -> Any:
        vector = vector_of(array.dtype)

        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            kind = context.get_value_type(vector)
            return builder.load(_address(context, builder, array, args, kind, in_vectors), align=1)

        return vector(array, types.intp), emit

    return intrinsic(read)


def _storer(in_vectors: bool) -> Any:
    def write(_: Any, array: Any, where: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            address = _address(context, builder, array, args, args[2].type, in_vectors)
            builder.store(args[2], address, align=1)

        return types.none(array, types.intp, vector), emit

    return intrinsic(write)


load, store = _loader(Vector, True), _storer(True)  # load(array, k) is the array's k-th vector
# The others begin at the k-th element.
store_at = _storer(False)
load_2 = _loader(lambda _: Vector(types.float64, 2))  # two doubles, or a record of two
load_32 = _loader(lambda dtype: Vector(dtype, 32))
load_few = _loader(lambda dtype: Vector(dtype, few(dtype.bitwidth)))


@intrinsic
def prefetch(_: Any, array: Any, k: Any) -> Any:
    """Ask for the k-th element of an array to be brought into the cache. It need not exist."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        address = _address(context, builder, array, args, ir.IntType(8), False)
        kind = ir.FunctionType(ir.VoidType(), [address.type, INDEX, INDEX, INDEX])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, INDEX(0), INDEX(3), INDEX(1)])

    return types.none(array, types.intp), emit


@intrinsic
def skip(_: Any, array: Any, count: Any) -> Any:
    """``array`` from ``count`` elements on. Cheaper than a slice, but do not ask its length."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        view.data = builder.gep(view.data, [args[1]])
        return view._getvalue()

    return array(array, types.intp), emit


def _constant(of_bits: Callable[[int], int]) -> Any:
    """Something that follows from the size of an array's elements, for the compiler to see."""

    def find(_: Any, array: Any) -> Any:
        return types.uint64(array), lambda *_: ir.IntType(64)(of_bits(array.dtype.bitwidth))

    return intrinsic(find)


bits_of = _constant(int)  # in an element of the array
width_of = _constant(few)  # elements in what `load_few` takes from it
