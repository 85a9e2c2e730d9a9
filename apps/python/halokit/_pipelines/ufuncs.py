"""NumPy's ufuncs and casts in the text of a pipeline, with NumPy's types."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._libraries import type_name
from .traced import RULES, Traced, UntraceableError, is_wide, joined, lifted, widened

OPERATORS = {
    **{"add": "{} + {}", "subtract": "{} - {}", "multiply": "{} * {}", "divide": "{} / {}", "remainder": "{} % {}"},
    **{"power": "{} ** {}", "float_power": "{} ** {}", "negative": "-{}", "square": "{} ** 2", "reciprocal": "1 / {}"},
    **{"less": "{} < {}", "less_equal": "{} <= {}", "greater": "{} > {}", "greater_equal": "{} >= {}"},
    **{"equal": "{} == {}", "not_equal": "{} != {}", "logical_and": "{} and {}", "logical_or": "{} or {}"},
    **{"logical_not": "not {}", "logical_xor": "({} != 0) != ({} != 0)", "exp2": "2 ** {}", "positive": "+{}"},
    **{
        "floor_divide": "floor({} / {})",
        "left_shift": "{} * rint(2 ** {})",
        "right_shift": "floor({} / rint(2 ** {}))",
    },
    **{"log2": f"log({{}}) / {math.log(2)}", "log10": f"log({{}}) / {math.log(10)}"},
    **dict.fromkeys(("degrees", "rad2deg"), "{} * (180 / pi)"),
    **dict.fromkeys(("radians", "deg2rad"), "{} * (pi / 180)"),
    **{"isfinite": "abs({}) < inf", "isinf": "abs({}) == inf", "tan": "sin({0}) / cos({0})"},
    "fmod": "{0} - trunc({0} / {1}) * {1}",
}
FUNCTIONS = {
    **{
        name: f"{name}({{}})" for name in ("sqrt", "exp", "log", "sin", "cos", "tanh", "floor", "ceil", "trunc", "rint")
    },
    **{"isnan": "isnan({})", "absolute": "abs({})", "fabs": "abs({})", "minimum": "min({}, {})"},
    **{"maximum": "max({}, {})", "hypot": "hypot({}, {})", "arctan2": "arctan2({}, {})", "arctan": "arctan2({}, 1)"},
    "arcsin": "arctan2({0}, sqrt((1 - {0}) * (1 + {0})))",
    "arccos": "arctan2(sqrt((1 - {0}) * (1 + {0})), {0})",
    "sign": "where({0} > 0, 1, where({0} < 0, -1, {0}))",
    "fmin": "where({0} < {1} or isnan({1}), {0}, {1})",
    "fmax": "where({0} > {1} or isnan({1}), {0}, {1})",
    # These make up for the rounding of 1 + x, and of exp(x) near 1.
    "log1p": "where(1 + {0} == 1 or {0} == inf, {0}, log(1 + {0}) * ({0} / (1 + {0} - 1)))",
    "expm1": "where(abs({0}) < 1, 2 * tanh({0} / 2) / (1 - tanh({0} / 2)), exp({0}) - 1)",
}
ON_TRUTHS = {
    **{"add": "logical_or", "multiply": "logical_and", "invert": "logical_not"},
    **{"bitwise_and": "logical_and", "bitwise_or": "logical_or", "bitwise_xor": "logical_xor"},
}
GROWING = {"multiply", "square", "power", "left_shift"}
OVERFLOWING = {*GROWING, "add", "subtract", "negative", "absolute"}


def _wrapped(value: Traced, dtype: np.dtype[Any]) -> Traced:
    """A whole number as an integer of 8 or 16 bits holds it. Wider integers are taken not to overflow."""
    if dtype.itemsize > 2:
        return replace(value, dtype=dtype)
    span = 256**dtype.itemsize
    text = f"(({{}}) % {span})" if dtype.kind == "u" else f"((({{}}) + {span // 2}) % {span} - {span // 2})"
    return value.derive(f"float32{text}" if is_wide(value.dtype) else text, dtype)


def _call(ufunc: np.ufunc, *inputs: Any) -> Traced:
    operands = lifted(inputs)
    *given, result = ufunc.resolve_dtypes((*(operand.dtype for operand in operands), None))
    name = ON_TRUTHS.get(ufunc.__name__, ufunc.__name__) if result.kind == "b" else ufunc.__name__
    template = OPERATORS.get(name) or FUNCTIONS.get(name)
    if template is None:
        raise UntraceableError(f"numpy.{name} is traced only for bools")
    is_whole = result.kind in "iu"
    wide = any(map(is_wide, given)) or (is_whole and name in GROWING and (result.itemsize > 1 or name == "power"))
    if wide and any(operand.ndim for operand in operands):
        operands = widened(operands)
    if "{0}" in template:
        # A node that is used twice gets a name, so the template needs no brackets around it.
        operands = [operand.derive("({})") if operand.node.is_operator else operand for operand in operands] * 2
    if is_whole and name in ("floor_divide", "remainder", "fmod", "power", "reciprocal"):
        # NumPy gives 0 for a division by 0.
        template = f"rint({template})" if name == "power" else f"trunc({template})"
        value = joined(template, operands, np.dtype("f8" if wide else "f4"), is_operator=True)
        value = joined("where(abs({}) < inf, {}, 0)", [value, value], value.dtype)
    else:
        value = joined(template, operands, np.dtype("f8" if wide else "f4"), is_operator=name in OPERATORS)
    return _wrapped(value, result) if is_whole and name in OVERFLOWING else replace(value, dtype=result)


def astype(value: Traced, dtype: Any, /, *, copy: bool = True) -> Traced:
    """A float that the integer type cannot hold wraps around, as in NumPy on x86."""
    to, given = np.dtype(type_name(dtype)), np.dtype(value.dtype)
    if to.kind not in "biuf":
        raise UntraceableError(f"a pipeline has no {to}")
    if to == given:
        return replace(value, dtype=to)
    if to.kind == "b":
        return value.derive("(({}) != 0)", to)
    if to.kind != "f" and given.kind == "f":
        value = value.derive("trunc({})")
    if to.kind != "f" and to.itemsize <= 2 and not np.can_cast(given, to):
        return _wrapped(value, to)
    if is_wide(to) == is_wide(given):
        return replace(value, dtype=to)
    return value.derive("float64({})" if is_wide(to) else "float32({})", to)


RULES.update({getattr(np, name): partial(_call, getattr(np, name)) for name in (*OPERATORS, *FUNCTIONS, *ON_TRUTHS)})
RULES[np.astype] = astype
