"""The timings that ``python -m benchmarks --save`` stored, beside those of other forests."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

STORED = Path(__file__).with_name("timings.json")
_HEADINGS = {"ten times": "time for ten times the work", "two cores": "speed on two cores"}


def stored() -> dict[str, Any]:
    """The ``machine``, the programs' ``versions``, and the ``rows`` as a DataFrame."""
    record = json.loads(STORED.read_text())
    return {**record, "rows": pd.DataFrame(record["rows"])}


def speedups(rows: pd.DataFrame) -> pd.DataFrame:
    """For each work and case: rfbook's value, and how many times larger that of its peers is."""
    lines = {}
    for key, group in rows.dropna().groupby(["work", "case"], sort=False):
        values = group.set_index("program")["value"]
        peers = values.drop("rfbook") / values["rfbook"]
        lines[key] = {
            "rfbook": values["rfbook"],
            "scikit-learn": peers.get("scikit-learn", np.nan),
            "best peer": peers.min(),
            "which": peers.idxmin() if len(peers) else "",
        }
    return pd.DataFrame.from_dict(lines, orient="index").rename_axis(["work", "case"])


def geometric_mean(ratios: pd.Series) -> float:
    """The mean that suits ratios."""
    return float(np.exp(np.log(ratios).mean()))


def _amount(work: str, value: float) -> str:
    if work in ("ten times", "two cores"):
        return f"{value:.2f}×"
    if work == "peak memory":
        return f"{value:.0f} MB"
    return f"{value:.1f} s" if value >= 1 else f"{1000 * value:.3g} ms"


def as_markdown(rows: pd.DataFrame) -> str:
    """The table of ``speedups``, with a heading row for each kind of work."""
    lines = [
        "| Case | rfbook | Against scikit-learn | Against the best peer | Best peer |",
        "|---|--:|--:|--:|---|",
    ]
    for work, cases in speedups(rows).groupby("work", sort=False):
        lines.append(f"| **{_HEADINGS.get(str(work), str(work))}** | | | | |")
        for (_, case), ours, *ratios, peer in cases.itertuples():
            times = ["" if np.isnan(ratio) else f"{ratio:.{1 + (ratio < 1)}f}×" for ratio in ratios]
            amount = _amount(str(work), ours).replace(" ", "\N{NO-BREAK SPACE}")
            cells = [case, amount, *times, peer.removeprefix("scikit-learn-")]
            lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
