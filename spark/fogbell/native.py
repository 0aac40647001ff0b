"""include/fogbell.h, as ctypes sees it."""

import ctypes
import os
import warnings
import weakref
from collections.abc import Sequence
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class FogbellError(ValueError):
    """The library refused its input.  The text is what the fogbell program would print."""


class FogbellWarning(UserWarning):
    """Something in the input is amiss, but the work went on."""


class Messages(ctypes.Structure):
    _fields_ = (("error", c_char * 1024), ("warnings", c_char * 3072))


class Options(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("target", "drop", "use", "weight", "benign", "class_weights")),
        ("false_alarms", c_double),
        ("seed", c_uint32),
        *((name, c_bool) for name in ("has_seed", "binary", "plain_labels")),
    )


Receiver = CFUNCTYPE(None, c_void_p, c_uint64, c_void_p, c_size_t)
Server = CFUNCTYPE(c_bool, c_void_p, c_char_p, c_void_p, c_size_t, Receiver, c_void_p, POINTER(Messages))
NextBatch = CFUNCTYPE(c_void_p, c_void_p)


class Engine(ctypes.Structure):
    _fields_ = (("context", c_void_p), ("serve", Server))


class Task(ctypes.Structure):
    _fields_ = (
        ("orders", c_char_p),
        ("orders_size", c_size_t),
        ("number", c_uint64),
        ("offset", c_uint64),
        ("paths", POINTER(c_char_p)),
        ("n_paths", c_size_t),
        ("next_batch", NextBatch),
        ("emit", Receiver),
        ("context", c_void_p),
    )


_MESSAGES = POINTER(Messages)
_SIGNATURES: dict[str, tuple[Any, ...]] = {  # The result, then the arguments.
    "version": (c_char_p,),
    "set_threads": (None, ctypes.c_uint),
    "free": (None, c_void_p),
    "table_new": (c_void_p, c_size_t, _MESSAGES),
    "table_add_numbers": (c_bool, c_void_p, c_char_p, c_void_p, _MESSAGES),
    "table_add_texts": (c_bool, c_void_p, c_char_p, POINTER(c_char_p), c_size_t, c_void_p, _MESSAGES),
    "table_free": (None, c_void_p),
    "fit": (c_void_p, c_void_p, c_char_p, POINTER(Options), _MESSAGES),
    "predict": (c_bool, c_void_p, c_void_p, c_void_p, c_void_p, _MESSAGES),
    "model_n_classes": (c_size_t, c_void_p),
    "model_class": (c_char_p, c_void_p, c_size_t),
    "model_describe": (c_void_p, c_void_p, _MESSAGES),
    "model_save": (c_bool, c_void_p, c_char_p, _MESSAGES),
    "model_load": (c_void_p, c_char_p, _MESSAGES),
    "model_to_bytes": (c_void_p, c_void_p, POINTER(c_size_t), _MESSAGES),
    "model_from_bytes": (c_void_p, c_char_p, c_size_t, _MESSAGES),
    "model_free": (None, c_void_p),
    "command": (c_bool, c_size_t, POINTER(c_char_p), c_int, c_int, POINTER(Engine), POINTER(c_int), _MESSAGES),
    "work": (c_bool, POINTER(Task), _MESSAGES),
}

_library: ctypes.CDLL | None = None


def _usual_path() -> str:
    """FOGBELL_LIBRARY, a wheel's own copy, a checkout's build, or else the installed library."""
    package = Path(__file__).parent
    places = (package / "libfogbell.so", package.parent.parent / "build" / "libfogbell.so")
    return os.environ.get("FOGBELL_LIBRARY") or next((str(it) for it in places if it.exists()), "libfogbell.so.0")


def library(path: str | None = None) -> ctypes.CDLL:
    """Loads it on first use, from `path` if that is given."""
    global _library
    if _library is None:
        loaded = ctypes.CDLL(path or _usual_path())
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(loaded, f"fogbell_{name}")
            function.restype, function.argtypes = result, arguments
        _library = loaded
    return _library


def library_file() -> Path:
    """The file that was loaded."""
    info = (c_char_p * 4)()  # A Dl_info, which starts with the name.
    ctypes.CDLL(None).dladdr(library().fogbell_version, info)
    return Path(os.fsdecode(info[0] or b"")).resolve()


def call(name: str, *arguments: object, threads: int = 0) -> Any:
    """Calls a function that takes messages, and turns those into warnings and exceptions."""
    messages = Messages()
    library().fogbell_set_threads(threads)
    result = getattr(library(), f"fogbell_{name}")(*arguments, messages)
    for line in messages.warnings.decode(errors="replace").splitlines():
        warnings.warn(line, FogbellWarning, stacklevel=3)
    if not result:
        error = messages.error.decode(errors="replace")
        raise MemoryError(error) if "out of memory" in error else FogbellError(error)
    return result


def free_with(owner: object, name: str, handle: int) -> None:
    """Not at exit, when another thread may still be using it."""
    finalizer: Any = weakref.finalize(owner, getattr(library(), f"fogbell_{name}_free"), handle)
    finalizer.atexit = False


def take(address: int, size: int = -1) -> bytes:
    """Copies and frees what the library has handed over.  Without a size it is text."""
    try:
        return ctypes.string_at(address) if size < 0 else copy(address, size)
    finally:
        library().fogbell_free(address)


def copy(address: int | None, size: int) -> bytes:
    return (c_char * size).from_address(address).raw if address else b""


def encode(text: object) -> bytes:
    raw = text if isinstance(text, bytes) else str(text).encode(errors="surrogateescape")
    return raw.replace(b"\0", b" ")


def texts(items: Sequence[object]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * len(items))(*map(encode, items))
