"""Seeded random pipelines against their unfused form. HALOKIT_STRESS multiplies their number."""

import os
from functools import partial

import numpy as np
import pytest
from conftest import assert_fused_equals_plain

import halokit as hk

BORDERS = ["constant", "nearest", "reflect", "mirror", "wrap"]
TYPES = ["uint8", "uint16", "int16", "float32", "float32", "float64"]
SIZES = [(1, 1), (2, 3), (5, 70), (67, 6), (33, 47), (150, 301), (75, 1100)]

# All are continuous and keep their results near 1, so that rounding stays small.
UNARY = [
    np.abs,
    np.tanh,
    np.sin,
    np.cos,
    np.arctan,
    np.negative,
    lambda a: np.exp(-a * a),
    lambda a: np.clip(a, -0.3, 0.6),
]
UNARY += [lambda a: np.sqrt(a * a + 1) - 1, lambda a: np.log(2 + np.abs(a)), lambda a: np.where(a > 0.4, a - 0.4, 0)]
BINARY = [np.subtract, np.minimum, np.maximum, np.hypot, lambda a, b: (a + b) / 2, lambda a, b: a / (1 + b * b)]
BINARY += [lambda a, b: np.tanh(a * b)]


class Recipe:
    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.channels = int(rng.choice([0, 0, 0, 1, 2, 3, 3, 4]))
        self.axes = (-3, -2) if self.channels else (-2, -1)
        self.batch = [(), (), (3,), (2, 2)][rng.integers(4)]
        self.types = rng.choice(TYPES, rng.integers(1, 3))
        self.borders = rng.choice(BORDERS, rng.choice([1, 1, 3]))
        self.steps = [self.step() for _ in range(rng.integers(2, 7))]
        if rng.random() < 0.3:
            self.steps.insert(rng.integers(len(self.steps)), self.loop())
        self.ending = rng.choice(["one", "one", "two", "sum", "mean", "min", "max"])

    def filter(self, largest):
        rng = self.rng
        options = {"border": str(rng.choice(self.borders)), "fill": float(rng.random()), "axes": self.axes}
        rows, columns = (int(side) for side in rng.integers(1, rng.choice([4, 4, 8, largest]), 2))
        kind = rng.integers(6)
        if kind == 5:
            return partial(rng.choice([hk.minimum, hk.median, hk.maximum]), size=(rows, columns), **options)
        if kind == 0:
            return partial(
                hk.gaussian, sigma=(rows / 4, columns / 4), order=(0, int(rng.integers(2)) * (columns > 2)), **options
            )
        if kind == 1:
            return partial(hk.box, size=(rows, columns), **options)
        if kind == 2:
            return partial(hk.shift, offset=(columns * int(rng.choice([-1, 1])), rows - 2), **options)
        kernel = rng.normal(size=(rows, columns)) if kind == 3 else np.outer(rng.normal(size=rows), rng.random(columns))
        origin = tuple(int(rng.integers(-(side // 2), (side + 1) // 2)) for side in (columns, rows))
        return partial(
            rng.choice([hk.convolve, hk.correlate]), kernel=kernel / np.abs(kernel).sum(), origin=origin, **options
        )

    def step(self, largest=40):
        """A function from the values so far, and the parameter, to another value."""
        rng = self.rng
        other, kind = int(rng.integers(100)), rng.random()
        if kind < 0.5:
            apply = self.filter(largest)
            return lambda values, _: apply(values[-1 if other < 70 else other % len(values)])
        if kind < 0.65:
            unary = UNARY[rng.integers(len(UNARY))]
            return lambda values, gain: unary(values[-1] * gain)
        if kind < 0.72 and self.channels > 1:
            order = rng.permutation(self.channels)
            return lambda values, _: values[-1][..., order] * np.tanh(values[0][..., order[0], None])
        binary = BINARY[rng.integers(len(BINARY))]
        return lambda values, _: binary(values[-1], values[other % len(values)])

    def loop(self):
        filters, count = [self.filter(8), self.filter(8)], int(self.rng.integers(0, 14))

        def one_field(values, gain):
            return hk.repeat(lambda u: 0.7 * filters[0](u) + 0.3 * gain * np.tanh(values[0]), values[-1], count)

        def two_fields(values, _):
            fields = values[-1] + 0 * values[0], values[0] + 0 * values[-1]
            return np.add(*hk.repeat(lambda u, v: (filters[0](v), (filters[1](u) + v) / 2), fields, count))

        return one_field if self.rng.random() < 0.5 else two_fields

    def __call__(self, gain, *images):
        values = [image if image.dtype.kind == "f" else image.astype("float32") / 200 for image in images]
        for step in self.steps:
            values.append(step(values, gain))
        if self.ending == "two":
            return values[-1], values[-2] - values[0]
        return values[-1] if self.ending == "one" else (values[-1], getattr(np, self.ending)(np.abs(values[-1])))

    def images(self, size):
        shape = (*self.batch, *size, *[self.channels] * bool(self.channels))
        return [(self.rng.random(shape) * (1 if "float" in dtype else 250)).astype(dtype) for dtype in self.types]


@pytest.mark.parametrize("seed", range(10 * int(os.environ.get("HALOKIT_STRESS", "1"))))
def test_a_random_pipeline_equals_its_unfused_form(device, seed):
    recipe = Recipe(seed)
    fused = hk.pipeline(recipe)
    # A stack without channels is told from an image with them by its width.
    for size in (size for size in SIZES if recipe.channels or not recipe.batch or size[1] > 4):
        assert_fused_equals_plain(fused, float(recipe.rng.random()), *recipe.images(size), device=device)
