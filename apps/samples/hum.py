"""Writes three seconds of a rising tone under a 50 Hz hum, as a 16-bit WAV file.

Example: python apps/samples/hum.py hum.wav
"""

import argparse
import wave

import numpy as np

RATE = 16000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out")
    time = np.arange(3 * RATE) / RATE
    sound = 0.2 * np.sin(2 * np.pi * (300 + 100 * time) * time) + 0.6 * np.sin(2 * np.pi * 50 * time)
    with wave.open(parser.parse_args().out, "wb") as file:
        file.setparams((1, 2, RATE, time.size, "NONE", ""))
        file.writeframes((sound * 32767).astype("<i2").tobytes())


if __name__ == "__main__":
    main()
