"""What a function gets in place of an array or a number while it is traced."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn
from weakref import WeakValueDictionary

import numpy as np

from .._call import Placeholder
from .._libraries import to_host
from .script import Node, Script

Kind = np.dtype[Any] | type
"""A dtype; or `int` or `float` for a Python number, which takes on the type of the array that it meets."""

RULES: dict[Any, Callable[..., Any]] = {}
"""For a ufunc, a NumPy function, the name of one of halokit's, or "[]": what it gives on traced arrays."""

OPERATORS = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "floordiv": np.floor_divide},
    **{"mod": np.remainder, "pow": np.power, "matmul": np.matmul, "lshift": np.left_shift, "rshift": np.right_shift},
    **{"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor},
}
OTHER_METHODS: dict[str, Any] = {
    **{"__lt__": np.less, "__le__": np.less_equal, "__gt__": np.greater, "__ge__": np.greater_equal},
    **{"__eq__": np.equal, "__ne__": np.not_equal, "__neg__": np.negative, "__pos__": np.positive},
    **{"__abs__": np.absolute, "__invert__": np.invert, "__getitem__": "[]"},
    **{name: getattr(np, name) for name in ("astype", "clip", "copy", "dot", "max", "mean", "min", "round", "sum")},
}


class UntraceableError(TypeError):
    pass


def is_wide(kind: Kind) -> bool:
    """Whether the text holds it in float64. It has no integers, and float32 holds those of up to 16 bits."""
    return isinstance(kind, np.dtype) and kind.itemsize >= (8 if kind.kind == "f" else 4)


@dataclass(eq=False, repr=False)
class Traced(Placeholder):
    script: Script
    node: Node
    dtype: Any
    """A `Kind`."""
    ndim: int = 0
    """0 for a number."""
    channels: int = 0
    """0 if it has no axis for them."""
    sources: frozenset[str] = frozenset()
    """The arguments that it depends on."""
    is_final: bool = False
    """It is a number that depends on pixels."""
    views: WeakValueDictionary[int, "Traced"] = field(default_factory=WeakValueDictionary, init=False)
    """Those still in use that would share its memory in NumPy, by their ids."""

    __array_priority__ = 1000

    def __repr__(self) -> str:
        return f"<traced {getattr(self.dtype, '__name__', self.dtype)} {'image' if self.ndim else 'number'}>"

    def derive(self, template: str, dtype: Kind | None = None) -> "Traced":
        """Something of the same shape."""
        node = self.script.add(template, self.node)
        return replace(self, node=node, dtype=self.dtype if dtype is None else dtype)

    def lift(self, value: Any) -> "Traced":
        """`value`, or that constant in this trace: a number, or one for each channel."""
        if isinstance(value, Traced):
            if value.script is not self.script:
                raise UntraceableError("it uses a value that is left from another trace")
            return value
        array = to_host(value)
        if array.dtype.kind not in "biuf":
            raise UntraceableError(f"{value!r} is no real number")
        if array.size > 4 or array.shape[:-1].count(1) < array.ndim - 1:
            raise UntraceableError(f"it uses an array of {array.shape} that is no argument; pass it as one")
        texts = list(map(number_text, array.flat))
        if array.size == 1 and array.ndim <= 1:
            kind = type(value) if type(value) in (int, float) else array.dtype
            return Traced(self.script, self.script.add(texts[0], is_operator=texts[0].startswith("-")), kind)
        self.script.uses_channels = True
        parts = ", ".join(f"float64({text})" if is_wide(array.dtype) else text for text in texts)
        return Traced(self.script, self.script.add(f"stack({parts})"), array.dtype, 1, array.size)

    def need_value(self) -> NoReturn:
        """Ends this trace. The next one gets the values of the arguments behind this, and compiles them in."""
        self.script.needed |= self.sources
        raise UntraceableError("it needs the value of something that is known only when the kernel runs")

    def _as_number(self, *_: Any) -> NoReturn:
        if self.ndim or self.is_final:
            raise UntraceableError(
                "Python cannot see pixels while the function is traced, as an `if`, `and` or `float()` on them would;"
                " use numpy.where, & and |"
            )
        self.need_value()

    __bool__ = __float__ = __int__ = __index__ = __round__ = _as_number

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        if self.ndim or self.is_final:
            raise UntraceableError(
                "an image is passed to something that needs its pixels, such as numpy.asarray; a pipeline takes NumPy's"
                " pointwise functions, and halokit's convolve, correlate, gaussian, box, rank filters and warps"
            )
        self.need_value()

    def __iter__(self) -> NoReturn:
        raise UntraceableError("it loops over an image; take channels with image[..., 0]")

    def __getattr__(self, name: str) -> NoReturn:
        if name in ("shape", "size"):
            raise UntraceableError(f"it reads the {name} of an image, but one kernel serves every size")
        raise AttributeError(f"a pipeline cannot trace the attribute {name}")

    def __setitem__(self, mask: Any, value: Any) -> None:
        if not isinstance(mask, Traced) or mask.dtype != bool or self.lift(value).ndim:
            raise UntraceableError("only image[mask] = number can be assigned to; use numpy.where or numpy.stack")
        if self.channels and not mask.channels:
            mask = apply("[]", mask, (..., None))
        self.become(apply(np.where, mask, apply(np.astype, self.lift(value), self.dtype), self))

    def become(self, result: "Traced") -> "Traced":
        """Changes in place, as an array does."""
        if len(self.views) > 1:
            raise UntraceableError("it changes an image in place that shares memory with another; copy the channel")
        vars(self).update(vars(replace(apply(np.astype, result, self.dtype))))
        return self

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options.keys() - {"dtype"}:
            raise UntraceableError(f"numpy.{ufunc.__name__} can only be called, with no option but dtype")
        if options.get("dtype") is not None:
            inputs = tuple(apply(np.astype, self.lift(value), options["dtype"]) for value in inputs)
        return apply(ufunc, *inputs)

    def __array_function__(self, function: Any, _types: Any, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
        return apply(function, *arguments, **options)

    def stage(self, operation: str, arguments: dict[str, Any]) -> Any:
        return apply(operation, self, arguments)


def number_text(value: Any) -> str:
    return repr(float(value)).removesuffix(".0")


def apply(operation: Any, *arguments: Any, **options: Any) -> Any:
    if operation in RULES:
        return RULES[operation](*arguments, **options)
    for value in arguments:
        if isinstance(value, Traced) and not value.ndim and not value.is_final:
            value.need_value()
    name = f"halokit.{operation}" if isinstance(operation, str) else f"numpy.{operation.__name__}"
    raise UntraceableError(f"{name} cannot be traced")


def lifted(values: Sequence[Any]) -> list[Traced]:
    """At least one is traced already."""
    first = next(value for value in values if isinstance(value, Traced))
    return [first.lift(value) for value in values]


def joined(template: str, operands: Sequence[Traced], dtype: Kind, is_operator: bool = False) -> Traced:
    """An operation on each sample, which broadcasts its operands."""
    images = [operand for operand in operands if operand.ndim]
    counts = {image.channels for image in images}
    if 0 in counts and len(counts) > 1:
        raise UntraceableError("it combines an image that has channels with one that has none; give that [..., None]")
    if len(counts - {1}) > 1:
        raise ValueError(f"it combines images of {' and '.join(map(str, sorted(counts - {1})))} channels")
    is_final = not images and any(operand.is_final for operand in operands)
    script = operands[0].script
    script.uses_channels |= len(counts) > 1
    node = script.add(template, *(operand.node for operand in operands), is_operator=is_operator)
    sources = frozenset[str]().union(*(operand.sources for operand in operands))
    return Traced(script, node, dtype, max(one.ndim for one in operands), max(counts, default=0), sources, is_final)


def widened(operands: Sequence[Traced]) -> list[Traced]:
    """So that the text computes in float64, which it does if any operand is."""
    if any(operand.ndim and is_wide(operand.dtype) for operand in operands):
        return list(operands)
    return [operands[0].derive("float64({})"), *operands[1:]]


def _add_methods() -> None:
    def method(operation: Any, reflected: bool = False) -> Callable[..., Any]:
        def call(self: Traced, *others: Any, **options: Any) -> Any:
            result = apply(operation, *((*others, self) if reflected else (self, *others)), **options)
            # Python's operators keep Python's numbers, where NumPy's functions give float64.
            kinds = [one.dtype if isinstance(one, Traced) else type(one) for one in (self, *others)]
            if all(kind is int or kind is float for kind in kinds) and result.dtype != bool:
                result.dtype = float if result.dtype.kind == "f" or operation is np.power else int
            return result

        return call

    def in_place(plain: Callable[..., Any]) -> Callable[..., Any]:
        return lambda self, other: self.become(plain(self, other)) if self.ndim else plain(self, other)

    for name, ufunc in OPERATORS.items():
        setattr(Traced, f"__{name}__", method(ufunc))
        setattr(Traced, f"__r{name}__", method(ufunc, reflected=True))
        setattr(Traced, f"__i{name}__", in_place(method(ufunc)))
    for name, operation in OTHER_METHODS.items():
        setattr(Traced, name, method(operation))


_add_methods()
