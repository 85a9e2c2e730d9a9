import struct
from pathlib import Path

import pytest
from conftest import noise
from PIL import Image, ImageOps


def save(mode="RGB", **options):
    Image.fromarray(noise((21, 35, 3))).convert(mode).save("a.jpg", **options)
    return Path("a.jpg").read_bytes()


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0, "restart_marker_blocks": 2}])
@pytest.mark.parametrize(("mode", "given"), [("L", "L"), ("RGB", "RGB"), ("CMYK", "RGB")])
def test_as_pillow_saves(reader, mode, given, options):
    save(mode, **options)
    reader.check("a.jpg", Image.open("a.jpg").convert(given))


@pytest.mark.parametrize("endian", "<>")
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_obeyed(reader, orientation, endian):
    exif = Image.Exif()
    exif.endian = endian
    exif.update({0x10F: "maker", 0x112: orientation})
    save(exif=exif)
    reader.check("a.jpg", ImageOps.exif_transpose(Image.open("a.jpg")))


@pytest.mark.parametrize("ending", [b"", b"\xff\xd9"])
@pytest.mark.parametrize("progressive", [False, True])
def test_missing_data_is_not_made_up(reader, progressive, ending):
    Path("a.jpg").write_bytes(save(progressive=progressive)[:-50] + ending)
    reader.refuses("a.jpg", "remature end")


@pytest.mark.parametrize(("side", "cause"), [(30_000, "truncated"), (65_000, "over the limit")])
def test_a_header_that_claims_too_much(reader, side, cause):
    Path("a.jpg").write_bytes(save().replace(struct.pack(">BHH", 8, 21, 35), struct.pack(">BHH", 8, side, side)))
    reader.refuses("a.jpg", cause)
