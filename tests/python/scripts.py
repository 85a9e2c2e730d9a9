"""For tests that need a process of their own."""

import os
import subprocess
import sys
import textwrap

STRESS = int(os.environ.get("HALOKIT_STRESS", "1"))
"""Multiplies the runs of tests that look for races."""

# An exception in a thread ends the script, whose other threads might wait for that one for ever.
PROLOGUE = """
import os, sys, threading
import numpy as np
import halokit as hk
threading.excepthook = lambda error: (threading.__excepthook__(error), os._exit(1))
"""


def run_script(code, *arguments, **environment):
    """Returns what it printed. It must end with status 0."""
    source = PROLOGUE + textwrap.dedent(code)
    command = [sys.executable, "-c", source, *map(str, arguments)]
    done = subprocess.run(command, env={**os.environ, **environment}, text=True, capture_output=True, timeout=3000)
    assert done.returncode == 0, done.stderr
    return done.stdout
