"""Calls inside CUDA graphs, and beside the program's other work on the GPU. Skipped without one."""

import contextlib
import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scripts import run_script

import halokit as hk

SHAPE = (600, 1100)


class CuPyGraphs:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        if not self.cupy.is_available():
            pytest.skip("there is no GPU")
        self.put, self.get = self.cupy.asarray, self.cupy.asnumpy

    @contextlib.contextmanager
    def capture(self):
        self.cupy.cuda.Device().synchronize()
        with self.cupy.cuda.Stream() as stream:
            stream.begin_capture()
            yield
            self.replay = stream.end_capture().launch


class TorchGraphs:
    def __init__(self):
        self.torch = pytest.importorskip("torch")
        if not self.torch.cuda.is_available():
            pytest.skip("there is no GPU")

    def put(self, array):
        return self.torch.tensor(array, device="cuda")

    def get(self, array):
        return array.cpu().numpy()

    @contextlib.contextmanager
    def capture(self):
        graph = self.torch.cuda.CUDAGraph()
        with self.torch.cuda.graph(graph):
            yield
        self.replay = graph.replay


@pytest.fixture(params=[CuPyGraphs, TorchGraphs])
def gpu(request):
    return request.param()


CAPTURED = {
    "direct": lambda x, k, **on: hk.convolve(x, k[:5, :5], border="reflect", **on),
    "separable": lambda x, k, **on: hk.correlate(x, np.outer(k[0, :9], k[1, :9]), **on),
    "fused": lambda x, k, **on: hk.convolve(x, k[:41, :41], **on),
    "forced transform": lambda x, k, **on: hk.convolve(x, k[:20, :20], method="fft", **on),
    "too large to fuse": lambda x, k, **on: hk.convolve(x, k, **on),
    "converted": lambda x, k, **on: hk.convolve(x, k[:3, :3] * 1e6, dtype="uint8", device=on.get("device", "auto")),
    "volume": lambda x, k, **on: hk.convolve(
        x.reshape(20, 30, -1), k[:3, :9].reshape(3, 3, 3), device=on.get("device", "auto")
    ),
    "median": lambda x, k, **on: hk.median(x, k[:4, :5] >= np.median(k[:4, :5]), **on),
    "maximum": lambda x, k, **on: hk.maximum(x, 31, **on),
    "gaps": lambda x, k, **on: hk.convolve(x, abs(k[:5, :5]), nan="skip", **on),
    "rotate": lambda x, k, **on: hk.rotate(x, float(k[0, 0]) * 1e6, "cubic", **on),
    "scatter": lambda x, k, **on: hk.rotate(x, float(k[0, 0]) * 1e6, "scatter", **on),
    "short fir": lambda x, k, **on: hk.fir(x, k[0, :9], **on),
    "fused fir": lambda x, k, **on: hk.fir(x, k.ravel()[:700], **on),
    "taps for each channel": lambda x, k, **on: hk.fir(x, np.resize(k, (600, 900)), **on),
    "fir with a border": lambda x, k, **on: hk.fir(x, k[0, :9], border="mirror", **on),
    "resample": lambda x, k, **on: hk.resample(x[:, ::2], 2, 1, k[0, :5], **on),
    "iir": lambda x, k, **on: hk.iir(x, [k[0, 0], k[0, 1], 0, 1, -0.9, 0.1], True, **on),
}


@pytest.mark.parametrize("name", CAPTURED)
def test_a_graph_replays_whatever_is_called_in_between(gpu, rng, name):
    call, (taps, *others) = CAPTURED[name], rng.random((20, 150, 150)) / 150**2
    x, y = gpu.put(rng.random(SHAPE, "f4")), gpu.put(np.zeros(SHAPE, "f4"))
    call(x, taps, out=y)
    with gpu.capture():
        y = call(x, taps, out=y)
    for other in others:
        call(x, other)
        call(x, other)
    hk.release_memory()
    call(x, others[0])

    for trouble in 0.5, np.nan:
        samples = rng.random(SHAPE, "f4")
        samples[300, 70] = trouble
        x[...] = gpu.put(samples)
        gpu.replay()
        expected = call(samples, taps, device="cpu")
        assert_allclose(gpu.get(y), expected, rtol=0, atol=1 if name == "converted" else 3e-4 * np.nanmax(expected))
    del gpu.replay
    gc.collect()
    hk.release_memory()


def test_a_call_that_must_wait_refuses_and_leaves_the_capture_usable(gpu, rng):
    samples = rng.random(SHAPE, "f4")
    x, y, kernel = gpu.put(samples), gpu.put(samples), gpu.put(samples[:3, :3])
    stream, tracker = hk.FirStream([1, 2], 600), hk.Tracker([samples[:9, :9]], (9, 9), (3, 3))
    scores = gpu.put(samples[8:, 8:])
    waiting = [
        lambda: hk.convolve(x, kernel, out=y),
        lambda: hk.convolve(x, samples[:200, :200], method="fft", out=y),
        lambda: hk.convolve(x, samples[:3, :3], method="matrix", out=y),
        lambda: hk.fir(x, kernel[0], out=y),
        lambda: hk.fir(x, samples[:, :9], "fft", out=y),
        lambda: stream.process(x, out=y),
        lambda: hk.stencil(x, "laplacian", 2, out=y),
        lambda: hk.reconstruct(x, out=y),
        lambda: hk.corr2(x, x),
        lambda: hk.match(x, samples[:9, :9], out=scores),
        lambda: tracker.update(x),
        lambda: hk.piv(x, x),
    ]
    hk.convolve(x, [[2]], out=y)
    with gpu.capture():
        hk.convolve(x, [[2]], out=y)
        for call in waiting:
            with pytest.raises(ValueError, match="cannot be captured in a CUDA graph: it waits"):
                call()
        hk.convolve(y, [[4]], out=y)
        on_host = hk.convolve(samples, samples[:40, :40], method="direct", threads=1)
    gpu.replay()
    assert_array_equal(gpu.get(y), 8 * samples)
    assert_allclose(on_host, hk.convolve(samples, samples[:40, :40], device="cpu"), rtol=1e-4)


WAIT_FOR_FLAG = 'extern "C" __global__ void wait_for(volatile int* flag) { while (*flag == 0) {} }'


def test_filters_wait_neither_for_other_streams_nor_for_their_own():
    CuPyGraphs()
    # A stream is held up until the calls have returned. One that waited for it would hang, until the alarm.
    code = f"""
        import cupy, cupyx, signal
        rng = np.random.default_rng(0)
        x = cupy.asarray(rng.random((1000, 4000), "f4"))
        y, flag, hold = cupy.empty_like(x), cupyx.zeros_pinned(1, "i4"), cupy.RawKernel({WAIT_FOR_FLAG!r}, "wait_for")
        own, other = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream(non_blocking=True)

        def filter_with(taps):
            with own:
                hk.fir(x, taps[:9], out=y)
                hk.fir(x, taps, out=y)
                hk.convolve(x, taps.reshape(25, 25), out=y)

        known = rng.random(625)
        for _ in range(3):
            filter_with(known)
        signal.alarm(20)
        for held, all_taps in (other, rng.random((40, 625))), (own, [known]):
            cupy.cuda.Device().synchronize()
            flag[0] = 0
            with held:
                hold((1,), (1,), (np.uintp(flag.ctypes.data),))
            for taps in all_taps:
                filter_with(taps)
            print(held.done)
            flag[0] = 1
    """
    assert run_script(code).split() == ["False", "False"]


def test_auto_takes_the_cpu_in_a_forked_child_and_beside_a_full_gpu():
    CuPyGraphs()
    code = """
        image, kernel = np.ones((1200, 1200), np.float32), np.ones((128, 128))
        filtered = lambda **on: hk.convolve(image, kernel, "valid", method="direct", threads=1, **on).mean()
        print(filtered(device="cuda"), flush=True)
        if os.fork() == 0:
            print(filtered())
            sys.exit()
        assert os.wait()[1] == 0

        import cupy
        hk.release_memory()
        ballast, size = [], 1 << 34
        while size >= 1 << 20:
            try:
                ballast.append(cupy.cuda.memory.Memory(size))
            except cupy.cuda.runtime.CUDARuntimeError:
                size //= 2
        print(filtered())
        try:
            filtered(device="cuda")
        except MemoryError:
            print("full")
    """
    assert run_script(code).split() == ["16384.0"] * 3 + ["full"]


def test_python_ends_cleanly_while_a_daemon_thread_uses_the_gpu():
    CuPyGraphs()
    code = """
        image, called = np.ones((999, 999), np.float32), threading.Event()

        def keep_calling():
            while True:
                hk.convolve(image, image[:150, :150], method="fft", device="cuda")
                called.set()

        threading.Thread(target=keep_calling, daemon=True).start()
        print(called.wait())
    """
    assert run_script(code) == "True\n"
