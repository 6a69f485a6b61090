"""The five hybrids on our kernels and on the reference libraries.

    python benchmarks/backends.py [FILE] [--start DATE] [--end DATE] [--sample 6]

The native run is timed whole, on one core. The reference run would take hours, so its
decompositions are timed on a sample of origins and scaled up; everything else is the same work.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

import walkcast
from walkcast.forecasters.decomposition import Decomposition
from walkcast.forecasters.history import History


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", default="sample:nasdaq")
    parser.add_argument("--start")
    parser.add_argument("--end")
    parser.add_argument("--sample", type=int, default=6)
    arguments = parser.parse_args()

    origins, tails = {}, Decomposition.tails

    def counted(decomposition, history):
        origins[decomposition] = origins.get(decomposition, 0) + len(history)
        return tails(decomposition, history)

    Decomposition.tails = counted
    run = walkcast.backtest(
        arguments.source, start=arguments.start, end=arguments.end, jobs=1, cache_gb=0, quiet=True
    )
    native = run.info["seconds"]["wall"]
    reference = native - run.info["seconds"]["features"]

    history = History.of(run.bars[0])
    for decomposition, count in origins.items():
        slow = replace(decomposition, backend="reference")
        tails(slow, history[range(len(history) - 1, len(history))])
        began = time.perf_counter()
        for origin in np.linspace(len(history) - count, len(history) - 1, arguments.sample):
            tails(slow, history[range(int(origin), int(origin) + 1)])
        reference += (time.perf_counter() - began) / arguments.sample * count

    print(
        f"Native {native:.1f} s. Reference about {reference:.0f} s, from {arguments.sample} "
        f"origins of {max(origins.values())}: {reference / native:.0f}x."
    )


if __name__ == "__main__":
    main()
