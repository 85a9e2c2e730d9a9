"""What pictures and recordings say about themselves survives, unless it has become false."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, PngImagePlugin
from scipy.io import wavfile

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PHOTO = Image.fromarray(np.random.default_rng(2).integers(0, 256, (12, 16, 3), np.uint8))
IDENTITY = ["--kernel", "identity"]


def exif_with(orientation):
    exif = Image.Exif()
    exif.update({0x112: orientation, 0x13B: "A photographer"})
    return exif


@pytest.mark.parametrize("target", ["png", "jpg", "tif"])
@pytest.mark.parametrize("source", ["png", "jpg", "tif"])
def test_profile_and_resolution_pass_between_formats(halokit, source, target):
    PHOTO.save(f"in.{source}", icc_profile=PROFILE, dpi=(300, 150))
    assert not halokit("median", f"in.{source}", f"out.{target}", "--size", 3).stderr
    info = Image.open(f"out.{target}").info
    assert info["icc_profile"] == PROFILE
    assert_allclose(np.float64(info["dpi"]), (300, 150), rtol=1e-3)
    halokit("rotate", f"in.{source}", f"out.{target}", "--angle", 90, "--expand")
    assert_allclose(np.float64(Image.open(f"out.{target}").info["dpi"]), (150, 300), rtol=1e-3)


def test_what_a_format_cannot_hold_is_named(halokit):
    PHOTO.save("in.jpg", icc_profile=PROFILE, dpi=(300, 300), exif=exif_with(1))
    assert "dropped from the input: Exif; colour profile; pixel size" in halokit("edges", "in.jpg", "out.npy").stderr


def test_a_profile_of_other_colours_is_dropped(halokit):
    PHOTO.convert("CMYK").save("in.jpg", icc_profile=PROFILE.replace(b"RGB ", b"CMYK", 1))
    assert "colour profile" in halokit("convolve", "in.jpg", "out.jpg", *IDENTITY).stderr
    assert "icc_profile" not in Image.open("out.jpg").info


@pytest.mark.parametrize("target", ["png", "jpg"])
@pytest.mark.parametrize("source", ["png", "jpg"])
def test_exif_is_kept_and_its_orientation_obeyed_once(halokit, source, target):
    PHOTO.save(f"in.{source}", exif=exif_with(6))
    halokit("convolve", f"in.{source}", f"out.{target}", *IDENTITY)
    result = Image.open(f"out.{target}")
    assert dict(result.getexif()) == dict(exif_with(1))
    assert result.size == (12, 16)
    if target == source == "png":
        assert_array_equal(result, np.rot90(PHOTO, -1))


def test_an_orientation_of_two_values_is_obeyed_once_too(halokit):
    PHOTO.save("in.png", exif=b"Exif\0\0II*\0\x08\0\0\0\1\0" + struct.pack("<HHIHHI", 0x112, 3, 2, 6, 0, 0))
    halokit("convolve", "in.png", "once.png", *IDENTITY)
    halokit("convolve", "once.png", "twice.npy", *IDENTITY)
    assert_array_equal(np.load("twice.npy"), np.rot90(PHOTO, -1))


def test_the_thumbnail_of_the_unfiltered_picture_is_removed(halokit):
    entry = struct.Struct("<HHII").pack
    first = b"II*\0\x08\0\0\0\1\0" + entry(0x112, 3, 1, 1) + struct.pack("<I", 26)
    second = b"\2\0" + entry(0x201, 4, 1, 56) + entry(0x202, 4, 1, 9) + bytes(4)
    PHOTO.save("in.jpg", exif=b"Exif\0\0" + first + second + b"thumbnail")
    halokit("gaussian", "in.jpg", "out.jpg", "--sigma", 5)
    assert b"thumbnail" not in Path("out.jpg").read_bytes()
    assert Image.open("out.jpg").getexif()[0x112] == 1


def test_text_stays_as_it_is(halokit):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Title", "=1+1\nsecond line")
    notes.add(b"gAMA", struct.pack(">I", 45455))
    PHOTO.save("in.png", pnginfo=notes)
    halokit("rotate", "in.png", "out.png", "--angle", 10)
    assert Image.open("out.png").info == Image.open("in.png").info
    tags = {270: "a sample", 315: "An author", 34682: "[Scan]\nPixelWidth=1e-9"}
    PHOTO.save("in.tif", tiffinfo=tags)
    halokit("median", "in.tif", "out.tif", "--size", 3)
    assert {tag: Image.open("out.tif").tag_v2[tag] for tag in tags} == tags
    assert "TIFF tag 34682; description" in halokit("warp", "in.tif", "out.tif", "--size", "8x6").stderr
    assert set(tags) & set(Image.open("out.tif").tag_v2) == {315}


def chunk(name, content):
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def wav_format(code=1, block=2, bits=16, extra=b""):
    return chunk(b"fmt ", struct.pack("<HHIIHH", code, 1, 48000, 48000 * block, block, bits) + extra)


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def chunks_of(path):
    content, found = Path(path).read_bytes()[12:], {}
    while content:
        name, size = struct.unpack_from("<4sI", content)
        found[name], content = content[8 : 8 + size], content[8 + size + size % 2 :]
    return found


def test_a_recording_keeps_its_time_code_and_markers(halokit):
    samples = np.arange(4800, dtype="<i2")
    broadcast = struct.pack("<338sQH64s5h180x", b"Take 3", 48000 * 86000, 2, b"", *[-2300] * 5)
    title = b"INFO" + chunk(b"INAM", b"A title\0")
    before = chunk(b"bext", broadcast), chunk(b"iXML", b"<BWFXML/>   "), chunk(b"levl", bytes(9))
    after = chunk(b"cue ", struct.pack("<3I4s3I", 1, 1, 2400, b"data", 0, 0, 2400)), chunk(b"LIST", title)
    Path("in.wav").write_bytes(riff(wav_format(), *before, chunk(b"data", samples.tobytes()), *after))
    Path("one.txt").write_text("1")
    for rate, command, dropped in [
        (48000, "fir --taps one.txt", "WAV chunk levl; loudness"),
        (96000, "resample --rate 96000", "WAV chunk levl; iXML; loudness"),
    ]:
        assert halokit(*command.split(), "in.wav", "out.wav").stderr.endswith(f": {dropped}\n")
        found = chunks_of("out.wav")
        assert found[b"bext"].startswith(b"Take 3")
        assert struct.unpack_from("<Q", found[b"bext"], 338) == (rate * 86000,)
        assert struct.unpack_from("<5h", found[b"bext"], 412) == (0x7FFF,) * 5
        assert struct.unpack_from("<I", found[b"cue "], 24) == (rate // 20,)
        assert found[b"LIST"] == title
        assert (b"iXML" in found) == (rate == 48000)
        assert len(np.frombuffer(found[b"data"], "<i2")) == rate // 10
    assert "time code" in halokit("fir", "in.wav", "out.npy", "--taps", "one.txt").stderr


SILENCE = bytes(4096)
RECORDINGS = {
    "rf64": b"RF64\xff\xff\xff\xffWAVE"
    + chunk(b"ds64", struct.pack("<3QI", 72 + len(SILENCE), len(SILENCE), len(SILENCE) // 2, 0))
    + wav_format()
    + b"data\xff\xff\xff\xff"
    + SILENCE,
    "mu-law": riff(wav_format(7, 1, 8, bytes(2)), chunk(b"data", SILENCE)),
    "adpcm": riff(wav_format(0x11, 256, 4, struct.pack("<HH", 2, 505)), chunk(b"data", SILENCE)),
}


@pytest.mark.parametrize("source", ["in.wav", "-"])
@pytest.mark.parametrize("kind", RECORDINGS)
def test_half_a_recording_is_refused(halokit, kind, source):
    Path("one.txt").write_text("1")
    for content, status in (RECORDINGS[kind][:2100], 1), (RECORDINGS[kind], 0):
        Path("in.wav").write_bytes(content)
        command = [BIN / "halokit", "fir", source, "out.wav", "--taps", "one.txt"]
        done = subprocess.run(command, input=content, capture_output=True, check=False)
        assert (done.returncode, Path("out.wav").exists()) == (status, status == 0), done.stderr
    assert len(wavfile.read("out.wav")[1]) == {"rf64": 2048, "mu-law": 4096, "adpcm": 16 * 505}[kind]


def test_an_array_keeps_a_last_axis_of_one(halokit):
    np.save("in.npy", np.ones((4, 5, 1)))
    halokit("convolve", "in.npy", "out.npy", *IDENTITY)
    assert np.load("out.npy").shape == (4, 5, 1)


def test_brackets_in_a_name_make_no_list(halokit):
    PHOTO.save("[a,b]", "png")
    halokit("convolve", "[a,b]", "out.png", *IDENTITY)
    assert_array_equal(Image.open("out.png"), PHOTO)


@pytest.mark.parametrize(
    "command",
    [
        "match in.png in.png --out same.csv --map ./same.csv",
        "piv in.png in.png --windows 8 --out same.png --preview same.png",
        "register in.png in.png --out same.tif --aligned same.tif",
        "find-peaks in.png --distance 2 --out same.png --preview same.png",
        "convolve in.png same.npy --kernel box:3 --save-matrix same.npy",
    ],
)
def test_two_outputs_may_not_share_a_name(halokit, command):
    PHOTO.save("in.png")
    assert "is named for two outputs" in halokit(*command.split(), status=1).stderr
    assert not list(Path().glob("same.*"))
