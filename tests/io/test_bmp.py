import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import noise
from PIL import Image

GREYS = bytes(value for index in range(16) for value in [10 * index] * 3 + [0])


def bmp(columns, rows, bits, data, compression=0, table=b"", header_size=40):
    header = struct.pack("<IiiHHI20x", header_size, columns, rows, 1, bits, compression) + table
    header = header.ljust(header_size, b"\0")
    Path("a.bmp").write_bytes(struct.pack("<2s8xI", b"BM", 14 + len(header)) + header + data)
    return "a.bmp"


@pytest.mark.parametrize(("mode", "given"), [("1", "L"), ("L", "L"), ("P", "RGB"), ("RGB", "RGB"), ("RGBA", "RGB")])
def test_as_pillow_saves(reader, mode, given):
    Image.fromarray(noise((21, 35, 3))).convert(mode).save("a.bmp")
    reader.check("a.bmp", Image.open("a.bmp").convert(given))


@pytest.mark.parametrize(
    ("rows", "bits", "compression", "data"),
    [
        (2, 4, 0, b"\x45\x60\0\0\x11\x10\0\0"),
        (-2, 8, 0, b"\1\1\1\0\4\5\6"),
        (2, 8, 1, b"\0\3\4\5\6\0\0\0\3\1\0\1"),
        (2, 8, 1, b"\0\4\4\5\6\0\0\0\4\1\0\0\0\1"),
        (2, 4, 2, b"\2\x45\1\x60\0\0\0\3\x11\x10\0\1"),
    ],
)
def test_indices_however_they_are_coded(reader, rows, bits, compression, data):
    reader.check(bmp(3, rows, bits, data, compression, GREYS), np.uint8([[10, 10, 10], [40, 50, 60]]))


def test_pixels_that_runs_skip_take_the_first_colour(reader):
    reader.check(bmp(3, 2, 8, b"\0\2\1\1\1\7\0\1", 1, GREYS), np.uint8([[0, 70, 0], [0, 0, 0]]))


def test_the_os2_header(reader):
    Path("a.bmp").write_bytes(struct.pack("<2s8xIIHHHH", b"BM", 32, 12, 2, 1, 1, 1) + b"\1\2\3\4\5\6\x80\0\0\0")
    reader.check("a.bmp", np.uint8([[[6, 5, 4], [3, 2, 1]]]))


def test_sixteen_bits(reader):
    data = noise((6, 8), np.uint16).tobytes()
    reader.check(bmp(8, 6, 16, data), Image.open("a.bmp"))
    reader.check(bmp(8, 6, 16, data, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F)), Image.open("a.bmp"))


@pytest.mark.parametrize("header_size", [56, 108, 124])
def test_a_mask_gives_opacity(reader, header_size):
    pixels, masks = noise((3, 5, 4)), struct.pack("<4I", 0xFF, 0xFF00, 0xFF0000, 0xFF000000)
    reader.check(bmp(5, -3, 32, pixels.tobytes(), 3, masks, header_size), pixels, alpha=True)


def test_ten_bit_channels_keep_their_counts(reader):
    masks = struct.pack("<3I", 1023 << 20, 1023 << 10, 1023)
    reader.check(bmp(1, 1, 32, struct.pack("<I", 1000 << 20 | 1 << 10 | 300), 3, masks), np.uint16([[[1000, 1, 300]]]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((4, 4, 24, bytes(47)), "truncated"),
        ((3, 2, 8, b"\3\1\0\0", 1, GREYS), "truncated"),
        ((80_000, 80_000, 8, b"\0\1", 1, GREYS), "truncated"),
        ((100_000, 100_000, 24, b""), "over the limit"),
        ((3, 1, 8, b"\5\1\0\1", 1, GREYS), "passes the end"),
        ((1, 1, 8, b"\x10\0\0\0", 0, GREYS), "outside its palette"),
        ((1, 1, 32, bytes(4), 3, bytes(12)), "mask"),
        ((1, 1, 0, bytes(4), 5), "compression 5"),
    ],
)
def test_a_broken_file_is_refused(reader, arguments, cause):
    reader.refuses(bmp(*arguments), cause)
