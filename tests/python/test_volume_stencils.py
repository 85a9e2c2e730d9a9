"""Stencils along three axes, and cells that are held fixed, against plain loops in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scripts import STRESS
from volumes import BORDERS, SEED, along, noise, random_shape, strided

import halokit as hk

CROSS = ndimage.generate_binary_structure(3, 1)
NEIGHBOURS = CROSS - np.pad([[[1.0]]], 1)


def stepped(start, weights, steps, source=0, border="constant", fixed=False):
    state = start = start.astype(float)
    for _ in range(steps):
        state = np.where(fixed, start, ndimage.correlate(state, weights, mode=border) + source)
    return state


@pytest.mark.parametrize("seed", range(3 * STRESS))
@pytest.mark.parametrize("count", [2, 3])
def test_random_stencils(place, count, seed):
    rng = np.random.default_rng([SEED, seed, count])
    for _ in range(20):
        shape, axes = random_shape(rng, count)
        dtype, border, steps = (
            rng.choice(["float32", "float32", "float64"]),
            rng.choice(BORDERS),
            int(rng.integers(0, 12)),
        )
        image, weights = noise(rng, shape, dtype), rng.uniform(-1, 1, (3,) * count)
        if rng.random() < 0.6:
            weights *= ndimage.generate_binary_structure(count, 1)
        if rng.random() < 0.5:
            weights = sum(np.flip(weights, axis) for axis in [(), 0])
            weights = sum(np.flip(weights, axis) for axis in [(), 1])
            weights = sum(np.flip(weights, axis) for axis in [(), -1])
        weights /= np.abs(weights).sum()
        source = noise(rng, shape, dtype) if rng.random() < 0.5 else None
        fixed = rng.random(shape) < 0.1 if count == 2 or rng.random() < 0.5 else None

        given = {
            name: strided(rng, place, one)
            for name, one in {"source": source, "fixed": fixed}.items()
            if one is not None
        }
        found = hk.stencil(
            strided(rng, place, image),
            weights,
            steps,
            border=border,
            axes=axes,
            steps_per_pass=int(rng.choice([0, 0, 1, 2])),
            **given,
        )
        exact = stepped(
            image,
            along(weights, axes, image.ndim),
            steps,
            0 if source is None else source,
            border,
            fixed is not None and fixed,
        )
        assert_allclose(
            place.get(found), exact, rtol=0, atol=16 * steps * np.finfo(dtype).eps * max(np.abs(exact).max(), 1)
        )
        if fixed is not None:
            assert_array_equal(place.get(found)[fixed], image[fixed])


@pytest.mark.parametrize("shape", [(12, 9), (12, 9, 7)])
def test_fixed_faces_give_a_linear_field(place, shape):
    """Two of them, with one mask for the whole batch."""
    field, fixed = np.zeros((2, *shape)), np.zeros(shape, bool)
    field[0, -1], field[1, -1], fixed[[0, -1]] = 11, 22, True
    weights = ndimage.generate_binary_structure(len(shape), 1) / (2 * len(shape) + 1)
    axes = range(1, field.ndim)
    found = hk.stencil(place.put(field), weights, 10**5, 1e-12, border="reflect", fixed=place.put(fixed), axes=axes)
    line = np.outer([1, 2], np.arange(12.0)).reshape(2, 12, *[1] * (len(shape) - 1))
    assert_allclose(place.get(found), np.broadcast_to(line, field.shape), atol=1e-7)


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 13, 5), (19, 33, 70)])
def test_edges_and_reconstruct(place, rng, shape):
    volume, axes = noise(rng, shape, "uint8"), (0, 1, 2)
    edges = hk.edges(place.put(volume), "float64", axes=axes)
    exact = ndimage.laplace(volume.astype(float), mode="constant")
    assert_array_equal(place.get(edges), exact)
    assert_allclose(place.get(hk.reconstruct(edges, axes=axes)), volume, atol=1e-8)
    for method in "step", "spectral":
        found = hk.reconstruct(edges, 25, method=method, axes=axes)
        assert_allclose(place.get(found), stepped(exact, NEIGHBOURS / 6, 25, -exact / 6), atol=1e-8)
    assert_allclose(place.get(hk.reconstruct(edges, tolerance=1e-9, axes=axes)), volume, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda v: hk.stencil(v, np.ones((3, 3, 2)), 1), "must be 3x3x3"),
        (lambda v: hk.stencil(v[0], CROSS, 1), "needs a volume"),
        (lambda v: hk.stencil(v, CROSS, 1, fixed=v[1:]), "bad mask of fixed cells"),
        (lambda v: hk.stencil(np.where(v > 0.9, np.nan, v), CROSS, 1), "not finite"),
    ],
)
def test_bad_input_names_its_cause(rng, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(rng.random((5, 6, 7)))
