"""Seeded arrays with volumes along any of their axes, for the tests of the filters that take them."""

import os

import numpy as np

BORDERS = ["constant", "nearest", "reflect", "mirror", "wrap"]
TYPES = ["uint8", "uint16", "int16", "float32", "float32", "float64"]
PADDING = {"constant": "constant", "nearest": "edge", "reflect": "symmetric", "mirror": "reflect", "wrap": "wrap"}
SEED = int(os.environ.get("HALOKIT_SEED", "0"))


def noise(rng, shape, dtype):
    if dtype.startswith("float"):
        return rng.uniform(-1, 1, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def random_shape(rng, count, samples=40_000):
    """A shape, and `count` of its axes in any order. Sides are tiny, prime, or just past a tile."""
    while True:
        sides = rng.choice([1, 2, 3, 5, 7, 13, 17, 31, 33, 64, 67, 131, 259], count).tolist()
        if np.prod(sides) <= samples:
            break
    batch = rng.choice([1, 2, 3], rng.choice([0, 0, 1, 2])).tolist()
    order = np.arange(len(batch) + count)
    if rng.random() < 0.5:
        rng.shuffle(order)
    shape = [*batch, *sides]
    return tuple(shape[axis] for axis in order), tuple(np.argsort(order)[len(batch) :].tolist())


def strided(rng, place, array):
    """The same samples in that place: dense, or else transposed, reversed or spread out."""
    if rng.random() < 0.5:
        return place.put(array)
    order, steps = rng.permutation(array.ndim), rng.choice([1, 1, -1, 2], array.ndim).tolist()
    turned = array.transpose(order)
    room = np.zeros([side * abs(step) for side, step in zip(turned.shape, steps, strict=True)], array.dtype)
    cut = tuple(slice(None, None, step) for step in steps)
    room[cut] = turned
    return place.put(room)[cut].transpose(np.argsort(order).tolist())


def along(kernel, axes, rank):
    """The kernel with that rank, and its own axes at `axes`."""
    return np.moveaxis(kernel.reshape(kernel.shape + (1,) * (rank - kernel.ndim)), range(kernel.ndim), axes)


def extended(array, widths, border, fill=0):
    """SciPy's own borders go wrong when a window is several times the array."""
    return np.pad(array, widths, PADDING[border], **({"constant_values": fill} if border == "constant" else {}))


def around(shape):
    """The widths for `extended` that a centred window of that shape needs."""
    return [(side // 2, side - 1 - side // 2) for side in shape]
