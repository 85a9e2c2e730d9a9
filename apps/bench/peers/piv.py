"""PIV with windows of 64, 32 and 32, on a vortex. No peer runs on a GPU; `halokit bench piv` times that."""

import ctypes
from functools import partial
from typing import Any

import numpy as np

from peers import particles
from peers.bridge import view
from peers.rows import Contest, Machine, Row, Target


def by_openpiv(a: Any, b: Any) -> Any:
    """u and v, with y down."""
    from openpiv import settings, windef

    chosen = settings.PIVSettings(windowsizes=(64, 32, 32), overlap=(32, 16, 16), num_iterations=3)
    _, _, u, v, _ = windef.simple_multipass(a, b, chosen)
    return np.array([u, -v])


def contest(machine: Machine) -> Contest:
    a, b = particles.pair(512, particles.vortex(512))
    shifts = np.empty((2, 31, 31))
    arguments = (view(a), view(b), ctypes.c_void_p(shifts.ctypes.data))

    def ours() -> Any:
        machine.bridge.call("piv", *arguments)
        return shifts

    # Two methods agree only to their noise: here 0.4 pixel at worst, inside the outer ring.
    inner = (slice(None), slice(1, -1), slice(1, -1))
    return Contest(ours, {"OpenPIV": partial(by_openpiv, a, b)}, 2 * a.nbytes, tolerance=0.08, compared=inner)


def rows(machine: Machine) -> list[Row]:
    return [] if machine.on_gpu else [Row("piv-512", partial(contest, machine), Target(20), Target(100))]
