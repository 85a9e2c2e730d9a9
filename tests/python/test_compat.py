"""Seeded random calls give what the originals give. None may go to them."""

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
import skimage.feature
from conftest import Host
from draws import MODES, TYPES, Draw, assert_alike, draws
from numpy.testing import assert_array_equal

from halokit.compat import match_template, ndimage, signal

# SciPy's wrap has a period that is one pixel short.
WARP_MODES = [mode for mode in MODES if mode != "wrap"]


@pytest.fixture(autouse=True)
def strictly(monkeypatch):
    monkeypatch.setenv("HALOKIT_COMPAT", "strict")


def compare(place, module, name, *arguments, **options):
    original = getattr(scipy.ndimage if module is ndimage else scipy.signal, name)
    assert_alike(place, getattr(module, name), original, *arguments, **options)


def image_of(draw, dtypes=TYPES):
    shape = draw.shape(*draw.one((1, 60), (2, 30), (2, 30), (3, 12), (4, 6)))
    return draw.array(shape, draw.one(*dtypes, "float32"))


def each(draw, count, *choices):
    """One for all axes, or one for each."""
    return draw.one(draw.one(*choices), [draw.one(*choices) for _ in range(count)])


def axes_of(draw, data):
    """Up to three, and their number."""
    axes = sorted(draw.random.permutation(data.ndim)[: draw.one(1, 2, 3)].tolist())
    return (None, data.ndim) if data.ndim <= 3 and draw.one(True, False) else (axes, len(axes))


def test_filters_along_one_axis(place):
    for draw in draws():
        data, size = image_of(draw), draw.one(1, 2, 3, 4, 9, 30)
        options = {"axis": draw.one(-1, 0), "mode": draw.one(*MODES), "cval": draw.one(0, 3)}
        shifted = options | {"origin": draw.one(0, int(draw.random.integers(-(size // 2), (size + 1) // 2)))}
        output = draw.one(None, None, "float32", np.float64)
        compare(
            place, ndimage, draw.one("convolve1d", "correlate1d"), data, draw.weights([size]), output=output, **shifted
        )
        compare(place, ndimage, draw.one("uniform", "minimum", "maximum") + "_filter1d", data, size, **shifted)
        options |= {"order": draw.one(0, 0, 1, 3), "radius": draw.one(None, None, 4), "truncate": draw.one(4.0, 2.5)}
        compare(place, ndimage, "gaussian_filter1d", data, draw.one(0.7, 2, 5.5), output=output, **options)


def test_separable_filters(place):
    for draw in draws():
        # A negative sum has no wide unsigned value in C.
        data = image_of(draw, [name for name in TYPES if name != "uint32"])
        axes, count = axes_of(draw, data)
        options = {"cval": draw.one(0, 0, 3), "output": draw.one(None, None, np.float32, np.float64)}
        digits = {"digits": 6} if data.dtype == np.float32 else {}
        modes = each(draw, data.ndim, *MODES)
        compare(place, ndimage, draw.one("sobel", "prewitt"), data, draw.one(0, -1), mode=modes, **options)
        options |= {"mode": each(draw, count, *MODES), "axes": axes, **digits}
        sigma = each(draw, count, 0, 0.6, 1.5, 3)
        compare(place, ndimage, "gaussian_filter", data, sigma, each(draw, count, 0, 0, 1, 2), **options)
        compare(place, ndimage, "uniform_filter", data, each(draw, count, 1, 3, 4, 11), **options)
        compare(place, ndimage, "uniform_filter", data, 5, origin=each(draw, count, -2, 0, 1), **options)
        compare(place, ndimage, "laplace", data, **options)
        compare(place, ndimage, "gaussian_laplace", data, sigma, truncate=3, **options)
        compare(place, ndimage, "gaussian_gradient_magnitude", data, 1.2, **options | {"output": np.float64})


@pytest.mark.parametrize(
    "name",
    [
        "median_filter",
        "minimum_filter",
        "maximum_filter",
        "grey_erosion",
        "grey_dilation",
        "grey_opening",
        "grey_closing",
    ],
)
def test_rank_filters(place, name):
    for draw in draws():
        data = image_of(draw, [*TYPES, "bool"])
        axes, count = axes_of(draw, data)
        sides = draw.shape(count, 5) if data.ndim > 1 else (min(draw.one(2, 3, 8), data.size),)
        footprint = draw.random.random(sides) < (1 if data.ndim == 1 else 0.7)
        footprint.flat[0] = True
        options = draw.one({"size": sides}, {"footprint": footprint}) | {"mode": draw.one(*MODES), "axes": axes}
        # Along one axis, SciPy's median goes wrong with either of these, and with a window longer than the data.
        if data.ndim > 1:
            options["output"] = draw.one(None, np.float64)
            options["origin"] = draw.one(
                0, [int(draw.random.integers(-(side // 2), (side + 1) // 2)) for side in sides]
            )
        compare(place, ndimage, name, data, cval=draw.one(0, 1), scale=0, **options)


@pytest.mark.parametrize("order", range(6))
def test_warps(place, order):
    for draw in draws():
        # SciPy's prefilter is inexact on short axes. A spline may round an exact tie either way.
        shape = np.add(draw.shape(draw.one(1, 2, 2, 3), 14), 16 if order > 1 else 1)
        data, rank = draw.array(shape, draw.one(*TYPES) if order < 2 else draw.one("float32", "float64")), len(shape)
        options = {"order": order, "mode": draw.one(*WARP_MODES), "cval": draw.one(0, 7, -2.5)}
        options |= {"scale": 100, "digits": 3 if data.dtype == np.float32 or order > 3 else 5}
        # Past 12 samples outside, SciPy's splines stop following two of its modes.
        offset = draw.one(draw.random.uniform(-4, 4, rank), draw.random.integers(-8, 8, rank) / 2)
        matrix = np.eye(rank) + draw.random.uniform(-0.1, 0.1, (rank, rank))
        coordinates = draw.random.uniform(-3, shape + 3, (*draw.shape(draw.one(1, 2, 3), 9), rank)).T
        grid_mode = options["mode"] != "constant" and draw.one(True, False)
        kind = draw.one(0, 1, 2, 3)
        if kind == 0:
            compare(place, ndimage, "shift", data, offset.tolist(), **options)
        elif kind == 1:
            compare(place, ndimage, "zoom", data, each(draw, rank, 1, 2, 0.75, 1.3), grid_mode=grid_mode, **options)
        elif kind == 2:
            given = draw.one(matrix, matrix.diagonal(), np.column_stack([matrix, offset]))
            compare(place, ndimage, "affine_transform", data, given, offset, tuple(shape + 1), **options)
        else:
            compare(
                place, ndimage, "map_coordinates", data, draw.one(coordinates, (2 * coordinates).round() / 2), **options
            )


def test_splines_of_stacks_and_integers(place):
    for draw in map(Draw, range(20)):
        data = draw.array((3, 50, 60, 2), draw.one("uint8", "int16", "float32"))
        options = {"mode": draw.one(*WARP_MODES), "scale": 100, "digits": 3}
        compare(place, ndimage, "rotate", data, draw.angle(), (1, 2), **options | {"output": np.float32})
        compare(
            place,
            ndimage,
            "zoom",
            data.astype(float),
            (1, 1.4, 0.9, 1),
            **options | {"output": np.int32, "mode": "mirror"},
        )
        compare(
            place, ndimage, "spline_filter", data[0, ..., 0], draw.one(2, 3, 4, 5), mode=draw.one(*MODES), scale=1e5
        )


@pytest.mark.parametrize("name", ["convolve", "correlate", "oaconvolve"])
def test_convolutions_of_any_rank(place, name):
    for draw in draws():
        rank, mode = draw.one(1, 2, 3), draw.one("full", "same", "valid")
        shapes = [draw.shape(rank, 16), draw.shape(rank, 7)]
        shapes = (np.sort(shapes, axis=0) if mode == "valid" else shapes)[:: draw.one(1, -1)]
        dtypes = [draw.one("int32", "int64", "float32", "float64", "complex64", "complex128")] * 2
        options = {} if name == "oaconvolve" else {"method": draw.one("auto", "direct", "fft")}
        if options.get("method") != "direct":
            dtypes[1] = draw.one(dtypes[1], "float64")
        operands = [
            with_imaginary_parts(draw, draw.array(shape, dtype)) for shape, dtype in zip(shapes, dtypes, strict=True)
        ]
        digits = 6 if dtypes[0] in ("float32", "complex64") else None
        compare(place, signal, name, *operands, mode, scale=1e7, digits=digits, **options)


def with_imaginary_parts(draw, array):
    return array + 1j * draw.array(array.shape, array.real.dtype) if array.dtype.kind == "c" else array


def test_recursive_filters_resampling_and_medians(place):
    sos = scipy.signal.butter(3, [0.1, 0.4], "bandpass", output="sos")
    for draw in draws():
        x = draw.array((*draw.shape(draw.one(0, 1, 2), 4), draw.one(30, 201)), draw.one("int64", "f4", "f8", "c8"))
        x, axis = draw.one((with_imaginary_parts(draw, x), -1), (x.T, 0))
        options = {"axis": axis, "digits": 6 if x.dtype.char in "fF" else 13}
        compare(place, signal, draw.one("sosfilt", "sosfiltfilt"), sos, x, **options)
        up, down, taps = draw.one(1, 2, 3, 6), draw.one(1, 2, 7, 9), draw.random.normal(size=draw.one(1, 4, 23))
        compare(place, signal, "upfirdn", taps, x, up, down, **options)
        padtype = draw.one("constant", "constant", "edge", "wrap", "symmetric", "reflect", "mean")
        compare(
            place,
            signal,
            "resample_poly",
            x,
            up,
            down,
            window=draw.one(taps, ("kaiser", 5.0)),
            padtype=padtype,
            **options,
        )
        compare(place, signal, "medfilt2d", draw.array((9, 20)), draw.one(3, (1, 5), 7), scale=0)


@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_ndimage_filters(place, name):
    for draw in draws():
        data = draw.array(draw.shape(*draw.one((1, 40), (2, 40), (2, 40), (3, 12))))
        axes = draw.one(None, None, None, 0, (-1,))
        weights = draw.weights(draw.shape(data.ndim if axes is None else 1, 8 if data.ndim < 3 else 4))
        options = {
            "mode": draw.one(*MODES),
            "cval": draw.one(0, 3, -1.3),
            "origin": draw.one(0, [draw.random.integers(-(side // 2), (side + 1) // 2) for side in weights.shape]),
            "output": draw.one(None, None, np.float32, "float64", np.dtype("uint8"), np.int16),
            "axes": axes,
        }
        if options["output"] in (np.float32, "float64"):
            draw.add_non_finite(data)
            options["cval"] = draw.one(options["cval"], np.nan)
        assert_alike(place, getattr(ndimage, name), getattr(scipy.ndimage, name), data, weights, **options)


def test_ndimage_writes_in_place():
    image, weights = Draw(0).array((9, 12), "uint8"), np.full((3, 3), 0.1)
    expected = scipy.ndimage.convolve(image, weights)
    assert ndimage.convolve(image, weights, output=image) is image
    assert_array_equal(image, expected)


@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize("mode", ["constant", "grid-constant", "nearest", "reflect", "mirror", "grid-wrap"])
def test_rotate(place, order, mode):
    for draw in draws():
        data = draw.array(draw.shape(draw.one(2, 2, 2, 3), 24))
        options = {
            "angle": draw.one(15 * draw.random.integers(-30, 30), draw.angle()),
            "axes": draw.one((1, 0), (0, 1), (-1, 0)),
            "reshape": draw.one(True, False),
            "cval": draw.one(0, 7, -2.5),
            "output": draw.one(None, None, np.float32, np.uint8),
        }
        if order == 0 and options["output"] is not np.uint8:
            draw.add_non_finite(data)
        assert_alike(
            place, ndimage.rotate, scipy.ndimage.rotate, data, order=order, mode=mode, scale=100, digits=6, **options
        )


@pytest.mark.parametrize("name", ["convolve2d", "correlate2d"])
def test_filters_of_signal(place, name):
    for draw in draws():
        mode, shapes = draw.one("full", "same", "valid"), [draw.shape(2, 24), draw.shape(2, 7)]
        if mode == "valid":
            shapes = np.sort(shapes, axis=0)[:: draw.one(1, -1)]
        first, second = draw.array(shapes[0]), draw.array(shapes[1])
        if mode != "valid":
            draw.add_non_finite(first)
        options = {"mode": mode, "boundary": draw.one("fill", "wrap", "symm"), "fillvalue": draw.one(0, 3, 2.5)}
        assert_alike(place, getattr(signal, name), getattr(scipy.signal, name), first, second, scale=1e5, **options)


def test_fftconvolve(place):
    for draw in draws():
        count, mode = draw.one(1, 2, 2), draw.one("full", "same", "valid")
        shapes = np.array([draw.shape(count, 60), draw.shape(count, 30)])
        if mode == "valid":
            shapes.sort(axis=0)
        axes = draw.one(None, None, 0, -1)
        if axes is not None and count == 2:
            shapes[:, axes + 1] = draw.one((3, 3), (1, 4), (5, 1))
        operands = [draw.array(shape, draw.one(*TYPES, "float32", "bool")) for shape in draw.one(shapes, shapes[::-1])]
        # SciPy transforms each operand in its own type.
        digits = 6 if any(operand.dtype == np.float32 for operand in operands) else None
        assert_alike(
            place,
            signal.fftconvolve,
            scipy.signal.fftconvolve,
            *operands,
            mode=mode,
            axes=axes,
            scale=1e6,
            digits=digits,
        )


def test_lfilter(place):
    for draw in draws():
        x = draw.add_non_finite(draw.array(draw.shape(draw.one(1, 2, 3), 30)))
        b = draw.array(draw.shape(1, 40), draw.one("float32", "float64"))
        axis = draw.one(-1, 0)
        shape = [draw.one(side, side, 1) for side in x.shape]
        shape[axis] = b.size - 1
        zi = draw.one(None, draw.array(shape, b.dtype))
        assert_alike(
            place,
            signal.lfilter,
            scipy.signal.lfilter,
            b,
            draw.one(1, [2.5], np.float32(1)),
            x,
            axis=axis,
            zi=zi,
            scale=1e5,
        )


def test_match_template():
    def in_float64(image, template, **options):
        scores = skimage.feature.match_template(image.astype(float), template.astype(float), **options)
        return scores.astype(skimage.feature.match_template(image, template).dtype)

    for draw in draws():
        shapes = np.sort([draw.shape(2, 40), draw.shape(2, 12)], axis=0) + 2
        template, image = (draw.random.uniform(0, 100, shape).astype(draw.one(*TYPES)) for shape in shapes)
        options = {
            "pad_input": draw.one(True, False),
            "mode": draw.one("constant", "edge", "reflect", "wrap", "mean", "linear_ramp"),
            "constant_values": draw.one(0, 2.5),
        }
        assert_alike(Host, match_template, in_float64, image, template, scale=1, digits=5, **options)
    image = np.pad(Draw(1).array((20, 20), "uint8"), 30)
    for template in image[35:42, 35:44], image[:5, :5]:
        assert_alike(Host, match_template, in_float64, image, template, scale=1, digits=6)
