"""PIV with windows of 64, 32 and 32, on a vortex. No peer runs on a GPU."""

from functools import partial
from typing import Any

import halokit as hk
from peers import particles
from peers.openpiv import by_openpiv
from peers.rows import Comparison, Machine, Row, Run, Target


def prepare(machine: Machine, side: int, rows: int = 0, dense: bool = False) -> Comparison:
    a, b = (machine.xp.asarray(frame[: rows or side]) for frame in particles.pair(side, particles.vortex(side)))

    def ours() -> Any:
        field = hk.piv(a, b, dense=dense, device=machine.device)
        return field.u, field.v

    def inner_vectors(shifts: Any) -> Any:
        return machine.xp.stack(shifts)[:, 1:-1, 1:-1]

    peers: dict[str, Run] = {} if machine.on_gpu else {"OpenPIV": partial(by_openpiv, a, b)}
    # Two methods agree only to their noise: here 0.4 pixel at worst, inside the outer ring.
    job = f"{side}x{rows} uint8" if rows else f"{side}² uint8"
    return Comparison(job, ours, peers, 2 * a.nbytes, tolerance=0.08, compared=inner_vectors)


def rows(machine: Machine) -> list[Row]:
    if machine.on_gpu:
        return [
            Row("piv-1024", partial(prepare, machine, 1024), Target(rate=1200), Target(rate=2500)),
            Row("piv-1100", partial(prepare, machine, 1100, 1000), Target(rate=1200), Target(rate=2500)),
            Row("piv-dense", partial(prepare, machine, 1024, dense=True), Target(rate=200)),
        ]
    return [Row("piv-512", partial(prepare, machine, 512), Target(20), Target(100))]
