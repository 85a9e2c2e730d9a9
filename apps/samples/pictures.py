"""Draws the pictures of the manual's operations, from camera.png and from generated data.

Example: python apps/samples/pictures.py docs/pictures
"""

import argparse
import runpy
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

import halokit as hk

HERE = Path(__file__).parent
PHOTO = np.asarray(Image.open(HERE / "camera.png"))
AROUND_HEAD = np.s_[50:274, 130:354]
HEAD = PHOTO[AROUND_HEAD]
GREY, BLUE, ORANGE = "#999999", "#0072b2", "#d55e00"


def sheet(pictures: dict[str, Any], stretch: bool = False) -> Figure:
    """Grey pictures side by side under their titles, from 0 to 255 unless each is stretched. NaN is orange."""
    figure = Figure(figsize=(2.3 * len(pictures), 2.55), layout="constrained")
    for panel, (title, picture) in zip(figure.subplots(1, len(pictures)), pictures.items(), strict=True):
        panel.imshow(picture, cmap="gray", clim=None if stretch else (0, 255))
        panel.set(xticks=[], yticks=[], facecolor=ORANGE)
        panel.set_title(title, fontsize=10)
    return figure


def chart(unit: str, style: str, curves: dict[str, tuple[Any, Any]]) -> Figure:
    """A signal in grey, and what became of it in blue."""
    figure = Figure(figsize=(8, 2.4), layout="constrained")
    axes = figure.subplots()
    for colour, (label, (time, values)) in zip([GREY, BLUE], curves.items(), strict=True):
        axes.plot(time, values, style, color=colour, label=label, linewidth=1.2)
    axes.set(xlabel=unit, yticks=[], xmargin=0.01)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def tutorial() -> Figure:
    slope = np.hypot(hk.gaussian(PHOTO, 1.5, order=(0, 1)), hk.gaussian(PHOTO, 1.5, order=(1, 0)))
    sketches = {"sketch.png": 255 - 12 * slope, "dark.png": 255 - 30 * slope}
    return sheet({"photo.png": PHOTO, "blurred.png": hk.gaussian(PHOTO, 4), **sketches})


def convolution() -> Figure:
    results = {kernel: hk.convolve(HEAD, kernel, border="reflect") for kernel in ("sharpen", "sobel-x", "disk:6")}
    results["sobel-x"] += 128  # Slopes have both signs.
    return sheet({"the photograph": HEAD, **results})


def smoothing() -> Figure:
    return sheet(
        {
            "the photograph": HEAD,
            "gaussian, sigma 3": hk.gaussian(HEAD, 3),
            "its derivative along x": 128 + 8 * hk.gaussian(HEAD, 3, order=(0, 1)),
            "box, 1 row by 21 columns": hk.box(HEAD, (1, 21)),
        }
    )


def ranks() -> Figure:
    draw = np.random.default_rng(0).random(HEAD.shape)
    specked = np.where(draw < 0.04, 0, np.where(draw > 0.96, 255, HEAD))
    clean = hk.median(specked, 3)
    extremes = {"then minimum, 7x7": hk.minimum(clean, 7), "or maximum, 7x7": hk.maximum(clean, 7)}
    return sheet({"with specks": specked, "median, 3x3": clean, **extremes})


def volumes() -> Figure:
    z, y, x = np.indices((112, 112, 112)) - 56
    shell = 70 + 120 * (abs(np.sqrt(z**2 + y**2 + x**2) - 36) < 5)
    noisy = np.random.default_rng(0).normal(shell, 250)
    return sheet(
        {
            "a plane of a noisy volume": noisy[56],
            "sigma 2 along y and x": hk.gaussian(noisy, (0, 2, 2))[56],
            "sigma 2 along z, y and x": hk.gaussian(noisy, (2, 2, 2))[56],
        }
    )


def gaps() -> Figure:
    holes = hk.maximum(np.random.default_rng(0).random(HEAD.shape) < 0.002, 5)
    holed = np.where(holes, np.nan, HEAD)
    skipped = hk.gaussian(holed, 1.5, nan="skip")
    return sheet({"with NaN": holed, "gaussian": hk.gaussian(holed, 1.5), 'gaussian, nan="skip"': skipped})


def deconvolution() -> Figure:
    psf = np.eye(11) / 11
    blurred = hk.convolve(PHOTO, psf, border="reflect")
    results = {f"{count} iterations": hk.deconvolve(blurred, psf, count) for count in (5, 50)}
    return sheet({title: image[AROUND_HEAD] for title, image in {"shaken": blurred, **results}.items()})


def warps() -> Figure:
    y, x = np.indices(PHOTO.shape)
    return sheet(
        {
            "shift": hk.shift(PHOTO, (90, 50)),
            "warp_affine": hk.warp_affine(PHOTO, [[1.3, 0.3, -150], [0, 1, 0]]),
            "warp_perspective": hk.warp_perspective(PHOTO, [[2, 0.5, -256], [0, 2, 0], [0, 1 / 512, 1]]),
            "remap": hk.remap(PHOTO, x + 14 * np.sin(y / 20), y),
        }
    )


def rotation() -> Figure:
    return sheet(
        {
            "30 degrees": hk.rotate(PHOTO, 30),
            "expand": hk.rotate(PHOTO, 30, expand=True),
            "border reflect": hk.rotate(PHOTO, 30, border="reflect"),
        }
    )


def stencils() -> Figure:
    edges = hk.edges(PHOTO)
    rough = {f"{count:,} steps": hk.reconstruct(edges, iterations=count) for count in (100, 10000)}
    return sheet({"edges": edges.clip(-40, 40), **rough, "the limit": hk.reconstruct(edges)}, stretch=True)


def fir() -> Figure:
    time = np.arange(1000) / 1000
    noisy = np.random.default_rng(0).normal(np.sin(2 * np.pi * (2 + 5 * time) * time), 0.4)
    clean = hk.fir(noisy, hk.fir_taps("lowpass:30", rate=1000), zero_phase=True, border="reflect")
    return chart("seconds", "-", {"a noisy sweep": (time, noisy), "lowpass:30, zero phase": (time, clean)})


def resampling() -> Figure:
    coarse = np.sin(np.arange(80) * 0.9) + 0.6 * np.sin(np.arange(80) * 1.9)
    fine = hk.resample(coarse, 7, 2)
    curves = {"the input": (np.arange(21), coarse[20:41]), "up 7, down 2": (np.arange(71) / 3.5, fine[70:141])}
    figure = chart("samples of the input", ".-", curves)
    figure.axes[0].lines[0].set(linestyle="", markersize=16)
    figure.axes[0].set_xticks(range(0, 21, 2))
    return figure


def iir() -> Figure:
    time = np.arange(1500) / 1000
    humming = np.exp(-(((time % 0.5 - 0.25) / 0.02) ** 2)) + 0.3 * np.sin(2 * np.pi * 50 * time)
    clean = hk.iir(humming, hk.iir_sections("notch:50", rate=1000))
    return chart("seconds", "-", {"pulses under a hum": (time, humming), "notch:50": (time, clean)})


def tracking() -> Figure:
    template = PHOTO[112:192, 250:330]
    scores = hk.match(PHOTO, template)
    y, x = np.unravel_index(scores.argmax(), scores.shape)
    pictures = {"a template": template, "its score at each place": scores, "the best place": PHOTO}
    figure = sheet(pictures, stretch=True)
    figure.axes[1].plot(x, y, "o", color=ORANGE, markersize=14, fillstyle="none")
    figure.axes[2].add_patch(Rectangle((int(x), int(y)), *template.shape[::-1], color=ORANGE, fill=False, lw=2))
    return figure


def piv() -> Figure:
    particles = runpy.run_path(str(HERE.parent / "bench" / "peers" / "particles.py"))
    a, b = particles["pair"](192, particles["vortex"](192, core=30))
    field = hk.piv(a, b, windows=(32, 24, 24))
    figure = sheet({"the first frame": a, "the second": b, "their displacements": np.full(a.shape, 255)})
    figure.axes[2].quiver(field.x, field.y, field.u, field.v, color=BLUE, angles="xy", width=0.006)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    filters = [convolution, smoothing, ranks, volumes, gaps, deconvolution]
    for draw in [tutorial, *filters, warps, rotation, stencils, tracking, piv]:
        draw().savefig(folder / f"{draw.__name__}.jpg", dpi=100, pil_kwargs={"quality": 80, "optimize": True})
    for draw in [fir, resampling, iir]:
        draw().savefig(folder / f"{draw.__name__}.png", dpi=100, pil_kwargs={"optimize": True})


if __name__ == "__main__":
    main()
