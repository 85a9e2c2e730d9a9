"""On a cluster of worker processes, results are those of a single call."""

import os
import signal
import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import halokit as hk
import halokit.dask

IMAGE = np.random.default_rng(4).random((41, 57))
UNEVEN = ((1, 22, 2, 16), (30, 3, 23, 1))
CHUNKED = da.from_array(IMAGE, UNEVEN)
BORDERS = ["constant", "nearest", "reflect", "mirror", "wrap"]


def start_cluster():
    # Even without a dashboard, the scheduler would ask for its port.
    any_port = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=any_port)


@pytest.fixture(scope="module", autouse=True)
def shared_cluster():
    """For tests that only compute. One that disturbs the workers starts its own."""
    with start_cluster():
        yield


def assert_same(name, chunked, *arguments, tolerance=1e-11, **options):
    lazy = getattr(hk.dask, name)(chunked, *arguments, **options)
    for own in "chunks", "steps_per_exchange", "iterations_per_exchange":
        options.pop(own, None)
    expected = getattr(hk, name)(chunked.compute(scheduler="sync"), *arguments, **options)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    blocks = dask.compute(*lazy.to_delayed().flat)
    assert [block.shape for block in blocks] == [block.shape for block in lazy.blocks.ravel()]
    grid = np.fromiter(blocks, object)
    assert_allclose(np.block(grid.reshape(lazy.numblocks).tolist()), expected, rtol=0, atol=tolerance, strict=True)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_filters(name, border, rng):
    kernel = rng.normal(size=(6, 5))
    for options in {"mode": "full"}, {"mode": "valid"}, {"origin": (2, -3)}:
        assert_same(name, CHUNKED, kernel, border=border, fill=0.5, **options)
    assert_same(name, CHUNKED[:30, 20:40], rng.normal(size=(70, 2)), border=border)


def test_channels_batches_and_types(rng):
    pixels = rng.integers(0, 255, (2, 20, 30, 3), np.uint8)
    chunked = da.from_array(pixels, (1, 13, 17, 2))
    assert_same("convolve", chunked, "sobel-x", dtype="int16")
    assert_same("convolve", chunked[..., 0], "sobel-x", border="wrap", channels_last=False)
    assert_same("rotate", chunked[0], 33, has_alpha=True, dtype="float64", tolerance=1e-3)
    assert_same("stencil", chunked[0], "box:3", 5, steps_per_exchange=2, dtype="uint8", tolerance=0)


@pytest.mark.parametrize("border", BORDERS)
def test_stencil(border, rng):
    weights = rng.random((3, 3)) / 5
    assert_same("stencil", CHUNKED, weights, 9, source=IMAGE[::-1], border=border, steps_per_exchange=5)
    assert_same("stencil", CHUNKED[:30, 20:40], weights, 16, border=border)


def test_fir(rng):
    signals = da.from_array(IMAGE[:5], ((2, 3), UNEVEN[1]))
    assert_same("fir", signals, rng.normal(size=40))
    assert_same("fir", signals, rng.normal(size=(5, 6)), decimate=4)
    assert_same("fir", signals, np.hanning(9), zero_phase=True, decimate=3, method="fft")
    assert_same("fir", signals[0], rng.normal(size=(3, 6)), bank=True)
    assert_same("fir", signals[0], [1, 2], bank=True)


@pytest.mark.parametrize("border", BORDERS)
def test_fir_with_a_border_and_complex_numbers(rng, border):
    signals = da.from_array(IMAGE[:5] + 1j * IMAGE[5:10], ((2, 3), UNEVEN[1]))
    assert_same("fir", signals, rng.normal(size=(21, 2)) @ [1, 1j], border=border)
    for length, decimate in (9, 1), (31, 4), (301, 7):
        assert_same("fir", signals.real, np.hanning(length), zero_phase=True, decimate=decimate, border=border)


@pytest.mark.parametrize("interpolation", ["nearest", "linear", "cubic"])
def test_rotate(interpolation):
    assert_same("rotate", CHUNKED, 37, interpolation, expand=True, fill=np.nan, chunks=(14, 19), tolerance=1e-5)
    assert_same("rotate", CHUNKED, -100, interpolation, center=(3.25, 9), fill=2, tolerance=1e-5)
    assert_same("rotate", CHUNKED, 90, interpolation, expand=True, tolerance=0)


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("interpolation", ["linear", "spline3"])
def test_affine_warps(interpolation, border):
    long = da.from_array(np.tile(IMAGE, 5)[:9], (5, 70))
    how = {"interpolation": interpolation, "border": border, "fill": 0.5, "tolerance": 1e-5}
    assert_same("shift", long, (80.3, -2.6), **how)
    assert_same("warp_affine", long, [[1.7, 0.4, -150], [0.02, -0.9, 5]], (11, 400), chunks=(6, 90), **how)
    assert_same("warp_affine", CHUNKED_VOLUME, np.eye(3, 4) + 0.11, **how)


@pytest.mark.parametrize("interpolation", ["nearest", "cubic", "spline3"])
def test_resize(interpolation, rng):
    assert_same("resize", CHUNKED, (100, 13), interpolation)
    assert_same("resize", CHUNKED_VOLUME, (7, 30, 23), interpolation)
    photo = da.from_array(rng.integers(0, 256, (20, 30, 3), np.uint8), (13, 17, 2))
    assert_same("resize", photo, (9, 41), interpolation, tolerance=1)


def test_each_channel_of_a_chunk_has_its_fill(rng):
    photo = da.from_array(rng.random((20, 30, 3)), (13, 17, 2))
    assert_same("shift", photo, (21.5, 0), fill=(1, 2, 3))


def test_a_rotated_chunk_reads_only_its_window():
    read = set()

    def note(block, block_id=None):
        read.add(block_id)
        return block

    image = da.ones((400, 400), chunks=20).map_blocks(note, meta=np.empty((0, 0)))
    rotated = hk.dask.rotate(image, 45, fill=7)
    assert (rotated.blocks[0, 0].compute(scheduler="sync") == 7).all()
    assert not read
    assert_allclose(rotated.blocks[10, 10].compute(scheduler="sync"), 1)
    assert 4 <= len(read) <= 9


@pytest.mark.parametrize(("pairs", "stride"), [("disjoint", 2), ("consecutive", 1)])
def test_piv(pairs, stride, rng):
    scene = ndimage.gaussian_filter(rng.random((64, 96)) ** 8, 1)
    frames = np.array([np.roll(scene, shift, 1) for shift in [0, 1, 3, 6]])
    options = {"windows": [32, 16], "mask": np.indices(scene.shape)[0] > 20, "dt": 2}
    given = dask.compute(*hk.dask.piv(da.from_array(frames, ((3, 1), 40, 96)), pairs=pairs, **options))
    for mine, expected in zip(given, hk.piv(frames[:-1:stride], frames[1::stride], **options), strict=True):
        assert_array_equal(mine, expected, strict=True)


COUNT_THREADS = """
import os, dask.array as da, numpy as np, halokit.dask
image = da.ones((2048, 2048), chunks=1024, dtype="float32")
for options in {"threads": 1}, {}, {"threads": 2}:
    result = halokit.dask.convolve(image, np.ones((9, 9)), border="wrap", device="cpu", **options)
    assert result.min().compute(scheduler="sync") == 81
    print(len(os.listdir("/proc/self/task")))
"""


def test_a_task_starts_threads_only_if_asked():
    # The pool keeps its threads and a worker's come and go, so they are counted in a new process without workers.
    one, default, two = map(int, subprocess.check_output([sys.executable, "-c", COUNT_THREADS]).split())
    assert one == default < two


def test_a_job_from_zarr_to_zarr_survives_a_killed_worker(tmp_path):
    def die_once(block, block_id=None):
        if block_id == (2, 2) and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    da.from_array(IMAGE, 12).to_zarr(tmp_path / "in.zarr")
    result = hk.dask.convolve(da.from_zarr(tmp_path / "in.zarr"), "gaussian:1", border="reflect")
    with start_cluster() as client:
        result.map_blocks(die_once, meta=result._meta).to_zarr(tmp_path / "out.zarr")
        # Closing the cluster would race with the start of the new worker.
        client.wait_for_workers(2)
    assert (tmp_path / "died").exists()
    assert_allclose(da.from_zarr(tmp_path / "out.zarr").compute(), ndimage.gaussian_filter(IMAGE, 1), atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hk.dask.convolve(CHUNKED, "edge", border="edge"), "border must be one of"),
        (lambda: hk.dask.convolve(CHUNKED, np.ones((42, 1)), "valid"), "does not fit"),
        (lambda: hk.dask.convolve(CHUNKED[CHUNKED[:, 0] > 0.5], "edge"), "known"),
        (lambda: hk.dask.stencil(CHUNKED, "edge", 3, source=IMAGE.T), "the source is"),
        (lambda: hk.dask.stencil(CHUNKED, "edge", -1), "cannot be taken"),
        (lambda: hk.dask.fir(CHUNKED, np.ones((2, 3))), "do not fit 41 channels"),
        (lambda: hk.dask.rotate(CHUNKED, 9, "scatter"), "cannot go by chunks"),
        (lambda: hk.dask.piv(da.ones((3, 64, 64))), "disjoint pairs"),
    ],
)
def test_bad_input_is_refused_before_computing(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("angle", [30, 90])
@pytest.mark.parametrize("fill", [np.nan, 0.5])
def test_chunks_outside_a_rotated_image_with_opacity(angle, fill):
    colours = da.from_array(np.dstack([IMAGE, IMAGE[::-1]]), (20, 20, 2))
    assert_same("rotate", colours, angle, center=(-5, 9), fill=fill, has_alpha=True, tolerance=1e-5)


VOLUME = np.random.default_rng(5).uniform(0.5, 1, (19, 21, 23))
CHUNKED_VOLUME = da.from_array(VOLUME, ((1, 12, 6), (9, 12), (20, 3)))


@pytest.mark.parametrize("border", ["constant", "mirror", "wrap"])
def test_volumes(rng, border):
    kernel = rng.random((3, 4, 2))
    assert_same("convolve", CHUNKED_VOLUME, kernel, border=border, origin=(0, 1, -1))
    assert_same("correlate", CHUNKED_VOLUME, kernel, "full", border, axes=(2, 0, 1))
    assert_same("gaussian", CHUNKED_VOLUME, (1, 0.5, 0.7), border=border)
    assert_same("median", CHUNKED_VOLUME, kernel > 0.4, border)
    assert_same("maximum", CHUNKED_VOLUME, 5, border, axes=(0, 2))
    assert_same("deconvolve", CHUNKED_VOLUME, kernel, 3, border, iterations_per_exchange=2)
    weights = np.full((3, 3, 3), 1 / 27)
    assert_same(
        "stencil", CHUNKED_VOLUME, weights, 5, source=VOLUME, fixed=VOLUME > 0.9, border=border, steps_per_exchange=3
    )


def test_gaps_and_masked_chunks():
    assert_same("gaussian", da.where(CHUNKED > 0.7, np.nan, CHUNKED), 1, nan="skip")
    found = hk.dask.box(da.ma.masked_greater(CHUNKED, 0.9), 3, nan="skip").compute()
    expected = hk.box(np.ma.masked_greater(IMAGE, 0.9), 3, nan="skip")
    assert_array_equal(found.mask, expected.mask)
    assert_allclose(found.data, expected.data)


@pytest.mark.parametrize(("distance", "options"), [((1, 2, 1), {"threshold": 0.98}), (2, {"axes": (2, 1), "count": 4})])
def test_peaks(distance, options):
    found = hk.dask.find_peaks(CHUNKED_VOLUME, distance, **options).compute()
    expected = hk.find_peaks(VOLUME, distance, **options)
    assert len(expected) > 50
    for name, field in vars(expected).items():
        assert_allclose(getattr(found, name), field, rtol=0, atol=1e-12, strict=True)
