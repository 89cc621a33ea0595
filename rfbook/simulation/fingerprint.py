"""A hash of everything that an experiment's result depends on, users' code included."""

import dis
import hashlib
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from rfbook.simulation.experiment import Experiment
from rfbook.trees import ENGINE_DIGEST

_PACKAGE = Path(__file__).parents[1]
_SOURCES = [
    *sorted(_PACKAGE.glob("scenarios/*.py")),
    *(
        _PACKAGE / f"simulation/{m}.py"
        for m in ("experiment", "replicate", "moments", "estimators")
    ),
]
# Taken once, on import: it stands for the code that is running, whatever is edited meanwhile.
CODE_DIGEST = hashlib.sha256(
    b"".join([str(ENGINE_DIGEST).encode(), *(path.read_bytes() for path in _SOURCES)])
).hexdigest()

_COVERED = ("rfbook.trees", "rfbook.scenarios", "rfbook.simulation")
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
# What Python and scikit-learn note on a class, some of it only once the class has been used.
_CLASS_NOTES = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__"),
    *("__annotations__", "__dataclass_fields__", "__dataclass_params__", "_abc_impl"),
}


def maker() -> list[str]:
    """What a result depends on besides its experiment: this code, and NumPy's version."""
    return [CODE_DIGEST, np.__version__]


def fingerprint(experiment: Experiment, made_by: Sequence[str] | None = None) -> str:
    """A hash that changes with the settings, the engine, or any code or value they reach."""
    scenario = experiment.scenario
    parts = [*(made_by or maker()), experiment.settings(), experiment.models()]
    return digest([*parts, scenario.f, scenario.covariates, scenario.raw_sigma_f])


def digest(value: Any) -> str:
    """Hash a value by what it holds, the same in every process."""
    sha = hashlib.sha256()
    _Describer(SimpleNamespace(write=sha.update)).dump(value)
    return sha.hexdigest()[:32]


class _Describer(pickle.Pickler):
    """Pickle's walk over an object, fed to a hash. Nothing is stored or ever unpickled.

    Pickle records a function by its name. This records its code, its defaults, the values it
    closes over and the globals it names, and likewise for classes. Installed libraries go by
    name and version.
    """

    def __init__(self, sink: Any) -> None:
        super().__init__(sink, protocol=4)
        self.fast = True  # equal values hash alike, whether or not they are one object
        self.seen: dict[int, tuple[int, Any]] = {}

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, set | frozenset):
            return ["set", sorted(map(digest, obj))]
        if obj is np.random.mtrand._rand:  # unused, but every SciPy distribution holds it
            return "NumPy's global generator"
        if isinstance(obj, MappingProxyType):
            return ["mapping", dict(obj)]
        if isinstance(obj, CodeType):
            return [obj.co_code, obj.co_consts, obj.co_names, obj.co_varnames, obj.co_argcount]
        if isinstance(obj, ModuleType):
            return ["module", obj.__name__, _library(obj.__name__)]
        if isinstance(obj, property):
            return ["property", obj.fget]
        if isinstance(obj, cached_property):
            return ["property", obj.func]
        if not hasattr(obj, "__dict__"):
            return None
        if id(obj) in self.seen:  # as in a recursive function
            return ["again", self.seen[id(obj)][0]]
        self.seen[id(obj)] = (len(self.seen), obj)
        if isinstance(obj, FunctionType):
            return _function(obj)
        if isinstance(obj, type):
            return _class(obj)
        if hasattr(obj, "__wrapped__"):  # static and class methods, caches, numba functions
            return ["wrapper", type(obj), obj.__wrapped__]
        return None


def _library(module_name: str | None) -> str | None:
    """The version of the library that a module belongs to, or None for a user's own code."""
    name = module_name or "__main__"
    top = name.partition(".")[0]
    if name.startswith(_COVERED) or top in sys.builtin_module_names:
        return "fixed"
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    if name != "__main__" and file.startswith(_INSTALLED):
        return "version " + str(getattr(sys.modules.get(top), "__version__", ""))
    return None


def _function(function: FunctionType) -> list[Any]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    # A decorator copies __module__ from what it wraps; the globals say where the code lives.
    if version := _library(function.__globals__.get("__name__")):
        wrapped = closure if "<locals>" in function.__code__.co_qualname else []
        return [function.__code__.co_qualname, function.__module__, version, wrapped]
    names = sorted(set(_names(function.__code__, ("LOAD_GLOBAL", "LOAD_NAME"))))
    attributes = sorted(set(_names(function.__code__, ("LOAD_ATTR", "LOAD_METHOD"))))
    reached = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    modules = [
        value for value in [*closure, *dict(reached).values()] if isinstance(value, ModuleType)
    ]
    for module in modules:  # grows, to follow package.module.helper
        if not _library(module.__name__):
            found = [(name, vars(module)[name]) for name in attributes if name in vars(module)]
            reached += found
            modules += [v for _, v in found if isinstance(v, ModuleType) and v not in modules]
    defaults = [function.__defaults__, function.__kwdefaults__]
    return [function.__code__, defaults, closure, reached, vars(function)]


def _names(code: CodeType, operations: tuple[str, ...]) -> Iterator[str]:
    """The names that some code looks up with these operations, its inner functions included."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant, operations)


def _class(cls: type) -> list[Any]:
    if version := _library(cls.__module__):
        return [cls.__qualname__, cls.__module__, version]
    members = [(name, value) for name, value in vars(cls).items() if name not in _CLASS_NOTES]
    return [cls.__qualname__, cls.__bases__, members]
