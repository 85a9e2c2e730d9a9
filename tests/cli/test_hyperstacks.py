"""The axes and the scale of ImageJ's, OME's and tifffile's stacks are obeyed, and written again."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import real_data
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

RANDOM = np.random.default_rng(27)
EXTENTS = {"T": 5, "Z": 4, "C": 2, "Y": 20, "X": 24}
SCALES = {
    "imagej": {"unit": "um", "spacing": 1.5, "finterval": 0.1},
    "ome": {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 1.5, "Name": "a <cell> & µ"},
    "shaped": {"note": "a cell"},
}


def save(path, array, axes, kind, **options):
    options = {"photometric": "minisblack", "resolution": (4, 4), **options}
    tifffile.imwrite(
        path, array, imagej=kind == "imagej", ome=kind == "ome", metadata={"axes": axes, **SCALES[kind]}, **options
    )
    return array


def stack(axes, kind, **options):
    return save("in.tif", RANDOM.integers(0, 999, [EXTENTS[a] for a in axes], np.uint16), axes, kind, **options)


def load(path):
    with tifffile.TiffFile(path) as file:
        [series] = file.series
        scale = file.imagej_metadata or (file.shaped_metadata or [None])[0]
        if file.is_ome:
            image = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]
            scale = {**image["Pixels"], **image}
        return series.asarray(), series.axes, scale, file.pages.first.resolution


def blurred(array, axes, along):
    return ndimage.gaussian_filter(np.float32(array), [axis in along for axis in axes], mode="reflect")


KINDS = [("imagej", "ZCYX"), ("imagej", "TZCYX"), ("ome", "CTZYX"), ("ome", "ZCYX"), ("shaped", "ZTCYX")]


@pytest.mark.parametrize(("sigma", "along"), [("1", "YX"), ("1,1,1", "ZYX")])
@pytest.mark.parametrize(("kind", "axes"), KINDS)
def test_a_filtered_hyperstack_keeps_its_axes_and_scale(halokit, kind, axes, sigma, along):
    array = stack(axes, kind)
    assert not halokit("gaussian", "in.tif", "out.tif", "--sigma", sigma).stderr
    result, letters, scale, resolution = load("out.tif")
    assert (letters, resolution) == (axes, (4, 4))
    assert {key: scale[key] for key in SCALES[kind]} == SCALES[kind]
    assert_allclose(result, blurred(array, axes, along), atol=1e-3, strict=True)
    halokit("gaussian", "in.tif", "out.npy", "--sigma", sigma)
    assert_array_equal(np.load("out.npy"), result, strict=True)


@pytest.mark.parametrize("kind", ["imagej", "shaped"])
@pytest.mark.parametrize("shape", [(2, 600, 500), (3, 2, 5)])
def test_the_samples_of_a_described_stack_adjoin_as_imagej_expects(halokit, kind, shape):
    array = save("in.tif", np.float32(RANDOM.random(shape)), "CYX", kind, byteorder=">")
    halokit("convolve", "in.tif", "out.tif", "--kernel", "identity")
    assert_array_equal(load("out.tif")[0], array)
    assert array.tobytes() in Path("out.tif").read_bytes()


@pytest.mark.parametrize(("kind", "spacing"), [("imagej", "spacing"), ("ome", "PhysicalSizeZ")])
def test_a_resized_volume_has_a_new_scale(halokit, kind, spacing):
    stack("ZCYX", kind)
    halokit("warp", "in.tif", "out.tif", "--size", "12x40x2")
    result, axes, scale, resolution = load("out.tif")
    assert (result.shape, axes, resolution, scale[spacing]) == ((2, 2, 40, 12), "ZCYX", (2, 8), 3)
    assert kind != "ome" or (scale["PhysicalSizeX"], scale["PhysicalSizeY"]) == (0.5, 0.125)


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_a_scale_that_a_warp_makes_false_is_dropped_and_named_once(halokit, kind):
    stack("ZCYX", kind)
    np.savetxt("tilt.txt", [[1, 0, 0], [0, 1, 0], [0.01, 0, 1]])
    assert halokit("warp", "in.tif", "out.tif", "--matrix", "tilt.txt").stderr.count("pixel size") == 1
    _, axes, scale, resolution = load("out.tif")
    assert (axes, resolution) == ("ZCYX", (1, 1))
    assert not {"unit", "spacing", "PhysicalSizeX"} & set(scale)


def test_a_calibration_of_values_holds_for_a_mean_only(halokit):
    tifffile.imwrite("in.tif", np.ones((5, 6), "u2"), imagej=True, metadata={"cf": 0, "c0": -5, "c1": 2})
    halokit("convolve", "in.tif", "mean.tif", "--kernel", "box:3")
    assert load("mean.tif")[2]["c0"] == -5
    for options in ["--kernel", "sobel-x"], ["--kernel", "box:3", "--normalize"]:
        assert "calibration of values" in halokit("convolve", "in.tif", "out.tif", *options).stderr
        assert "c0" not in load("out.tif")[2]


def test_a_microscopes_scale_goes_into_png(halokit):
    stack("YX", "imagej")
    halokit("median", "in.tif", "out.png", "--size", "3")
    assert_allclose(Image.open("out.png").info["dpi"], [4e6 * 0.0254] * 2)


@pytest.mark.parametrize("axes", ["ZYX", "CYX", "TCYX"])
def test_three_planes_that_tifffile_stores_as_colours(halokit, axes):
    array = np.float32(RANDOM.random((2, 3, 8, 9)[-len(axes) :]))
    save("in.tif", array, axes, "shaped", photometric="rgb", planarconfig="separate")
    halokit("gaussian", "in.tif", "out.tif", "--sigma", "1,1,1" if "Z" in axes else "1")
    result, letters, *_ = load("out.tif")
    assert letters == axes
    assert_allclose(result, blurred(array, axes, "ZYX"), atol=1e-6)


@pytest.mark.parametrize("kind", ["ome", "shaped"])
def test_series_that_are_alike_stay_apart(halokit, kind):
    arrays = np.float32(RANDOM.random((2, 4, 2, 6, 7)))
    with tifffile.TiffWriter("in.tif", ome=kind == "ome") as file:
        for array in arrays:
            file.write(array, photometric="minisblack", metadata={"axes": "ZCYX"})
    halokit("gaussian", "in.tif", "out.tif", "--sigma", "1,1,1")
    for index, array in enumerate(arrays):
        assert_allclose(tifffile.imread("out.tif", series=index), blurred(array, "ZCYX", "ZYX"), atol=1e-6)


def test_the_letters_of_an_array_go_into_tiff(halokit):
    np.save("in.npy", RANDOM.random((2, 5, 6, 7)))
    halokit("convolve", "in.npy", "out.tif", "--kernel", "identity", "--axes", "tzyx")
    result, axes, *_ = load("out.tif")
    assert axes == "TZYX"
    assert_array_equal(result, np.load("in.npy"))


def test_volumes_need_a_z(halokit):
    array = stack("TCYX", "imagej")
    command = ["gaussian", "in.tif", "out.tif", "--sigma", "1,1,1"]
    assert "5 t by 2 c; --axes says which is z" in halokit(*command, status=1).stderr
    assert "as in --axes tcyx" in halokit(*command, "--axes", "zyx", status=1).stderr
    halokit(*command, "--axes", "zcyx")
    result, axes, *_ = load("out.tif")
    assert axes == "TCYX"
    assert_allclose(result, blurred(array, axes, "TYX"), atol=1e-3)


TEXTURE = ndimage.gaussian_filter(RANDOM.random((48, 64)), 1.2, mode="wrap")
TRACK = ["--box", "20,16,15,15", "--search", "10,10"]


def film(axes):
    """Channel c moves by 1 + c a frame along x, and slice z by z along y."""
    frames = [[[np.roll(TEXTURE, (t * z, t * (1 + c)), (0, 1)) for c in range(2)] for z in range(2)] for t in range(5)]
    kept = "".join(axis for axis in "TZCYX" if axis in axes)
    array = np.float32(frames)[tuple(slice(None) if axis in axes else 0 for axis in "TZC")]
    return array.transpose([kept.index(axis) for axis in axes])


def steps(done):
    rows = np.genfromtxt(io.StringIO(done.stdout), delimiter=",", names=True)
    return np.rint([rows["x"] - rows["x"][0], rows["y"] - rows["y"][0]]).T.tolist()


def moves(x, y):
    return [[x * t, y * t] for t in range(5)]


@pytest.mark.parametrize("command", [["track", *TRACK], ["register"]])
@pytest.mark.parametrize(("kind", "axes"), [("imagej", "TZCYX"), ("ome", "CTZYX"), ("shaped", "ZCTYX")])
def test_a_film_is_one_channel_of_one_slice(halokit, command, kind, axes):
    save("in.tif", film(axes), axes, kind)
    assert "--channel N and --slice N" in halokit(*command, "in.tif", status=1).stderr
    assert "choose with --slice N" in halokit(*command, "in.tif", "--channel", 0, status=1).stderr
    assert "2 channels, counted from 0" in halokit(*command, "in.tif", "--channel", 2, status=1).stderr
    done = halokit(*command, "in.tif", "--channel", 1, "--slice", 1)
    assert (steps(done), done.stderr) == (moves(2, 1), "")


def test_piv_pairs_the_times_of_a_channel(halokit):
    save("in.tif", film("TCYX")[:2], "TCYX", "imagej")
    assert "--channel" in halokit("piv", "in.tif", "--windows", 32, status=1).stderr
    field = halokit("piv", "in.tif", "--windows", "32,32", "--channel", 1).stdout
    assert_allclose(np.genfromtxt(io.StringIO(field), delimiter=",", names=True)["u"], 2, atol=0.2)


def test_channels_in_files_arrays_and_colours(halokit):
    array = film("TCYX")
    Path("files").mkdir()
    for t, frame in enumerate(array):
        save(f"files/{t}.tif", frame, "CYX", "imagej")
    np.save("in.npy", array)
    assert "--channel" in halokit("track", "files", *TRACK, status=1).stderr
    assert "2 channels; if they are times" in halokit("track", "files/0.tif", *TRACK, status=1).stderr
    assert "--channel chooses" in halokit("track", "in.npy", "--axes", "tcyx", *TRACK).stderr
    for source in ["files"], ["in.npy", "--axes", "tcyx"]:
        assert steps(halokit("track", *source, *TRACK, "--channel", 1)) == moves(2, 0)


def test_a_lone_axis_of_slices_is_taken_as_time_aloud(halokit):
    save("in.tif", film("TYX"), "ZYX", "imagej")
    done = halokit("track", "in.tif", *TRACK)
    assert steps(done) == moves(1, 0)
    assert "5 slices, but are taken as times" in done.stderr
    assert not halokit("track", "in.tif", *TRACK, "--axes", "tyx").stderr


def test_axes_without_names_must_be_named(halokit):
    tifffile.imwrite("in.tif", film("TCYX"), photometric="minisblack")
    assert "time is ambiguous" in halokit("track", "in.tif", *TRACK, status=1).stderr
    assert steps(halokit("track", "in.tif", *TRACK, "--axes", "tcyx", "--channel", 1)) == moves(2, 0)


def test_ome_may_place_its_planes_against_its_stated_order(halokit):
    array = film("CTYX")
    planes = "".join(f'<TiffData IFD="{5 * c + t}" FirstC="{c}" FirstT="{t}"/>' for t, c in np.ndindex(5, 2))
    pixels = f'DimensionOrder="XYCZT" Type="float" SizeX="64" SizeY="48" SizeC="2" SizeZ="1" SizeT="5">{planes}'
    description = f'<?xml version="1.0"?><OME><Image ID="Image:0"><Pixels {pixels}</Pixels></Image></OME>'
    tifffile.imwrite("in.tif", array.reshape(10, 48, 64), description=description, metadata=None)
    assert steps(halokit("track", "in.tif", *TRACK, "--channel", 1)) == moves(2, 0)


def test_register_aligns_all_channels_by_the_chosen_one(halokit):
    array = save("in.tif", film("TCYX"), "TCYX", "imagej")
    halokit("register", "in.tif", "--channel", 0, "--aligned", "out.tif", "--interpolation", "nearest")
    result, axes, _, resolution = load("out.tif")
    assert (axes, resolution) == ("TCYX", (4, 4))
    for t in range(5):
        assert_array_equal(result[t, ..., : 64 - t], array[t, ..., t:])


def test_a_sequence_of_two_series_says_so(halokit):
    array = film("TYX")
    with tifffile.TiffWriter("two.tif") as file, tifffile.TiffWriter("one.tif") as single:
        for part in array, array[:2]:
            file.write(part)
        for frame in array:
            single.write(frame)
    assert "it holds 2 series" in halokit("track", "two.tif", *TRACK).stderr
    assert not halokit("track", "one.tif", *TRACK).stderr
    tifffile.imwrite("cut.tif", array, description="ImageJ=1.54\nchannels=2\nframes=4\n", metadata=None)
    assert "5 pages, but its description has 4 t by 2 c" in halokit("track", "cut.tif", *TRACK).stderr
    for pattern in "t{t}_c{c}", "c{c}_t{t}", "{t}{name}", "{name}{t}", "plain{t}":
        folder = Path(pattern)
        folder.mkdir()
        for t, c in np.ndindex(5, 2):
            np.save(folder / pattern.format(t=t, c=c, name=["gfp", "red"][c]), array[t])
        assert ("two series" in halokit("register", folder).stderr) == (pattern != "plain{t}")


def test_piv_does_not_advise_pairing_a_series_with_itself(halokit):
    Path("run").mkdir()
    for number in range(1, 5):
        np.save(f"run/frameA_00{number}", np.roll(TEXTURE, 9 * number, 0))
        np.save(f"run/frameB_00{number}", np.roll(TEXTURE, (9 * number, 2), (0, 1)))
    command = ["piv", "run", "--windows", "32,32", "--ensemble"]
    refusal = halokit(*command, status=1).stderr
    assert "--pairs halves" in refusal
    assert "--allow-gaps" not in refusal
    assert "two series" in halokit(*command, "--allow-gaps").stderr
    field = np.genfromtxt(io.StringIO(halokit(*command, "--pairs", "halves").stdout), delimiter=",", names=True)
    assert_allclose(field["u"], 2, atol=0.2)


@pytest.mark.parametrize("name", ["xy_8bit_labels__five_objects.tif", "xyc_8bit__cyto_nuclei.tif"])
def test_real_imagej_files_give_their_counts(halokit, name):
    shutil.copy(real_data("saved") / name, "in.tif")
    halokit("median", "in.tif", "out.tif", "--size", "1")
    given, result = load("in.tif"), load("out.tif")
    assert_array_equal(result[0], given[0], strict=True)
    assert result[1] == given[1]
    assert result[3] == given[3]
