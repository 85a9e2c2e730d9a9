import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import noise
from PIL import Image, ImageOps


def patch_tags(path, **values):
    with tifffile.TiffFile(path, mode="r+") as file:
        for name, value in values.items():
            file.pages[0].tags[name].overwrite(value)


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize(
    ("stored", "given"),
    [(kind, kind) for kind in ["u1", "u2", "i2", "f4", "f8"]]
    + [("i1", "i2"), ("f2", "f4"), ("u4", "f8"), ("i4", "f8"), ("u8", "f8"), ("i8", "f8")],
)
def test_every_type(reader, stored, given, byteorder):
    image = noise((9, 13), stored)
    tifffile.imwrite("a.tif", image, byteorder=byteorder)
    reader.check("a.tif", image.astype(given))


@pytest.mark.parametrize("planar", ["contig", "separate"])
@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"rowsperstrip": 8, "bigtiff": True},
        {"tile": (16, 32), "byteorder": ">"},
        {"tile": (64, 64), "compression": "zlib", "predictor": True},
        {"rowsperstrip": 5, "compression": "lzma"},
    ],
)
def test_every_layout(reader, layout, planar):
    image = noise((37, 45, 5), np.uint16)
    stored = np.moveaxis(image, 2, 0) if planar == "separate" else image
    tifffile.imwrite("a.tif", stored, photometric="minisblack", planarconfig=planar, **layout)
    reader.check("a.tif", image)


@pytest.mark.parametrize(
    ("mode", "compression", "given"),
    [
        ("1", "group4", "L"),
        ("L", "packbits", "L"),
        ("LA", "tiff_lzw", "LA"),
        ("RGBA", "tiff_lzw", "RGBA"),
        ("P", "raw", "RGB"),
        ("RGB", "jpeg", "RGB"),
        ("YCbCr", "jpeg", "RGB"),
        ("CMYK", "raw", "RGB"),
    ],
)
def test_as_pillow_saves(reader, mode, compression, given):
    Image.fromarray(noise((21, 35, 4 if "A" in mode else 3))).convert(mode).save("a.tif", compression=compression)
    reader.check("a.tif", Image.open("a.tif").convert(given), alpha="A" in mode)


@pytest.mark.parametrize("bits", [2, 4, 10, 12, 14])
def test_packed_samples(reader, bits):
    image = noise((5, 7), np.uint16) >> (16 - bits)
    rows = np.packbits((image[..., None] >> np.arange(bits)[::-1] & 1).reshape(5, -1), axis=1)
    tifffile.imwrite("a.tif", rows, metadata=None)
    patch_tags("a.tif", ImageWidth=7, BitsPerSample=bits)
    reader.check("a.tif", image if bits > 8 else np.uint8(image * (255 // (2**bits - 1))))


@pytest.mark.parametrize(("byteorder", "samples"), [("<", [3, 2, 1, 0, 0, 255]), (">", [1, 2, 3, 255, 0, 0])])
def test_samples_of_three_bytes(reader, byteorder, samples):
    tifffile.imwrite("a.tif", np.uint8([samples]), metadata=None, byteorder=byteorder)
    patch_tags("a.tif", ImageWidth=2, BitsPerSample=24)
    reader.check("a.tif", np.float64([[0x010203, 0xFF0000]]))


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535), (np.int16, -1), (np.float32, 1)])
def test_white_is_zero_is_inverted_at_full_depth(reader, dtype, white):
    image = noise((5, 7), dtype)
    tifffile.imwrite("a.tif", image, photometric="miniswhite")
    reader.check("a.tif", white - image)


@pytest.mark.parametrize("scale", [1, 256, 257])
def test_a_grey_palette_gives_a_grey_image(reader, scale):
    indices, greys = noise((5, 7)), np.arange(256, dtype=np.uint16)[::-1]
    tifffile.imwrite("a.tif", indices, colormap=np.stack([greys * scale] * 3))
    reader.check("a.tif", 255 - indices)


def test_premultiplied_opacity_is_made_straight(reader):
    tifffile.imwrite(
        "a.tif", np.uint8([[[10, 20, 51, 51], [0, 0, 0, 0]]]), photometric="rgb", extrasamples=["assocalpha"]
    )
    reader.check("a.tif", np.uint8([[[50, 100, 255, 51], [0, 0, 0, 0]]]), alpha=True)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_obeyed(reader, orientation, mode):
    picture = Image.fromarray(noise((5, 7, 3)))
    picture.convert(mode).save("a.tif", tiffinfo={0x112: orientation})
    picture.getexif()[0x112] = orientation
    reader.check("a.tif", ImageOps.exif_transpose(picture))


def test_pages_may_differ_and_thumbnails_are_not_pages(reader):
    pages = [noise((8, 9)), noise((3, 5), np.float32)]
    with tifffile.TiffWriter("a.tif") as file:
        for page in pages:
            file.write(page[::2, ::2], subfiletype=1)
            file.write(page)
    reader.check("a.tif", *pages)


@pytest.mark.parametrize("one_directory", [False, True])
def test_an_imagej_stack(reader, one_directory):
    stack = noise((5, 20, 30), np.uint16)
    tifffile.imwrite("a.tif", stack, imagej=True, truncate=one_directory, byteorder=">")
    reader.check("a.tif", *stack)
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:4000])
    reader.refuses("a.tif", "truncated")


def test_one_page_that_kept_the_description_of_its_stack(reader):
    image = noise((20, 30))
    Image.fromarray(image).save("a.tif", description="ImageJ=1.54\nimages=5\n")
    reader.check("a.tif", image)


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"tile": (16, 16)}])
@pytest.mark.parametrize("pages", [1, 2])
def test_a_truncated_file_is_refused(reader, options, pages):
    tifffile.imwrite("a.tif", noise((pages, 64, 64)), **options)
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:-1000])
    reader.refuses("a.tif", "truncated")


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(("side", "cause"), [(80_000, "truncated"), (100_000, "over the limit")])
def test_a_header_that_claims_too_much(reader, side, cause, compression):
    tifffile.imwrite("a.tif", noise((4, 5)), compression=compression, metadata=None)
    patch_tags("a.tif", ImageWidth=side, ImageLength=side, RowsPerStrip=side)
    reader.refuses("a.tif", cause)


def test_pages_that_form_a_loop_are_refused(reader):
    tifffile.imwrite("a.tif", noise((4, 5)))
    content = bytearray(Path("a.tif").read_bytes())
    first, tags = struct.unpack_from("<IH", content, 4)
    struct.pack_into("<I", content, first + 2 + 12 * tags, first)
    Path("a.tif").write_bytes(content)
    reader.refuses("a.tif", "broken")


def test_complex_samples_are_refused(reader):
    tifffile.imwrite("a.tif", np.ones((4, 5), np.complex64))
    reader.refuses("a.tif", "complex")


@pytest.mark.parametrize("kind", [{"imagej": True}, {"extratags": [(33550, "d", 3, (1.0, 1.0, 0.0))]}])
@pytest.mark.parametrize("display", ["palette", "miniswhite"])
def test_a_display_setting_leaves_counts_as_they_are(reader, kind, display):
    counts = noise((5, 7))
    tifffile.imwrite("a.tif", counts, **kind, colormap=noise((3, 256), np.uint16))
    patch_tags("a.tif", PhotometricInterpretation={"palette": 3, "miniswhite": 0}[display])
    reader.check("a.tif", counts)


@pytest.mark.parametrize("kind", ["tifffile", "MetaMorph"])
def test_planes_behind_one_directory(reader, kind):
    stack = noise((5, 20, 30), np.uint16)
    if kind == "tifffile":
        tifffile.imwrite("a.tif", stack, truncate=True)
    else:
        tifffile.imwrite("a.tif", stack[0], metadata=None, extratags=[(33629, "2I", 5, [1] * 10)])
        Path("a.tif").write_bytes(Path("a.tif").read_bytes() + stack[1:].tobytes())
    reader.check("a.tif", *stack)
    Path("a.tif").write_bytes(Path("a.tif").read_bytes()[:2000])
    reader.refuses("a.tif", "truncated")


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("no_data", [None, -7])
def test_tiles_that_a_sparse_file_leaves_out(reader, no_data, compression):
    tile, expected = noise((16, 16), np.int16), np.full((30, 320), no_data or 0, np.int16)
    expected[:16, :16] = tile
    tiles = (tile if index == 0 else None for index in range(40))
    tags = [(42113, "s", 0, str(no_data))] if no_data else []
    tifffile.imwrite(
        "a.tif", tiles, shape=(30, 320), dtype="i2", tile=(16, 16), extratags=tags, compression=compression
    )
    reader.check("a.tif", expected)


@pytest.mark.parametrize("share", [1, 0.5, 0.1])
@pytest.mark.parametrize(
    ("compression", "tags"),
    [("tiff_adobe_deflate", {}), ("tiff_adobe_deflate", {317: 2}), ("tiff_lzw", {}), ("jpeg", {})],
)
@pytest.mark.parametrize("levels", [4, 256])
def test_a_block_that_ends_in_zeros_is_refused(reader, compression, tags, share, levels):
    Image.fromarray(np.uint8(noise((64, 64)) // (256 // levels))).save("a.tif", compression=compression, tiffinfo=tags)
    with tifffile.TiffFile("a.tif") as file:
        [offset], [size] = file.pages.first.dataoffsets, file.pages.first.databytecounts
    content, lost = bytearray(Path("a.tif").read_bytes()), int(max(share * size, 20))
    content[offset + size - lost : offset + size] = bytes(lost)
    Path("a.tif").write_bytes(content)
    reader.refuses("a.tif", "broken")
