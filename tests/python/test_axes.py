"""`axes` and `axis` name what an operation works along, and a doubtful guess is never silent."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal

import halokit as hk
import halokit.dask
from halokit import compat

pytestmark = pytest.mark.filterwarnings("error")

RANDOM = np.random.default_rng(5)
STACK = RANDOM.random((5, 12, 14))
KERNEL = RANDOM.normal(size=(3, 5))
WEIGHTS = RANDOM.random((3, 3)) / 5
LAPLACIAN = [[0, 1, 0], [1, -4, 1], [0, 1, 0]]
AXES = [(1, 2), (0, 1), (2, 0), (-1, -2)]


def correlated(weights):
    return lambda plane: ndimage.correlate(plane, weights, mode="constant")


def poisson(plane):
    units = np.eye(plane.size).reshape(-1, *plane.shape)
    matrix = np.array([correlated(LAPLACIAN)(unit).ravel() for unit in units])
    return np.linalg.solve(matrix, plane.ravel()).reshape(plane.shape)


# For each function: its arguments, and what it does to one plane.
IMAGE_FUNCTIONS = {
    "convolve": ((KERNEL, "full"), lambda plane: signal.convolve2d(plane, KERNEL)),
    "correlate": ((KERNEL, "same", "wrap"), lambda plane: ndimage.correlate(plane, KERNEL, mode="wrap")),
    "rotate": ((90, "linear", True), np.rot90),
    "edges": ((), correlated(LAPLACIAN)),
    "stencil": ((WEIGHTS, 2), lambda plane: correlated(WEIGHTS)(correlated(WEIGHTS)(plane))),
    "reconstruct": ((), poisson),
}
CHUNKED_FUNCTIONS = [name for name in IMAGE_FUNCTIONS if name != "reconstruct"]


def planes(array, axes):
    return np.moveaxis(array, axes, (1, 2))


def by_plane(function, array, axes):
    return np.moveaxis(np.array([function(plane) for plane in planes(array, axes)]), (1, 2), axes)


def close(given, expected, tolerance=1e-11):
    assert_allclose(given, expected, rtol=0, atol=tolerance, strict=True)


def computed(lazy):
    result = lazy.compute(scheduler="sync")
    assert (lazy.shape, lazy.dtype) == (result.shape, result.dtype)
    return result


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("name", IMAGE_FUNCTIONS)
def test_images_lie_along_the_named_axes(name, axes):
    arguments, reference = IMAGE_FUNCTIONS[name]
    expected = by_plane(reference, STACK, axes)
    close(getattr(hk, name)(STACK, *arguments, axes=axes), expected)
    if name in CHUNKED_FUNCTIONS:
        close(computed(getattr(hk.dask, name)(da.from_array(STACK, (3, 7, 6)), *arguments, axes=axes)), expected)


@pytest.mark.parametrize("name", IMAGE_FUNCTIONS)
def test_a_stack_taken_for_channels_gets_a_warning_at_the_callers_line(name):
    arguments, reference = IMAGE_FUNCTIONS[name]
    expected = by_plane(reference, STACK, (0, 1))
    calls = [lambda **options: getattr(hk, name)(STACK, *arguments, **options)]
    if name in CHUNKED_FUNCTIONS:
        calls.append(lambda **options: computed(getattr(hk.dask, name)(da.from_array(STACK, 6), *arguments, **options)))
    for call in calls:
        with pytest.warns(UserWarning, match=rf"{name}: .* 14 channels; pass axes=\(-2, -1\)") as warned:
            close(call(), expected)
        assert [(one.filename, one.lineno) for one in warned] == [(__file__, call.__code__.co_firstlineno)]
        close(call(channels_last=True), expected)
    close(getattr(hk, name)(STACK[..., :4], *arguments), expected[..., :4])


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_filters_along_one_axis(axis):
    taps, chunked = KERNEL[0, :4], da.from_array(STACK, 5)
    expected = ndimage.convolve1d(STACK, taps, axis, mode="reflect", origin=-1)
    options = {"border": "reflect", "origin": (-1, 0), "axes": axis}
    close(hk.convolve(STACK, taps, **options), expected)
    close(computed(hk.dask.convolve(chunked, taps, **options)), expected)
    expected = np.apply_along_axis(np.correlate, axis, STACK, taps)
    close(hk.correlate(STACK, taps, "valid", axes=[axis]), expected)
    close(computed(hk.dask.correlate(chunked, taps, "valid", axes=[axis])), expected)

    expected = signal.lfilter(taps, 1, STACK, axis).take(range(0, STACK.shape[axis], 2), axis)
    close(hk.fir(STACK, taps, decimate=2, axis=axis), expected)
    close(computed(hk.dask.fir(chunked, taps, decimate=2, axis=axis)), expected)


def test_an_array_of_one_axis_gains_another_only_if_it_must():
    row = STACK[0, 0]
    close(hk.convolve(row, KERNEL[0], "full", axes=0), np.convolve(row, KERNEL[0]))
    close(hk.convolve(row, KERNEL[:, :, None], "full"), signal.convolve2d([row], KERNEL))
    close(hk.fir(row, KERNEL, bank=True, axis=0), np.array([signal.lfilter(taps, 1, row) for taps in KERNEL]))


def test_signals_in_columns():
    columns = RANDOM.random((40, 3))
    expected = np.transpose([signal.lfilter(taps, 1, column) for taps, column in zip(KERNEL, columns.T, strict=True)])
    close(hk.fir(columns, KERNEL, axis=0), expected)
    stream = hk.FirStream(KERNEL, 3, axis=0)
    close(np.vstack([stream.process(block) for block in np.split(columns, [1, 3, 20])]), expected)

    across = signal.lfilter(KERNEL[0], 1, columns)
    with pytest.warns(UserWarning, match="40 channels of only 3 samples; pass axis=-2"):
        close(hk.fir(columns, KERNEL[0]), across)
    with pytest.warns(UserWarning, match="pass axis=-2") as warned:
        close(computed(hk.dask.fir(da.from_array(columns, 9), KERNEL[0])), across)
    assert len(warned) == 1
    close(hk.fir(columns, KERNEL[0], axis=-1), across)
    close(compat.signal.lfilter(KERNEL[0], 1, columns), across)
    close(compat.signal.lfilter(KERNEL[0], 1, columns, zi=np.zeros((40, 4)))[0], across)
    close(compat.signal.fftconvolve(columns, columns[:1], axes=1), signal.fftconvolve(columns, columns[:1], axes=1))


def pearson(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.parametrize("axes", AXES)
def test_a_second_operand_is_one_image_or_one_for_each(axes):
    others = RANDOM.random(STACK.shape)
    (batch,) = {0, 1, 2} - {axis % 3 for axis in axes}
    one = others.take([0], batch)
    for given, repeated in (others, others), (one.squeeze(batch), np.broadcast_to(one, STACK.shape)):
        scores = np.array(list(map(pearson, planes(STACK, axes), planes(repeated, axes))))
        close(hk.corr2(STACK, given, axes=axes), scores, 1e-6)
        step = by_plane(correlated(WEIGHTS), STACK, axes) + repeated
        close(hk.stencil(STACK, WEIGHTS, 1, source=given, axes=axes), step)
        step = repeated + (by_plane(correlated(LAPLACIAN), repeated, axes) - STACK) / 4
        close(hk.reconstruct(STACK, 1, start=given, axes=axes), step)


def test_corr2_over_one_to_three_axes():
    others = RANDOM.random(STACK.shape) + STACK
    close(hk.corr2(STACK[0], others[0], axes=0), np.array(list(map(pearson, STACK[0].T, others[0].T))), 1e-6)
    close(hk.corr2(STACK, others, axes=(0, 1, 2)), pearson(STACK, others), 1e-6)
    with pytest.warns(UserWarning, match="corr2: .* 14 channels"):
        close(hk.corr2(STACK, others), pearson(STACK, others), 1e-6)


def test_match_in_colour():
    def scores(template):
        def search(plane):
            windows = np.lib.stride_tricks.sliding_window_view(plane, template.shape)
            return np.array([[pearson(window, template) for window in row] for row in windows])

        return search

    rgb = RANDOM.random((9, 10, 3))
    patch = rgb[2:4, 3:7]
    with pytest.warns(UserWarning, match=r"match: .* looks like colour.* axes=\(-3, -2\)"):
        close(np.array(hk.match(rgb, patch)), np.array([by_plane(scores(row), rgb, (1, 2)) for row in patch]), 1e-4)
    close(hk.match(rgb, patch[..., 1], axes=(0, 1)), by_plane(scores(patch[..., 1]), rgb, (0, 1)), 1e-4)
    with pytest.raises(ValueError, match="needs channels_last=True"):
        hk.match(rgb, patch, axes=(0, 1))


def test_piv_of_frames_that_lie_along_other_axes():
    scene = ndimage.gaussian_filter(RANDOM.random((64, 96)) ** 8, 1)
    frames = np.array([np.roll(scene, shift, 1) for shift in [0, 1, 3, 6]])
    mask = np.indices(scene.shape)[1] > 31
    expected = hk.piv(frames[::2], frames[1::2], 32, mask=mask)
    close(np.nanmedian(expected.u, (1, 2)), np.array([1.0, 3.0]), 0.2)
    whole = hk.piv(frames.T[..., ::2], frames.T[..., 1::2], 32, mask=mask.T, axes=(1, 0))
    lazy = hk.dask.piv(da.from_array(frames.T, 50), 32, mask=mask.T, axes=(1, 0))
    for field in whole, da.compute(*lazy, scheduler="sync"):
        for given, wanted in zip(field, expected, strict=True):
            assert_array_equal(given, wanted, strict=True)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: hk.convolve(STACK, KERNEL, axes=(1, 3)), ValueError, r"convolve: bad axes \(1, 3\): axis 3"),
        (lambda: hk.convolve(STACK, KERNEL, axes=(1, -2)), ValueError, "repeated axis"),
        (lambda: hk.convolve(STACK, KERNEL, axes=()), ValueError, "names no axis"),
        (lambda: hk.convolve(STACK, KERNEL, axes="yx"), TypeError, "bad axes 'yx'"),
        (lambda: hk.convolve(STACK, KERNEL, axes=(0, 1, 2)), ValueError, "the kernel has 2 axes, but axes names 3"),
        (lambda: hk.convolve(STACK, KERNEL, axes=1), ValueError, "3 rows, but axes names only one"),
        (lambda: hk.convolve(STACK[0], np.ones((3, 3, 3))), ValueError, "needs a volume"),
        (lambda: hk.edges(STACK, axes=(1, 2), channels_last=True), ValueError, "cannot both hold channels"),
        (lambda: hk.edges(STACK, axes=1), ValueError, "edges: axes must name 2"),
        (lambda: hk.rotate(STACK, 9, axes=1), ValueError, "rotate: axes must name 2"),
        (lambda: hk.dask.rotate(STACK, 9, axes=1), ValueError, "rotate: axes must name"),
        (lambda: hk.fir(STACK, [1], axis=3), ValueError, "fir: bad axis"),
        (lambda: hk.stencil(STACK, WEIGHTS, 1, source=STACK[0], axes=(0, 1)), ValueError, "bad source: .* not fit"),
    ],
)
def test_axes_that_make_no_sense_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
