"""A landscape's generated source as machine code, which is kept on disk."""

import ctypes
import hashlib
import os
import threading
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

from branewalk.landscape.errors import InputError
from branewalk.landscape.jit import translating
from branewalk.landscape.jit.waiting import compiling, interruptibly

_C_TYPES: dict[str, Any] = {
    "int": ctypes.c_int64,
    "float": ctypes.c_double,
    **dict.fromkeys(translating.ELEMENTS, ctypes.c_void_p),
}
# In characters of source. LLVM's optimiser needs about a second for every 50,000, and more in long functions.
_LONGEST_OPTIMISED, _LONGEST = 1_000_000, 20_000_000
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_engines: list[Any] = []  # Each owns the memory of its functions, so none is ever freed.


class Generated(NamedTuple):
    """Compiled code calls a generated function by its `address`, and Python through `ctypes`."""

    address: int
    ctypes: Any


def kernel_key(source: str) -> str:
    """All that the machine code depends on. The nodes of a cluster share a cache but not a processor."""
    own = (Path(file).read_text("utf-8") for file in (translating.__file__, __file__))
    return "".join([source, llvmlite.__version__, *_processor(), *own])


def load_kernel(source: str, folder: Path) -> SimpleNamespace:
    """The source's functions by name. `folder` keeps the machine code, and the source for the curious."""
    if len(source) > _LONGEST:
        raise InputError(
            f"the conditions take {len(source):,} characters of generated code, and the limit is {_LONGEST:,}. "
            "Name the parts that they share as definitions, or give the long ones shorter guides."
        )
    path = folder / "kernel.o"
    with compiling():
        stored = path.read_bytes() if path.exists() else b""
        code = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != hashlib.sha256(code).digest():
            code = interruptibly(lambda: _machine_code(source))
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "kernel.py").write_bytes(source.encode())
            unfinished = folder / f"{os.getpid()}-{threading.get_ident()}.part"
            unfinished.write_bytes(hashlib.sha256(code).digest() + code)
            unfinished.replace(path)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
    _engines.append(engine)
    functions = {}
    for name, (result, arguments) in translating.signatures_in(source).items():
        address = engine.get_function_address(f"generated_{name}")
        prototype = ctypes.CFUNCTYPE(*(_C_TYPES[word] for word in (result, *arguments)))
        functions[name] = Generated(address, prototype(address))
    return SimpleNamespace(**functions)


def _machine_code(source: str) -> bytes:
    # LLVM's own instructions, which stand in long strings, take four times the characters of Python's.
    length = len(source) - sum(map(len, source.split('"""')[1::2])) * 3 // 4
    level = 2 if length <= _LONGEST_OPTIMISED else 0
    target, module = _target(level), llvm.parse_assembly(translating.translate(source))
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_unrolling = False  # The loops' bodies are long already.
    builder = llvm.create_pass_builder(target, options)
    builder.getModulePassManager().run(module, builder)
    return bytes(target.emit_object(module))


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _target(level: int = 2) -> Any:
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=level, jit=True)
