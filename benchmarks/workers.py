"""How busy the workers are during a run: `python benchmarks/workers.py`.

The program sleeps 1.5 s, or 6 s in one call of five. Busy time is the sleep alone, so starting
processes counts as idle. It is divided by workers times the whole of `Study.run`.
"""

import argparse
import os
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

from activelearn import Study


def seconds(x: float, y: float) -> float:
    return 6.0 if zlib.crc32(repr((x, y)).encode()) % 5 == 0 else 1.5


def sleeper(x: float, y: float) -> bool:
    subprocess.run(["sleep", str(seconds(x, y))], check=True)
    return (x - 0.5) ** 2 + (y - 0.5) ** 2 < 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--calls", type=int, default=160)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        storage = Path(folder, "study.db")
        study = Study({"x": (0, 1), "y": (0, 1)}, budget=options.calls, storage=storage)
        began = time.monotonic()
        study.run(sleeper, workers=options.workers)
        wall = time.monotonic() - began
        sleeps = [seconds(**trial.params) for trial in study.trials if trial.state == "done"]
    print(
        f"{sum(sleeps) / options.workers / wall:.1%} busy: {len(sleeps)} calls "
        f"({sleeps.count(6.0)} slow) on {options.workers} workers in {wall:.1f} s; "
        f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    main()
