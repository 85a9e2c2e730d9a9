"""PIV with windows of 64, 32 and 32, on a vortex. No peer runs on a GPU."""

import ctypes
from functools import partial
from typing import Any

import numpy as np

from peers import particles
from peers.bridge import view
from peers.rows import Contest, Machine, Row, Run, Target


def by_openpiv(a: Any, b: Any) -> Any:
    """u and v, with y down."""
    from openpiv import settings, windef

    chosen = settings.PIVSettings(windowsizes=(64, 32, 32), overlap=(32, 16, 16), num_iterations=3)
    _, _, u, v, _ = windef.simple_multipass(a, b, chosen)
    return np.array([u, -v])


def contest(machine: Machine, side: int) -> Contest:
    a, b = map(machine.xp.asarray, particles.pair(side, particles.vortex(side)))
    shifts = np.empty((2, side // 16 - 1, side // 16 - 1))
    arguments = (view(a), view(b), ctypes.c_void_p(shifts.ctypes.data))

    def ours() -> Any:
        machine.bridge.call("piv", *arguments)
        return shifts

    peers: dict[str, Run] = {} if machine.on_gpu else {"OpenPIV": partial(by_openpiv, a, b)}
    # Two methods agree only to their noise: here 0.4 pixel at worst, inside the outer ring.
    inner = (slice(None), slice(1, -1), slice(1, -1))
    return Contest(f"{side}² uint8", ours, peers, 2 * a.nbytes, tolerance=0.08, compared=inner)


def rows(machine: Machine) -> list[Row]:
    if machine.on_gpu:
        return [Row("piv-1024", partial(contest, machine, 1024), Target(rate=500), Target(rate=2500))]
    return [Row("piv-512", partial(contest, machine, 512), Target(20), Target(100))]
