"""Kernels: loops that Numba compiles once, and that later processes load as machine code without importing Numba.

Importing Numba and opening its own cache takes ten times as long as loading an object file with llvmlite.
"""

import ctypes
import hashlib
import sys
from collections.abc import Callable, Iterator
from functools import cache
from threading import Lock
from types import FunctionType
from typing import Any, Generic, ParamSpec

import numpy as np
from numpy.typing import NDArray

from rubricator.core.arrays import code_cache

U8 = NDArray[np.uint8]
U32 = NDArray[np.uint32]
U64 = NDArray[np.uint64]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F32 = NDArray[np.float32]
F64 = NDArray[np.float64]

_Arguments = ParamSpec("_Arguments")
_SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double}
_ARRAYS: dict[Any, np.dtype[Any]] = dict(
    zip((U8, U32, U64, I32, I64, F32, F64), map(np.dtype, ("u1", "u4", "u8", "i4", "i8", "f4", "f8")), strict=True)
)
_ACCEPTED = {dtype: (dtype, np.dtype(dtype.str.replace("u", "i"))) for dtype in _ARRAYS.values()}
_CONSTANT = (int, float, np.generic, tuple)
_FORMAT = 2
"""Raise it with any change to how `compiler.py` compiles."""
_loading = Lock()


class Kernel(Generic[_Arguments]):
    """A compiled function, which runs without the GIL and returns an integer.

    Its parameters are annotated as `int`, `float`, a flat array (`F32`, ...) or a `NamedTuple` of those. It may call
    plain functions. It allocates nothing, raises nothing and checks no index: the caller makes room for its results.
    A signed array may be passed for an unsigned one, which spares a test for a negative index at every access.
    """

    def __init__(self, function: Callable[_Arguments, int]) -> None:
        self.function: Any = function
        self._kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]
        self._leaves = list(_leaves(self._kinds))
        self._loaded: tuple[object, Callable[..., int]] | None = None

    def __call__(self, *arguments: _Arguments.args, **_: _Arguments.kwargs) -> int:
        passed: list[object] = []
        for value, leaf in zip(_flattened(arguments), self._leaves, strict=True):
            if not isinstance(leaf, np.dtype):
                passed.append(value)
            elif value.dtype in _ACCEPTED[leaf] and value.flags.c_contiguous:
                passed += value.ctypes.data, value.size
            else:
                raise TypeError(f"{self.function.__name__} takes a contiguous array of {leaf}, not this {value.dtype}")
        return self.load()(*passed)

    @property
    def functions(self) -> list[FunctionType]:
        """Its own, and all that it calls."""
        return list(dict.fromkeys(_called(self.function)))

    def load(self) -> Callable[..., int]:
        """The machine code, which is compiled now if no cache has it."""
        if self._loaded is None:
            with _loading:
                self._loaded = self._loaded or self._link()
        return self._loaded[1]

    def _link(self) -> tuple[object, Callable[..., int]]:
        import llvmlite.binding as llvm

        triple, *processor = _host()
        machine = llvm.Target.from_triple(triple).create_target_machine(*processor, opt=3, jit=True)
        functions = self.functions
        facts = _FORMAT, sys.version_info[:2], llvm.llvm_version_info, _host(), *map(_meaning, functions)
        facts += tuple(map(_layout, self._kinds))
        name = f"{self.function.__name__}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}.o"
        if (code := code_cache.read(name)) is None:
            from rubricator.core.arrays.compiler import object_code

            code_cache.write(name, code := object_code(functions, self._kinds, _ARRAYS, machine))
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        array = ctypes.c_void_p, ctypes.c_int64
        types = [c for leaf in self._leaves for c in (array if isinstance(leaf, np.dtype) else [_SCALARS[leaf]])]
        return engine, ctypes.CFUNCTYPE(ctypes.c_int64, *types)(engine.get_function_address("kernel"))


kernel = Kernel


def prefetch(array: NDArray[Any], at: int | np.integer[Any]) -> None:
    """For kernels: have the processor fetch an element that is needed soon. No index can do harm."""


@cache
def _host() -> tuple[str, str, str]:
    """The system, the processor, and the instructions that it has."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _layout(kind: Any) -> object:
    if hasattr(kind, "_fields"):
        return [(name, _layout(each)) for name, each in kind.__annotations__.items()]
    return str(_ARRAYS.get(kind, kind))


def _leaves(kinds: list[Any]) -> Iterator[Any]:
    """`int`, `float` or an array's dtype, for each parameter and each field of those that are tuples."""
    for kind in kinds:
        if hasattr(kind, "_fields"):
            yield from _leaves(list(kind.__annotations__.values()))
        else:
            yield kind if kind in _SCALARS else _ARRAYS[kind]


def _flattened(values: tuple[Any, ...]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, tuple):
            yield from _flattened(value)
        else:
            yield value


def _called(function: FunctionType) -> Iterator[FunctionType]:
    """A function, and all the plain ones that it calls."""
    yield function
    for name in function.__code__.co_names:
        if isinstance(helper := function.__globals__.get(name), FunctionType):
            yield from _called(helper)


def _meaning(function: FunctionType) -> object:
    """All that its machine code depends on."""
    code = function.__code__
    constants = [value for value in map(function.__globals__.get, code.co_names) if isinstance(value, _CONSTANT)]
    return code.co_code, code.co_consts, code.co_names, function.__defaults__, constants
