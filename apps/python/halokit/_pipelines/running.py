"""Takes the arrays of a call to its kernel, and brings the results back."""

from typing import Any

import numpy as np

from .._call import READ_AS, Call
from .._libraries import type_name
from .._warps import shift
from .trace import Arguments, Trace


def _outs(name: str, trace: Trace, out: Any) -> list[Any]:
    """One for each result, with None for those that are numbers."""
    images = sum(result.is_image for result in trace.results)
    given = [None] * images if out is None else list(out) if isinstance(out, tuple | list) else [out]
    if len(given) != images:
        raise ValueError(f"{name}: out has {len(given)} arrays, but there are {images} images")
    return [given.pop(0) if result.is_image else None for result in trace.results]


def run_fused(name: str, trace: Trace, arguments: Arguments, options: Arguments) -> list[Any]:
    first, *others = trace.images
    call = Call(name, arguments[first], first, options)
    operands = [call.input, *(call.operand(arguments[key], key, None) for key in others)]
    inputs = [(operand, channels > 0) for operand, channels in zip(operands, trace.images.values(), strict=True)]
    shapes = {operand.shape[: -1 if has_channels else None] for operand, has_channels in inputs}
    if len({shape[-2:] for shape in shapes}) > 1:
        raise ValueError(
            f"{name}: its images must have one size, but are {' and '.join(str(one.shape) for one in operands)}"
        )
    shape = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)

    outs = _outs(name, trace, options["out"])
    arrays, outputs = [], []
    for result, out in zip(trace.results, outs, strict=True):
        if result.is_image:
            own = (*shape, result.channels) if result.channels else shape
            array, operand = call.output(out, own, options["dtype"], READ_AS[type_name(result.dtype)])
            arrays.append(array)
            outputs.append((operand, result.channels > 0))
    numbers = trace.native.run(call.request, inputs, outputs, trace.numbers(arguments))

    results = []
    for result, out in zip(trace.results, outs, strict=True):
        if result.is_image:
            array, dtype = call.deliver(arrays.pop(0)), type_name(result.dtype)
            is_natural = out is None and options["dtype"] is None
            results.append(call.library.convert(array, dtype) if is_natural and dtype != READ_AS[dtype] else array)
        elif isinstance(result.dtype, np.dtype):
            results.append(call.from_host(np.float64(numbers.pop(0)).astype(result.dtype)))
        else:
            results.append(result.dtype(numbers.pop(0)))
    return results


def as_asked(name: str, trace: Trace, returned: Any, options: Arguments) -> list[Any]:
    """What the plain function has returned, with `dtype` and `out`."""
    values = (
        returned.values()
        if isinstance(returned, dict)
        else returned
        if isinstance(returned, tuple | list)
        else [returned]
    )
    return [
        shift(value, (0, 0), dtype=options["dtype"], axes=(-2, -1), out=out)
        if result.is_image and (out is not None or options["dtype"] is not None)
        else value
        for value, result, out in zip(values, trace.results, _outs(name, trace, options["out"]), strict=True)
    ]
