import ctypes
import mmap
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN, ROOT
from emitted import Emitted, assert_rounds_to, random_image, stride
from scipy import ndimage, signal

SIZES = [(1, 1), (2, 3), (37, 21), (48, 400), (131, 517)]
TAPS = np.random.default_rng(1).uniform(-1, 1, (4, 5)) / 5
SOBEL = np.outer([1, 2, 1], [1, 0, -1])
MOST_BYTES = {"cpu": 300_000, "cuda": 1_000_000}


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        pytest.importorskip("cupy")
    return request.param


def emit(folder, problem, device="cpu"):
    np.savetxt(folder / "taps.txt", TAPS)
    command = [
        BIN / "halokit",
        "specialize",
        *problem.split(),
        "--device",
        device,
        "--budget",
        "0",
        "--emit",
        ".",
        "--name",
        "kernel",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    library = Emitted(folder)
    library.report = done.stdout + done.stderr
    return library


def far_apart(image):
    """The same samples in rows that span over 2^31 of them. Only those rows get memory."""
    step = 2**31 // (len(image) - 1) * image.itemsize
    memory = mmap.mmap(-1, step * len(image), flags=mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0x4000))
    spread = np.ndarray(image.shape, image.dtype, memory, strides=(step, *image.strides[1:]))
    spread[:] = image
    return spread


def convolved(image, taps, mode, fill=0):
    return ndimage.convolve(image / 1.0, taps.reshape(taps.shape + (1,) * (image.ndim - 2)), float, mode, fill)


def rotated(image, degrees, shape, order, fill):
    turn = np.radians(degrees)
    matrix = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    offset = (np.array(image.shape[:2]) - 1) / 2 - matrix @ (np.array(shape[:2]) - 1) / 2
    planes = np.moveaxis(np.atleast_3d(image), 2, 0)
    turned = [
        ndimage.affine_transform(one, matrix, offset, shape[:2], float, order, "grid-constant", fill) for one in planes
    ]
    return np.dstack(turned).reshape(shape)


@pytest.mark.parametrize(
    ("problem", "dtype", "channels", "reference", "allowed"),
    [
        (
            "convolve --kernel sobel-x --out-dtype int16 --border wrap --size 400x48",
            "uint8",
            (),
            lambda a: convolved(a, SOBEL, "wrap"),
            0,
        ),
        (
            "convolve --kernel taps.txt --out-dtype uint8 --fill 9 --knob max_along=2 --knob band=2 --knob max_reach=6",
            "float32",
            (3,),
            lambda a: convolved(a, TAPS, "constant", 9),
            2e-3,
        ),
        (
            "convolve --kernel sobel-x --border nearest --method separable",
            "uint8",
            (),
            lambda a: convolved(a, SOBEL, "nearest"),
            0,
        ),
        (
            "gaussian --sigma 1.5 --out-dtype uint8",
            "uint8",
            (3,),
            lambda a: ndimage.gaussian_filter(a / 1.0, (1.5, 1.5, 0)),
            0.5,
        ),
        (
            "fir --taps taps.txt --decimate 3 --out-dtype float64 --bank --size 99x1",
            "int16",
            None,
            lambda a: np.array([signal.lfilter(row, 1, a[0])[::3] for row in TAPS]),
            1e-9,
        ),
    ],
)
def test_a_filter_is_small_and_right_for_any_size_and_stride(
    device, tmp_path, problem, dtype, channels, reference, allowed
):
    """Without `channels`, the input is one row."""
    extra = f" --channels {channels[0]}" if channels else ""
    library = emit(tmp_path, f"{problem} --dtype {dtype}{extra}", device)
    assert library.size <= MOST_BYTES[device]
    for rows, columns in SIZES:
        image = random_image((1, columns) if channels is None else (rows, columns, *channels), dtype)
        exact = reference(image)
        result = library(image)
        assert_rounds_to(result, exact, allowed)
        assert_rounds_to(library(image, out=np.empty_like(result)), exact, allowed)
        assert_rounds_to(library(image[::-1].copy()[::-1], out=np.empty_like(result)[::-1]), exact, allowed)
    if len(image) > 1:
        assert_rounds_to(library(far_apart(image)), exact, allowed)
    assert_rounds_to(library(image, out=far_apart(np.zeros_like(result))), exact, allowed)


@pytest.mark.parametrize(
    ("options", "dtype", "channels"),
    [("--size 400x48 --channels 3 --coefficients", "uint8", (3,)), ("--arguments --out-dtype float32", "uint16", ())],
)
def test_a_rotation_is_small_and_right(device, tmp_path, options, dtype, channels):
    library = emit(tmp_path, f"rotate --angle 33 --expand --fill 7 --dtype {dtype} {options}", device)
    assert library.size <= MOST_BYTES[device]
    takes_angle = "--arguments" in options
    for shape, degrees in zip(SIZES, [33, 90, -120, 33, 200], strict=True):
        image, angle = random_image(shape + channels, dtype), [degrees] if takes_angle else []
        result = library(image, *angle)
        exact = rotated(image, degrees if takes_angle else 33, result.shape, 1, 7)
        assert_rounds_to(result, exact, 0.25)
        assert_rounds_to(library(image, *angle, out=np.empty_like(result)), exact, 0.25)
    if takes_angle:
        with pytest.raises(ValueError, match="angle must be finite, not nan"):
            library(image, np.nan)
    else:
        assert_rounds_to(library(far_apart(image)), exact, 0.25)


def test_integers_that_no_kernel_of_the_target_stores_are_converted(tmp_path):
    library = emit(
        tmp_path, "convolve --size 99x99 --kernel taps.txt --dtype uint8 --out-dtype uint8 --target baseline"
    )
    image = random_image((50, 70), "uint8")
    assert_rounds_to(library(image), convolved(image, TAPS, "constant"))


@pytest.mark.parametrize("kernel", ["direct", "separable", "warp"])
def test_a_log_of_the_first_release_is_emitted(tmp_path, kernel):
    problems = (ROOT / "tests" / "release" / "shell" / "problems.bash").read_text()
    problem = re.search(rf"\[{kernel}\]='(.*)'", problems)[1]
    shutil.copy(ROOT / "tests" / "release" / "files" / "logs" / f"{kernel}.jsonl", tmp_path / "log")
    assert emit(tmp_path, f"{problem} --target baseline --log log").size <= MOST_BYTES["cpu"]


@pytest.fixture(scope="module")
def any_taps(tmp_path_factory):
    return emit(tmp_path_factory.mktemp("any_taps"), "convolve --kernel random:5x4 --arguments --border mirror")


def test_taps_are_an_argument_and_the_output_may_be_the_input(device, tmp_path):
    library = emit(tmp_path, "convolve --kernel random:5x4 --arguments --border mirror --correlate", device)
    for taps in TAPS, np.outer([1, 2, 3, 4], [1, 0, 0, 2, 1]) / 50:
        image = random_image((70, 300), "float32")
        exact = ndimage.correlate(image, taps, float, "mirror")
        assert_rounds_to(library(image, taps, out=image), exact)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({0: None}, "in is a null pointer"),
        ({0: 4098}, "in is not aligned"),
        ({1: 0}, r"in is empty \(0x4\)"),
        ({2: -1}, "in is empty"),
        ({1: 2**62}, "the limit is 1073741823"),
        ({3: 7}, "the stride of in is 7 samples, but a row has 8"),
        ({3: 0}, "the stride of in is 0"),
        ({3: 2**31}, "the limit is 2147483647"),
        ({4: None}, "taps is a null pointer"),
        ({4: TAPS * np.inf}, "taps must be finite"),
        ({4: TAPS * 1e39}, "the magnitudes of the taps"),
        ({5: None}, "out is a null pointer"),
        ({6: -7}, "the stride of out is -7"),
    ],
)
def test_every_argument_is_checked(any_taps, change, cause):
    image, out = np.ones((2, 4, 8), np.float32)
    arguments = dict(enumerate([image, 8, 4, 8, TAPS, out, 8])) | change
    with pytest.raises(ValueError, match=f"^kernel: .*{cause}"):
        any_taps.call(*arguments.values())
    assert (out == 1).all()


Task = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int)
ParallelFor = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, Task, ctypes.c_void_p)


class Threads(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int), ("parallel_for", ParallelFor), ("pool", ctypes.c_void_p))


def check_threads(library, image, coefficients, exact):
    def run(*threads):
        out = np.empty_like(image)
        arguments = image, *image.shape[::-1], stride(image), coefficients, out, stride(out)
        before = len(list(Path("/proc/self/task").iterdir()))
        library.call(ctypes.byref(Threads(*threads)), *arguments, suffix="_on")
        assert_rounds_to(out, exact)
        return len(list(Path("/proc/self/task").iterdir())) - before

    lent = []

    @ParallelFor
    def backward(pool, tasks, task, job):
        lent.append((pool, tasks))
        for index in reversed(range(tasks)):
            task(job, index)

    assert run(1) == 0
    assert run(3, backward, 99) == 0
    assert set(lent) == {(99, 3)}
    assert run(os.cpu_count() + 2) > 0
    with pytest.raises(ValueError, match="threads must be from 0 to 1024, not -1"):
        run(-1)


def test_the_caller_sets_the_threads_or_lends_its_own(any_taps):
    image = random_image((64 * (os.cpu_count() + 9), 300), "float32")
    exact = convolved(image, TAPS, "mirror")
    check_threads(any_taps, image, TAPS, exact)
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda _: any_taps(image, TAPS), range(12)):
            assert_rounds_to(result, exact)


def test_a_library_with_halokits_own_code_links_as_c_and_takes_threads(tmp_path):
    np.savetxt(tmp_path / "weights.txt", np.eye(3))
    library = emit(tmp_path, "stencil --weights weights.txt --iterations 2 --border wrap --arguments --size 99x99")
    image, weights = random_image((100 * (os.cpu_count() + 9), 1000), "float32"), TAPS[:3, :3].copy()
    once = ndimage.correlate(image, weights, float, "wrap")
    check_threads(library, image, weights, ndimage.correlate(once, weights, mode="wrap"))


def test_taps_of_signals_are_an_argument(device, tmp_path):
    library = emit(tmp_path, "fir --taps lowpass:9 --length 11 --rate 99 --zero-phase --arguments --size 99x2", device)
    signals, taps = random_image((5, 3000), "float32"), np.hanning(13)[1:-1].copy() / 6
    for given in signals, far_apart(signals):
        assert_rounds_to(library(given, taps), ndimage.convolve1d(signals, taps, 1, float, "constant"))
    assert library(signals[:, :0], taps).shape == (5, 0)
    with pytest.raises(ValueError, match="zero phase needs symmetric taps"):
        library(signals, np.arange(11.0))


def test_a_large_kernel_goes_by_transform_or_says_what_it_loses(tmp_path):
    """The transform does a hundredth of the arithmetic, so no machine's noise decides this."""
    taps = np.random.default_rng(2).random((63, 63)) / 2000
    np.savetxt(tmp_path / "large.txt", taps)
    problem = "convolve --size 500x400 --kernel large.txt"
    library = emit(tmp_path, problem)
    assert "A transform is" in library.report
    image = random_image((99, 200), "float32")
    assert_rounds_to(library(image), signal.convolve2d(image, taps, "same"))

    (tmp_path / "fixed").mkdir()
    library = emit(tmp_path / "fixed", problem.replace("large", "../large") + " --knob accumulators=4")
    assert "halokit's general library does this" in library.report
    assert library.size <= MOST_BYTES["cpu"]
    assert_rounds_to(library(image), signal.convolve2d(image, taps, "same"))


def test_a_pipeline_has_loops_totals_and_filters_too_large_to_fuse(device, tmp_path):
    (tmp_path / "chain.hkp").write_text(
        """halokit pipeline 1
        input photo: uint8[2]
        param steps = 3
        field = gaussian(photo[1], 9, border=constant, fill=steps) + shift(photo[0], [2, -70], border=wrap)
        repeat steps
          field = box(field, 3, border=nearest)
        end
        output smooth: float32 = field
        output level = mean(field) + steps
        """
    )
    library = emit(tmp_path, "pipeline chain.hkp --size 99x99", device)
    assert "too large to fuse" in library.report
    level = np.zeros(1)
    for (rows, columns), steps in zip(SIZES, [1, 2, 0, 9, 14], strict=True):
        photo, out = random_image((rows, columns, 2), "uint8"), np.empty((rows, columns), np.float32)
        library.call(columns, rows, photo, stride(photo), steps, out, stride(out), level)
        exact = ndimage.gaussian_filter(photo[..., 1] / 1.0, 9, mode="constant", cval=steps)
        exact += np.roll(photo[..., 0], (-70, 2), (0, 1))
        for _ in range(steps):
            exact = ndimage.uniform_filter(exact, 3, mode="nearest")
        assert_rounds_to(out, exact)
        assert level[0] == pytest.approx(exact.mean() + steps, 1e-5)
    with pytest.raises(ValueError, match="the count of a repeat"):
        library.call(columns, rows, photo, stride(photo), 1.5, out, stride(out), None)


def test_a_c_project_cross_builds_for_arm_and_runs_under_qemu(tmp_path):
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_C_COMPILER": "aarch64-linux-gnu-gcc",
        "HALOKIT_SOURCE": ROOT,
        "HALOKIT_COMMAND": BIN / "halokit",
    }
    defines = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", "-S", Path(__file__).parent / "camera", "-B", tmp_path, *defines], check=True)
    subprocess.run(["cmake", "--build", tmp_path], check=True)
    assert max(path.stat().st_size for path in tmp_path.glob("*.halokit/*.a")) <= MOST_BYTES["cpu"]
    assert ".4s" in subprocess.check_output(["aarch64-linux-gnu-objdump", "-d", tmp_path / "camera"], text=True)

    for rows, columns in SIZES:
        photo = random_image((rows, columns, 3), "uint8")
        command = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", tmp_path / "camera", str(columns), str(rows)]
        given = subprocess.check_output(command, input=photo.tobytes())
        blurred, sharp, turned = np.frombuffer(given, np.uint8).reshape(3, *photo.shape)
        smooth = ndimage.gaussian_filter(photo / 1.0, (2, 2, 0))
        assert_rounds_to(blurred, smooth, 0.5)
        assert_rounds_to(sharp, photo + 1.5 * (photo - smooth))
        assert_rounds_to(turned, rotated(photo, 12, photo.shape, 1, 0), 0.25)


@pytest.fixture
def cuda_build():
    if b"halokit_direct_general_float32_cuda" not in (BIN.resolve().parent / "lib" / "libhalokit.a").read_bytes():
        pytest.skip("this build has no CUDA")


@pytest.mark.usefixtures("cuda_build")
def test_a_block_that_no_gpu_can_launch_is_refused(halokit):
    knobs = ["--knob", "group=0", "--knob", "tile_width=2048"]
    done = halokit("specialize", "reconstruct", *knobs, "--target", "cuda", "--budget", 0, "--emit", "out", status=1)
    assert re.search(r"a block of \d+ threads, but CUDA's limit is 1024", done.stderr)
    assert not list(Path("out").iterdir())


@pytest.mark.usefixtures("cuda_build")
def test_a_pipeline_compiles_for_a_gpu_that_is_not_here(halokit):
    pipeline = ROOT / "apps" / "examples" / "unsharp.hkp"
    halokit("specialize", "pipeline", pipeline, "--device", "cuda", "--emit", "out", "--name", "unsharp")
    assert "void* stream" in Path("out/unsharp.h").read_text()
    assert b".target sm_75" in Path("out/libunsharp.a").read_bytes()


@pytest.mark.usefixtures("cuda_build")
@pytest.mark.parametrize("target", ["cuda", "arm-64-linux-cuda"])
def test_a_library_for_cuda_has_its_ptx_and_is_under_a_megabyte(halokit, target):
    problem = ["--size", "1920x1080", "--kernel", "random:7x7", "--budget", 0]
    halokit("specialize", "convolve", *problem, "--target", target, "--emit", ".", "--name", "kernel")
    archive = Path("libkernel.a").read_bytes()
    assert b".target sm_75" in archive
    assert len(archive) <= MOST_BYTES["cuda"]
    Path("main.c").write_text('#include "kernel.h"\nint main(void) { return kernel(0, 1, 1, 1, 0, 1, 0); }')
    subprocess.run(
        ["aarch64-linux-gnu-gcc" if "arm" in target else "cc", "main.c", "libkernel.a", "-lpthread", "-ldl"], check=True
    )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("specialize convolve --kernel edge --emit x --target riscv-64-linux", "is not supported"),
        ("specialize convolve --kernel edge --emit x --target x86-64-windows", "is not supported"),
        ("specialize convolve --kernel edge --emit x --target host-opencl", "is not supported"),
        ("specialize convolve --kernel edge --emit x --target arm-64-linux-fast", "is not supported"),
        ("specialize reconstruct --emit x --target arm-64-linux", "for Arm there are"),
        ("explore convolve --size 9x9 --kernel edge --target arm-64-linux", "only for `specialize --emit`"),
    ],
)
def test_what_cannot_be_built_is_refused_in_one_line(halokit, command, cause):
    [line] = halokit(*command.split(), status=1).stderr.splitlines()
    assert cause in line
    assert not list(Path().iterdir())
