"""walkcast beside its peers: whole processes, a cold result cache, and error beside time.

    python benchmarks/peers.py FILE... --start DATE... --end DATE

The files are in Yahoo's layout. The first serves every case, and all together serve one more
against PyBroker. The peers are installed into .venv-peers on first use. Theil's U is taken on the
origins that both sides forecast.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from processes import WALKCAST, timed

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE.parent / ".venv-peers"
BOTH = ["--horizon", "1", "--horizon", "10"]
CASES = {
    "statsforecast": ["evaluate", "--model", "gwo-arima-garch", *BOTH],
    "mlforecast": ["evaluate", "--model", "catboost", *BOTH],
    "neuralforecast": ["evaluate", "--model", "lstm", *BOTH],
    "pybroker": ["backtest", "--model", "catboost", "--horizon", "1"],
}


def peers_python():
    python = ENVIRONMENT / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        subprocess.run([python, "-m", "pip", "install", "-r", HERE / "peers.txt"], check=True)
    return python


def theil_u(rows, column):
    def ratio(own):
        return np.linalg.norm(own[column] - own["actual"]) / np.linalg.norm(
            own["close"] - own["actual"]
        )

    by_horizon = rows.groupby(["horizon", "symbol"]).apply(ratio).groupby("horizon").mean()
    return " / ".join(f"{value:.4f}" for value in by_horizon)


def compare(peer, files, start, end, repeats):
    with TemporaryDirectory() as folder:
        ours, theirs = [], []
        for repeat in range(repeats):
            out, table = Path(folder, f"run{repeat}"), Path(folder, "peer.csv")
            dates = ["--start", start, "--end", end]
            ours.append(timed([*WALKCAST, *CASES[peer], *files, *dates, "--out", out]).seconds)
            script = [peers_python(), HERE / "peer_runs.py"]
            theirs.append(timed([*script, peer, start, end, table, *files]).seconds)

        own = pd.read_csv(out / "forecasts.csv")
        own = own[own["model"] == CASES[peer][2]]
        keys = ["symbol", "horizon", "origin"]
        rows = own.merge(pd.read_csv(table), on=keys, suffixes=("", "_peer")).dropna()

    print(
        f"{peer:<15}{len(files):>3} symbols from {start}: {min(ours):6.2f} s against "
        f"{min(theirs):6.2f} s, {min(theirs) / min(ours):4.1f}x; Theil's U "
        f"{theil_u(rows, 'forecast')} against {theil_u(rows, 'forecast_peer')} on {len(rows)} rows",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--start", nargs="+", required=True)
    parser.add_argument("--end", required=True)
    parser.add_argument("--peers", nargs="+", default=list(CASES), choices=list(CASES))
    parser.add_argument("--repeats", type=int, default=1, help="The fastest of these counts.")
    arguments = parser.parse_args()

    for start in arguments.start:
        for peer in arguments.peers:
            compare(peer, arguments.files[:1], start, arguments.end, arguments.repeats)
        if len(arguments.files) > 1 and "pybroker" in arguments.peers:
            compare("pybroker", arguments.files, start, arguments.end, arguments.repeats)


if __name__ == "__main__":
    main()
