"""Vector fields and tracks, in the coordinates of their images."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

if TYPE_CHECKING:
    from halokit import PivField, TrackResult

GOOD, DOUBTFUL = "#0072b2", "#d55e00"


def _on_host(array: Any) -> Any:
    """Matplotlib takes no GPU arrays."""
    return np.asarray(array if isinstance(array, np.ndarray) or not hasattr(array, "tolist") else array.tolist())


def _prepare(axes: Axes | None, image: Any, y_up: bool, scale: float) -> Axes:
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.gca()
    if image is not None:
        pixels = _on_host(image)
        rows, columns = pixels.shape[:2]
        bottom, top = (-0.5, rows - 0.5) if y_up else (rows - 0.5, -0.5)
        axes.imshow(pixels, cmap="gray", extent=(-0.5 * scale, (columns - 0.5) * scale, bottom * scale, top * scale))
    axes.set(xlabel="x", ylabel="y", aspect="equal")
    axes.yaxis.set_inverted(not y_up)
    return axes


def _paint(axes: Axes, field: "PivField", behind: Any, opacity: float) -> None:
    """The values as colours, with a bar. Those of both signs get a scale that is white at zero."""
    quantities: dict[str, Callable[[], Any]] = {
        "speed": lambda: np.hypot(_on_host(field.u), _on_host(field.v)),
        "vorticity": field.vorticity,
        "divergence": field.divergence,
        "quality": lambda: field.quality,
        "uncertainty": lambda: field.uncertainty,
    }
    label = behind if isinstance(behind, str) else ""
    if label and label not in quantities:
        raise ValueError(f"behind must be an array or one of {', '.join(quantities)}, not {label!r}")
    x, y, values = map(_on_host, (field.x, field.y, quantities[label]() if label else behind))
    if values.shape != x.shape:
        raise ValueError(f"the values behind are {values.shape}, but the field is {x.shape}")
    known = values[np.isfinite(values)]
    # A few extremes must not wash out the rest.
    least, most = np.percentile(known, [0.2, 99.8]) if known.size else (0, 1)
    colours = "viridis"
    if least < 0 < most or label in ("vorticity", "divergence"):
        most = max(-least, most)
        least, colours = -most, "RdBu_r"
    # The medians pass over the centroids beside a mask.
    places = np.median(x, 0), np.median(y, 1)
    mesh = axes.pcolormesh(*places, values, cmap=colours, vmin=least, vmax=most, alpha=opacity, rasterized=True)
    axes.figure.colorbar(mesh, ax=axes, label=label, extend="both")


def vectors(
    field: "PivField",
    image: Any = None,
    *,
    behind: Any = None,
    key: bool = True,
    every: int | None = None,
    y_up: bool = False,
    scale: float = 1,
    axes: Axes | None = None,
) -> Axes:
    """An arrow for each window of one pair, over `image`. Outliers are orange; blank and masked windows have none.

    `behind` paints "speed", "vorticity", "divergence", "quality", "uncertainty" or an array of the field's shape under
    the arrows, with a colour bar. `key` shows an arrow of a round length. One vector in `every` is drawn along each
    axis; by default all, or 50 along a side of more than 150. `y_up` and `scale` are as for `halokit.piv`.
    """
    if field.x.ndim != 2:
        raise ValueError(f"the field is {tuple(field.x.shape)}, but must be that of one pair")
    side = max(field.x.shape)
    every = every or (1 if side <= 150 else side // 50)
    x, y, u, v, _, status = (_on_host(part[every // 2 :: every, every // 2 :: every]) for part in field)
    axes = _prepare(axes, image, y_up, scale)
    shown = np.isfinite(u) & np.isfinite(v)
    if shown.any():
        colours = np.where(status[shown] == "ok", GOOD if behind is None else "black", DOUBTFUL)
        arrows = axes.quiver(x[shown], y[shown], u[shown], v[shown], color=colours, angles="xy", zorder=2)
        length = float(f"{np.percentile(np.hypot(u, v)[shown], 90):.1g}")
        if key and length > 0:
            axes.quiverkey(arrows, 0.95, 1.02, length, f"{length:g}", labelpos="W", color="black")
    if behind is not None:
        _paint(axes, field, behind, 1 if image is None else 0.7)
    return axes


def track(results: Iterable["TrackResult"], image: Any = None, *, axes: Axes | None = None) -> Axes:
    """The path of a `halokit.Tracker`'s target, over `image`. It breaks where the target is lost.

    A cross marks each position whose status is not "ok".
    """
    found = list(results)
    axes = _prepare(axes, image, y_up=False, scale=1)
    x, y = np.array([result.x for result in found]), np.array([result.y for result in found])
    status = np.array([result.status for result in found], str)
    axes.plot(np.where(status == "lost", np.nan, x), y, ".-", color=GOOD)
    axes.scatter(x[status != "ok"], y[status != "ok"], marker="x", color=DOUBTFUL)
    return axes
