"""The catalog's operations over chunks."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .. import _catalog, _native
from .._call import Call
from .._types import Array
from ._halos import with_halos
from ._windows import as_chunked, map_windows, name_axes, one_pixel, options_in


def _map_chunks(entry: _native.CatalogEntry, arguments: dict[str, Any]) -> Array:
    function, options = _catalog.FUNCTIONS[entry.name], options_in(arguments, "image")
    image = as_chunked(arguments["image"], entry.name, 2)
    axes = name_axes(entry.name, image, options, entry.guesses_channels, _catalog.settle_options(entry, options))
    pixel = one_pixel(image)
    dtype = function(pixel, **{**options, "device": "cpu"}).dtype
    reaches = entry.halo(Call(entry.name, pixel, "image", options).request)
    halos = {axis: (reach, reach) for axis, reach in zip(axes, reaches, strict=True)}
    plan = partial(with_halos, partial(function, **options), halos, image, options.get("border", "constant"))
    return map_windows(entry.name, [image], image.chunks, dtype, plan, options)


def _function(entry: _native.CatalogEntry) -> Callable[..., Array]:
    settings = 'device: Device = "auto", threads: int = 1'
    function = _catalog.define(entry, "halokit.dask", settings, partial(_map_chunks, entry))
    function.__doc__ = f"`halokit.{entry.name}`, chunk by chunk. Chunks may be smaller than its halo."
    return function


FUNCTIONS = {name: _function(entry) for name, entry in _catalog.ENTRIES.items()}
