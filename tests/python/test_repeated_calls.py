"""A call that is remembered gives what a first call gives, whatever has changed since."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import halokit as hk

CALLS = {
    "convolve": lambda x, **on: hk.convolve(x, np.arange(6.0).reshape(2, 3), border="wrap", **on),
    "correlate": lambda x, **on: hk.correlate(x, [[1, 2], [3, 5]], origin=(-1, 0), **on),
    "sobel": lambda x, **on: hk.convolve(x, "sobel-x", **on),
    "gaussian": lambda x, **on: hk.gaussian(x, (1, 2.5), **on),
    "box": lambda x, **on: hk.box(x, 35, **on),
    "rotate": lambda x, **on: hk.rotate(x, 37.5, **on),
    "rotate each": lambda x, **on: hk.rotate(x, [10, 20], **on),
}


@pytest.fixture(autouse=True)
def nothing_remembered():
    hk.release_memory()


def first(call, *arguments, **options):
    hk.release_memory()
    return call(*arguments, **options)


@pytest.mark.parametrize("name", CALLS)
def test_other_arrays_of_the_same_layout(place, rng, name):
    images = [place.put(rng.random((2, 40, 70, 3), "f4")) for _ in range(4)]
    expected = [place.get(first(CALLS[name], image)) for image in images]
    hk.release_memory()
    results = [CALLS[name](image) for image in images]
    assert hk._native.remembered_calls() == 1
    outs = [CALLS[name](image, out=0 * image) for image in images]
    in_place = [CALLS[name](image, out=image) for image in images]
    assert hk._native.remembered_calls() == 2
    for found in results, outs, in_place:
        assert_array_equal([place.get(one) for one in found], expected)


def test_every_argument_and_layout_tells_calls_apart(place, rng):
    samples = place.put(200 * rng.random((80, 80)))
    images = [samples.astype("f4"), samples.astype("f4").T, samples.astype("u2"), samples.astype("i2"), samples[::-1]]
    kernels = [
        [[1, 2]],
        [[1], [2]],
        [1, 2],
        np.array([[1, 3]]),
        np.array([[1, 3]]).T,
        np.array([[1, 3]]).view("f8"),
        "edge",
    ]
    options = [
        {},
        {"fill": 2},
        {"fill": 2.5},
        {"border": "wrap"},
        {"dtype": "uint8"},
        {"dtype": np.int16},
        {"axes": (1, 0)},
    ]
    cases = list(itertools.product(images, kernels, options))
    expected = [place.get(first(hk.convolve, image, kernel, **option)) for image, kernel, option in cases]
    for (image, kernel, option), wanted in zip(cases, expected, strict=True):
        for _ in range(3):
            assert_array_equal(place.get(hk.convolve(image, kernel, **option)), wanted, strict=True)


@pytest.mark.parametrize("kernel", [[[1.0, 2.0]], np.array([[1.0, 2.0]])])
def test_a_kernel_that_is_changed_in_place(kernel):
    image = np.ones((1, 2))
    for value in range(4):
        kernel[0][0] = value
        assert hk.convolve(image, kernel, "valid") == value + 2


def test_what_a_first_call_refuses_or_warns_of_comes_every_time():
    image, out = np.ones((4, 4, 9), "f4"), np.ones((4, 4, 9), "f4")
    for _ in range(3):
        with pytest.warns(UserWarning, match="9 channels"):
            hk.convolve(image, "edge")
        hk.box(image, 3, axes=(0, 1), out=out, threads=1)
    with pytest.raises(TypeError, match="threads must be"):
        hk.box(image, 3, axes=(0, 1), out=out, threads=1.0)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        hk.box(image, 3, axes=(0, 1), out=out, threads=1)


def test_images_that_must_be_converted_first():
    unaligned = np.zeros(4 * 9 + 1, "u1")[1:].view("f4").reshape(3, 3)
    for image in np.zeros((3, 3), "f4"), unaligned, np.zeros((3, 3), ">f4"), np.zeros((3, 3), bool):
        for value in 0, 1, 0, 1:
            image[:] = value
            assert_array_equal(hk.convolve(image, [[2]]), np.full((3, 3), 2 * value))


def test_a_list_that_holds_itself_is_refused():
    kernel = []
    kernel.append(kernel)
    with pytest.raises(ValueError, match="bad kernel"):
        hk.convolve(np.ones((3, 3)), kernel)


def test_threads_share_a_bounded_memory():
    image = np.ones((8, 8))

    def scale(value):
        return hk.convolve(image, [[value % 300]])[0, 0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scale, range(1500))) == [value % 300 for value in range(1500)]
    assert 0 < hk._native.remembered_calls() <= 256


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "i8"])
def test_maps_are_read_anew_each_time(place, rng, dtype):
    image = place.put(rng.random((40, 70), "f4"))
    x, y = (place.put((30 * rng.random((40, 70))).astype(dtype)) for _ in range(2))
    expected = [place.get(first(hk.remap, image, *maps)) for maps in [(x, y), (y, x), (x + 1, y)]]
    hk.release_memory()
    found = [hk.remap(image, x, y), hk.remap(image, y, x)]
    x += 1
    found.append(hk.remap(image, x, y))
    assert_array_equal([place.get(one) for one in found], expected)
    # Other types are read from a copy.
    assert hk._native.remembered_calls() == (2 if dtype[0] == "f" else 0)


def test_a_remembered_map_may_become_the_output(place, rng):
    image, x, y, out = (place.put(30 * rng.random((40, 70), "f4")) for _ in range(4))
    expected = place.get(hk.remap(image, x, y, out=out))
    assert_array_equal(place.get(hk.remap(image, x, y, out=x)), expected)
