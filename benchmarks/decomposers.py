"""Speed and agreement of the native decomposers against vmdpy and EMD-signal, on one core.

    python benchmarks/decomposers.py [FOLDER of Yahoo-layout CSV files]

Both backends decompose the same 256-bar windows into 6 modes, the ensembles with the same 50
members and 10 sifts. Errors are the largest difference in a window over its standard deviation.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from arch.data import nasdaq
from threadpoolctl import threadpool_limits

from walkcast.forecasters.decomposers.batch import decompose

LENGTH = 256
TAIL = 12
TARGETS = {"vmd": 200, "ceemd": 100, "iceemdan": 100}


def real_windows(folder: Path | None, count: int) -> dict[str, np.ndarray]:
    """Windows of each kind, spread evenly over the files and their dates."""
    frames = map(pd.read_csv, sorted(folder.glob("*.csv"))) if folder else [nasdaq.load()]
    found: dict[str, list[np.ndarray]] = {"returns": [], "prices": [], "volumes": []}
    for frame in frames:
        close, volume = frame[["Close", "Volume"]].dropna().to_numpy().T
        series = np.diff(np.log(close)), np.log(close), np.log1p(volume)
        for windows, values in zip(found.values(), series, strict=True):
            every = np.lib.stride_tricks.sliding_window_view(values, LENGTH)
            windows.extend(every[np.ptp(every, axis=1) > 0])
    return {
        kind: np.array([windows[row] for row in np.linspace(0, len(windows) - 1, count, dtype=int)])
        for kind, windows in found.items()
    }


def timed(windows: np.ndarray, method: str, backend: str, repeats: int) -> tuple[np.ndarray, float]:
    """The components, and the best milliseconds of processor time per window."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        components = decompose(windows, method, backend=backend)
        seconds.append(time.process_time() - start)
    return components, 1000 * min(seconds) / len(windows)


def compare(windows: np.ndarray, method: str) -> dict[str, str]:
    decompose(windows[:1], method, backend="reference")
    reference, slow = timed(windows, method, "reference", repeats=1)
    native, fast = timed(windows, method, "native", repeats=20)
    errors = np.abs(native - reference) / windows.std(axis=1)[:, None, None]
    return {
        "native ms": f"{fast:.3f}",
        "reference ms": f"{slow:.1f}",
        "speed-up": f"{slow / fast:.0f}",
        "target": f"{TARGETS[method]}",
        "median error": f"{np.median(errors.max(axis=(1, 2))):.0e}",
        "worst": f"{errors.max():.0e}",
        f"worst in last {TAIL}": f"{errors[..., -TAIL:].max():.0e}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="default: the NASDAQ sample")
    parser.add_argument("--windows", type=int, default=16, help="of each kind (default 16)")
    arguments = parser.parse_args()
    if arguments.folder and not any(arguments.folder.glob("*.csv")):
        parser.error(f"{arguments.folder} holds no CSV file")

    kinds = real_windows(arguments.folder, arguments.windows)
    with threadpool_limits(1):
        rows = [
            {"method": method, "series": kind} | compare(windows, method)
            for method in TARGETS
            for kind, windows in kinds.items()
        ]
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
