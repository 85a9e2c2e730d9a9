import struct
from pathlib import Path

import numpy as np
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


@pytest.mark.parametrize("kept_at_end", [0, 2, 3000])
@pytest.mark.parametrize("progressive", [False, True])
def test_zeros_in_place_of_data_are_refused(reader, progressive, kept_at_end):
    Image.fromarray(noise((128, 128, 3))).save("a.jpg", quality=95, progressive=progressive)
    content = bytearray(Path("a.jpg").read_bytes())
    lost = slice(len(content) // 2, len(content) - kept_at_end)
    content[lost] = bytes(len(content[lost]))
    Path("a.jpg").write_bytes(content)
    reader.refuses("a.jpg", "broken")


def test_padding_before_the_end_is_no_damage(reader):
    Image.fromarray(noise((32, 32))).save("a.jpg")
    expected = np.array(Image.open("a.jpg"))
    Path("a.jpg").write_bytes(Path("a.jpg").read_bytes()[:-2] + bytes(500) + b"\xff\xd9")
    reader.check("a.jpg", expected)
