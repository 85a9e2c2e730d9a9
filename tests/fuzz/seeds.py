"""Writes small valid files for each fuzzer to start from, into the folder given."""

import io
import struct
import sys
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, ImageCms, PngImagePlugin

RGB = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
GREY = RGB[..., 0]


def saved(write, *arguments, **options):
    file = io.BytesIO()
    write(file, *arguments, **options)
    return file.getvalue()


def pictures(kind, modes, **options):
    return [saved(Image.fromarray(RGB).convert(mode).save, kind, **options) for mode in modes]


def bmp(bits, compression, table, data):
    header = struct.pack("<IiiHHI20x", 40, 4, 2, 1, bits, compression) + table
    return struct.pack("<2s8xI", b"BM", 14 + len(header)) + header + data


def quarter_turn_exif():
    exif = Image.Exif()
    exif[0x112] = 6
    return exif


def png_text():
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Title", "text")
    chunks.add_itxt("XML:com.adobe.xmp", "<x/>")
    return chunks


PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
GEO_TAGS = [
    (33550, "d", 3, (1.0, 2.0, 0.0)),
    (33922, "d", 6, (0.0,) * 6),
    (34735, "H", 8, (1, 1, 0, 1, 1025, 0, 1, 2)),
    (42112, "s", 0, '<a><Item name="STATISTICS_MEAN"/></a>'),
    (42113, "s", 0, "7"),
    (33629, "2I", 1, (1, 1)),
]

SEEDS = {
    "pnm": [*pictures("ppm", ["1", "L", "RGB"]), b"P1 3 1 010", b"P2\n# a\n2 1 999\n7 998", b"P3 1 1 9 1 2 3"],
    "npy": [
        saved(np.save, order(array))
        for array in [*map(RGB.astype, ["?", "u1", ">i2", "f2", "<f8"]), RGB[0].astype("c8")]
        for order in (np.array, np.transpose)
    ],
    "text": [
        b"1 -0.5 3\n0.25 0 1/9 # note\n",
        b'\xef\xbb\xbfTitle\r\n"a, ""b""";\'=c\r\n0,25;1e-3\r\n',
        b"x\ty\n---\n1\t\xe2\x88\x922\nnan\tinf\n",
        b"k = [1 2 ...\n 3; 4 5 6]; % taps",
        b"np.array([[1, 2],\n [3, 4]], dtype=float32)",
        b"; a comment\nRadix=10;\nCoefData = -3,\n0,\n3;",
        b"/* a */\n#include <x>\nconst float h[2][2] = {{1, 2.f}, // b\n{3, 4}};",
        b"ncols 3\nNODATA_value -9\n1 2 3\n4 -9 6\n",
    ],
    "sheet": [
        b"X,CH1,Start,\nSecond,Volt,-3.5,\n" + b"".join(b"0.%d,%d,\n" % (i, i * i % 7) for i in range(9)) + b"End\n",
        b"Length,3,,1,2\nSource,CH1,,2,3\n,,,3,4\n",
        b'Rate;10\n;when;t_ms;v\n0;2026-01-02 23:59:59,5;10;1,5\n1;2026-01-03 00:00:00 AM;20;2;"a ""b"""\n',
        b'# time v\n1 "a b" 2\n#####\n2 c #NV\n',
    ],
    "riff": [
        b"RF64\0\0\0\0WAVE"
        + b"".join(
            name + struct.pack("<I", len(content)) + content
            for name, content in {
                b"ds64": struct.pack("<3Q", 0, 4, 2),
                b"fmt ": bytes(range(16)),
                b"bext": b"\2" * 602,
                b"data": bytes(4),
                b"cue ": b"\1" * 28,
                b"LIST": b"adtlltxt",
            }.items()
        )
    ],
    "png": [
        *pictures("png", ["1", "LA", "P", "RGB"], exif=quarter_turn_exif(), dpi=(300, 200)),
        *pictures("png", ["L"], transparency=3),
        *pictures("png", ["RGB"], icc_profile=PROFILE, pnginfo=png_text()),
    ],
    "bmp": [
        *pictures("bmp", ["1", "P", "RGB", "RGBA"]),
        bmp(8, 1, bytes(range(16)), b"\1\1\0\3\1\2\3\0\0\0\0\2\1\0\0\1"),
        bmp(4, 2, bytes(range(16)), b"\4\x12\0\0\0\3\x12\x30\0\1"),
        bmp(16, 3, struct.pack("<3I", 0xF800, 0x7E0, 0x1F), bytes(16)),
    ],
    "tiff": [
        *pictures("tiff", ["1", "LA", "CMYK", "YCbCr"], compression="packbits"),
        *pictures("tiff", ["F", "RGB"], compression="tiff_lzw", exif=quarter_turn_exif()),
        *pictures("tiff", ["RGB"], compression="jpeg"),
        *pictures("tiff", ["P"]),
        saved(tifffile.imwrite, RGB.T, tile=(16, 16), planarconfig="separate", photometric="rgb", compression="zlib"),
        saved(tifffile.imwrite, np.int32([GREY, GREY]), bigtiff=True, byteorder=">", photometric="miniswhite"),
        saved(tifffile.imwrite, np.uint16([GREY, GREY]), imagej=True, truncate=True),
        saved(tifffile.imwrite, np.dstack([RGB, GREY]), photometric="rgb", extrasamples=["assocalpha"]),
        *(
            saved(tifffile.imwrite, np.uint8([[GREY] * 2] * 2), **{kind: True}, resolution=(2, 3), metadata=metadata)
            for kind, metadata in [
                ("imagej", {"axes": "ZCYX", "unit": "um", "spacing": 2}),
                ("ome", {"axes": "CTYX", "PhysicalSizeX": 2, "PhysicalSizeY": 1}),
                ("shaped", {"axes": "TZYX", "note": [1]}),
            ]
        ),
        saved(tifffile.imwrite, GREY, extratags=GEO_TAGS, iccprofile=PROFILE, metadata=None),
    ],
    "pipeline": [
        (Path(__file__).parents[2] / "apps" / "examples" / "unsharp.hkp").read_bytes(),
        b"""halokit pipeline 1  # comment
input a: float64[3]
input b: int16
param n = 2 ** 3
u = stack(a[2], b, -inf) % 4
repeat n
  v = correlate(u, [[1, 2], [3, 1 / 9]], border=wrap, origin=[0, -1])
  u = where(not v <= b and a != 0, shift(v, [1, 0], fill=n), box(convolve(u, "edge"), [3, 5]))
  u = median(maximum(u, [[0, 1], [1, 1]], nan=skip), 3)
  u = remap(rotate(u, 30, center=[1, 2]), u, warp_affine(u, [[1, 0, 2], [0, 1, 0]], interpolation=cubic))
end
output o: uint8 = clip(rint(gaussian(u, sigma=2, order=[0, 1], truncate=3)), 0, 255)
output m = sqrt(mean(uint16(o) ** 2)) + max(b)
""",
    ],
    "jpeg": [
        *pictures("jpeg", ["L", "RGB", "CMYK"], exif=quarter_turn_exif()),
        *pictures("jpeg", ["RGB"], progressive=True, icc_profile=PROFILE, comment="text", dpi=(300, 200)),
    ],
}

for parser, seeds in SEEDS.items():
    folder = Path(sys.argv[1], parser)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
