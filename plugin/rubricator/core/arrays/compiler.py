"""Compiles a kernel with Numba into an object file that needs only the C library. Only a first run imports this."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.extending import intrinsic, overload, register_jitable
from numba.np.numpy_support import carray

from rubricator.errors import InputError

# Without Numba's runtime nothing is allocated or reference-counted; under NumPy's error model no division raises.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def object_code(
    functions: Sequence[FunctionType], kinds: Sequence[Any], dtypes: Mapping[Any, Any], machine: Any
) -> bytes:
    """The first function, which calls the others, as the C function `kernel`. An array is a pointer and a length."""
    if vars(numba.config)["DISABLE_JIT"]:
        raise InputError("Rubricator must compile its loops once on this machine: run it without NUMBA_DISABLE_JIT")
    for function in functions:
        register(function)
    scope: dict[str, Any] = {"function": functions[0], "carray": carray}
    types: list[Any] = []
    arguments = ", ".join(_arguments(kinds, dtypes, types, scope))
    parameters = ", ".join(f"p{at}" for at in range(len(types)))
    entry = eval(f"lambda {parameters}: function({arguments})", scope)
    compiled = numba.cfunc(numba.int64(*types), error_model="numpy")(entry)
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = "kernel"
    # What reports an exception lives in Numba, and is never reached.
    unreached = [f.name for f in module.functions if f.is_declaration and f.name.startswith(("numba_", "NRT_"))]
    module.link_in(llvm.parse_assembly("\n".join(f"define void @{name}() {{ ret void }}" for name in unreached)))
    return bytes(machine.emit_object(module))


@cache
def register(function: FunctionType) -> None:
    """Let compiled code call a plain function."""
    if function.__name__ == "prefetch":
        call: Any = _prefetch  # Numba supplies its first argument.
        overload(function, inline="always")(lambda array, at: lambda array, at: call(array, at))
    else:
        register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


@intrinsic
def _prefetch(_: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(data, [context.cast(builder, arguments[1], at, numba.int64)])
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], shape)
        builder.call(function, [builder.bitcast(address, pointer), flag(0), flag(3), flag(1)])  # To read, and keep.

    return numba.void(array, at), generate


def _arguments(
    kinds: Sequence[Any], dtypes: Mapping[Any, Any], types: list[Any], scope: dict[str, Any]
) -> Iterator[str]:
    """The expression that makes each argument from the C parameters, whose `types` it appends."""
    for kind in kinds:
        at = len(types)
        if hasattr(kind, "_fields"):
            scope[kind.__name__] = kind
            fields = _arguments(list(kind.__annotations__.values()), dtypes, types, scope)
            yield f"{kind.__name__}({', '.join(fields)})"
        elif kind in (int, float):
            types.append(numba.int64 if kind is int else numba.float64)
            yield f"p{at}"
        else:
            types += numba.types.CPointer(numba.from_dtype(dtypes[kind])), numba.int64  # type: ignore[no-untyped-call]
            yield f"carray(p{at}, p{at + 1})"
