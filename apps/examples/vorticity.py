"""From two particle images to a figure of their vorticity.

Made for case A of the first PIV Challenge (2001): a wing-tip vortex, whose core has lost its particles.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import halokit as hk
import halokit.plot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", nargs=2, help="two grey images")
    parser.add_argument("figure", help="the picture to write")
    arguments = parser.parse_args()
    a, b = (np.asarray(Image.open(path)) for path in arguments.frames)

    field = hk.piv(a, b, highpass=4, cap=3, y_up=True)
    print(f"{(field.status == 'ok').mean():.1%} of {field.u.size} vectors are ok")
    print(f"their median uncertainty is {np.nanmedian(field.uncertainty):.3f} pixel")

    figure = Figure(figsize=(9, 6.5), layout="constrained")
    hk.plot.vectors(field, behind="vorticity", every=2, y_up=True, axes=figure.subplots())
    figure.savefig(arguments.figure, dpi=110)


if __name__ == "__main__":
    main()
