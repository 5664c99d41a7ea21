"""Settings for a process that is opb's own: a command or a stage, but not a program that imports opb."""

import atexit
import gc
import os


def tune_process() -> None:
    gc.set_threshold(50_000)  # opb makes many small objects and few cycles
    atexit.register(gc.freeze)  # a last collection would take a tenth of a short command's time
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads spin, and workers share the cores
