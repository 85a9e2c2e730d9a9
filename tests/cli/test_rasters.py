"""No-data, masks and georeferencing."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import real_data
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

RANDOM = np.random.default_rng(3)
NOTES = '<GDALMetadata><Item name="STATISTICS_MEAN">5</Item><Item name="SCALE" role="scale">2</Item></GDALMetadata>'


def geo_tags(no_data=None, is_point=False):
    tags = [
        (33550, "d", 3, (30.0, 20.0, 0.0)),
        (33922, "d", 6, (1.0, 2.0, 0.0, 500030.0, 3999960.0, 0.0)),
        (34735, "H", 12, (1, 1, 0, 2, 1025, 0, 1, 2 if is_point else 1, 3072, 0, 1, 32633)),
        (34737, "s", 0, "UTM 33N|"),
        (42112, "s", 0, NOTES),
    ]
    return tags + ([] if no_data is None else [(42113, "s", 0, str(no_data))])


def save(array, no_data=None, is_point=False, **options):
    tifffile.imwrite("in.tif", array, extratags=geo_tags(no_data, is_point), metadata=None, **options)


def tags_of(path):
    with tifffile.TiffFile(path) as file:
        return {tag.code: tag.value for tag in file.pages.first.tags}


def plain(dtype, no_data):
    array = np.full((9, 11), 100, dtype)
    array[4, 5] = no_data
    save(array, no_data)
    return array


def with_gap(shape, rows, columns, value, dtype="f4"):
    array = np.full(shape, 100, dtype)
    array[rows, columns] = value
    return array


@pytest.mark.parametrize("byteorder", "<>")
def test_a_filtered_geotiff_keeps_its_place_and_no_data(halokit, byteorder):
    save(np.float32(RANDOM.random((9, 11))), -9999, byteorder=byteorder)
    assert not halokit("gaussian", "in.tif", "out.tif", "--sigma", 1).stderr
    given, result = tags_of("in.tif"), tags_of("out.tif")
    assert all(result[code] == given[code] for code in (33550, 33922, 34735, 34737, 42113))
    assert "SCALE" in result[42112]
    assert "STATISTICS" not in result[42112]
    assert "GDAL metadata" in halokit("edges", "in.tif", "out.tif").stderr
    assert 42112 not in tags_of("out.tif")


@pytest.mark.parametrize(
    ("dtype", "no_data"), [("f4", -9999), ("f4", -3.4e38), ("i2", -32768), ("u1", 0), ("f4", np.nan)]
)
def test_no_data_is_no_data(halokit, dtype, no_data):
    array = plain(dtype, no_data)
    box = ["convolve", "in.tif", "out.tif", "--kernel", "box:3", "--border", "nearest"]
    halokit(*box)
    assert_allclose(tifffile.imread("out.tif"), with_gap((9, 11), slice(3, 6), slice(4, 7), no_data), rtol=1e-6)
    assert_array_equal(float(tags_of("out.tif")[42113]), no_data)
    halokit(*box, "--nan", "skip")
    assert_allclose(tifffile.imread("out.tif"), array, rtol=1e-6)
    halokit(*box, "--nan", "skip", "--mode", "valid")
    assert_allclose(tifffile.imread("out.tif"), array[1:-1, 1:-1], rtol=1e-6)
    halokit("median", "in.tif", "out.tif", "--size", 3, "--nan", "skip")
    assert_array_equal(tifffile.imread("out.tif"), array, strict=True)
    assert "no-data value" in halokit("box", "in.tif", "out.npy", "--size", 3, "--nan", "skip").stderr
    assert_allclose(np.load("out.npy"), with_gap((9, 11), 4, 5, np.nan), rtol=1e-6)


def test_a_volume_has_gaps_too(halokit):
    array = with_gap((5, 6, 7), 2, 3, -1, "i2")
    tifffile.imwrite("in.tif", array, extratags=[(42113, "s", 0, "-1", True)], metadata={"axes": "ZYX"})
    halokit("box", "in.tif", "out.tif", "--size", "3x3x3", "--nan", "skip")
    assert_allclose(tifffile.imread("out.tif"), array, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_no_result_turns_into_no_data(halokit, dtype):
    plain("u1", 0)
    halokit("convolve", "in.tif", "out.tif", "--kernel", "sobel-x", "--border", "nearest", "--dtype", dtype)
    result = tifffile.imread("out.tif")
    assert (result[:3] != 0).all()
    assert result.max() <= 1
    assert result[4, 5] == 0


def test_a_type_without_room_for_the_value_gets_a_mask(halokit):
    plain("f4", -9999)
    halokit("box", "in.tif", "out.tif", "--size", 3, "--nan", "skip", "--dtype", "uint16")
    assert 42113 not in tags_of("out.tif")
    assert_array_equal(tifffile.imread("out.tif", key=1), with_gap((9, 11), 4, 5, 0) > 0)


def test_normalizing_leaves_no_data_out(halokit):
    save(np.float32([[1, 2, 3, -9999]]), -9999)
    halokit("box", "in.tif", "out.tif", "--size", 1, "--normalize")
    assert_array_equal(tifffile.imread("out.tif"), [[0, 0.5, 1, -9999]])


def test_a_mask_is_obeyed_and_written_again(halokit):
    array, mask = with_gap((9, 11), 4, 5, 7, "u1"), with_gap((9, 11), 4, 5, 0) > 0
    with tifffile.TiffWriter("in.tif") as file:
        file.write(array, metadata=None)
        file.write(mask, photometric="mask", subfiletype=4, metadata=None)
    halokit("box", "in.tif", "out.tif", "--size", 3, "--nan", "skip")
    assert_allclose(tifffile.imread("out.tif", key=0), array, rtol=1e-6)
    assert_array_equal(tifffile.imread("out.tif", key=1), mask)


def test_png_and_text_declare_no_data(halokit):
    array = plain("u2", 9)
    halokit("box", "in.tif", "keyed.png", "--size", 3, "--nan", "skip")
    assert Image.open("keyed.png").info["transparency"] == 9
    assert_array_equal(Image.open("keyed.png"), array)
    np.savetxt("grid.asc", array, "%d", header="ncols 11\nnrows 9\ncellsize 30.5\nNODATA_value 9", comments="")
    for name in "keyed.png", "grid.asc":
        halokit("box", name, "out.npy", "--size", 3)
        assert_allclose(
            np.atleast_3d(np.load("out.npy"))[..., 0], with_gap((9, 11), slice(3, 6), slice(4, 7), np.nan), rtol=1e-6
        )


def test_other_commands_take_no_data_as_nan(halokit):
    array = np.float32(RANDOM.random((9, 11)))
    np.save("whole.npy", array)
    array[4, 5] = 1e6
    save(array, 1e6)
    assert float(halokit("corr2", "in.tif", "whole.npy", "--nan", "skip").stdout) == pytest.approx(1)
    assert "1000000" not in halokit("find-peaks", "in.tif", "--distance", 1).stdout
    Path("twice.hkp").write_text("halokit pipeline 1\ninput a: float32\noutput b = 2 * a\n")
    halokit("run", "twice.hkp", "in.tif", "out.tif")
    assert_array_equal(tifffile.imread("out.tif"), np.where(array < 2, 2 * array, 1e6))
    assert tags_of("out.tif")[33922] == tags_of("in.tif")[33922]


def ground_of(path, is_point):
    """Easting and northing of each pixel's centre."""
    tags = tags_of(path)
    rows, columns = np.indices(tifffile.imread(path).shape[:2]) + (0 if is_point else 0.5)
    if 34264 in tags:
        assert 33550 not in tags
        m = tags[34264]
        return np.dstack([m[0] * columns + m[1] * rows + m[3], m[4] * columns + m[5] * rows + m[7]])
    (width, height, _), (column, row, _, east, north, _) = tags[33550], tags[33922]
    return np.dstack([east + (columns - column) * width, north - (rows - row) * height])


@pytest.mark.parametrize("is_point", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "convolve --kernel box:4 --mode valid",
        "convolve --kernel box:3 --mode full --fill nan",
        "rotate --angle 30 --expand",
        "warp --shift 2.5,-1",
        "warp --size 15x12 --no-antialias",
        "warp --matrix shear.txt --size 20x20",
    ],
)
def test_what_a_pixel_shows_keeps_its_place_on_the_ground(halokit, command, is_point):
    np.savetxt("shear.txt", [[1, 0.3, 2], [0.1, 0.8, 1]])
    save(np.zeros((24, 30)), is_point=is_point)
    save(ground_of("in.tif", is_point), -1, is_point, photometric="minisblack", planarconfig="contig")
    halokit(*command.split(), "in.tif", "out.tif")
    result = tifffile.imread("out.tif")
    inside = ndimage.binary_erosion(result[..., 0] != -1)
    assert inside.sum() > 100
    assert_allclose(result[inside], ground_of("out.tif", is_point)[inside], rtol=0, atol=0.5)


def test_a_place_that_cannot_be_kept_is_named(halokit):
    plain("f4", -9999)
    np.save("map.npy", np.ones((3, 3)))
    assert "georeferencing" in halokit("warp", "in.tif", "out.tif", "--map", "map.npy", "map.npy").stderr
    assert not {33550, 33922, 34264, 34735} & set(tags_of("out.tif"))
    shutil.copy("in.tif", "second.tif")
    assert halokit("box", "in.tif", "second.tif", "to/", "--size", 3, "--format", "npy").stderr.count("georef") == 1


def test_real_geotiffs(halokit):
    source = real_data("saved") / "float_raster_with_nodata.tif"
    halokit("box", source, "out.tif", "--size", 3, "--nan", "skip")
    given, result = tifffile.imread(source), tifffile.imread("out.tif")
    present = given > -1e38
    assert_array_equal(result > -1e38, present)
    sums, counts = (ndimage.uniform_filter(np.float64(part), 3) for part in (given * present, present))
    assert_allclose(result[present], sums[present] / counts[present], rtol=1e-5)
    source = real_data("saved") / "goes.tif"
    halokit("median", source, "out.tif", "--size", 1)
    assert_array_equal(tifffile.imread("out.tif", key=0), Image.open(source))
    assert_array_equal(tifffile.imread("out.tif", key=1), tifffile.imread(source, key=1))
