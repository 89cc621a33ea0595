"""Time rfbook beside the other forests that are installed, all in one run."""

import argparse
import json
import os
import platform
import re
from pathlib import Path

import llvmlite.binding
import numba
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.cases import SECTIONS
from benchmarks.programs import PROGRAMS, Job, time_job, version
from rfbook.display.timings import STORED, speedups


def machine() -> str:
    """The processor and the compiler."""
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    target = os.environ.get("NUMBA_CPU_NAME")
    if target is None:
        features = llvmlite.binding.get_host_cpu_features()
        widest = [name for name in ("avx512f", "avx2") if features.get(name)][:1]
        target = ", up to ".join([llvmlite.binding.get_host_cpu_name(), *map(str.upper, widest)])
    return (
        f"{name[1] if name else platform.processor()} ({target}), {platform.system()}, "
        f"Python {platform.python_version()}, numba {numba.__version__}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, help="run these sections alone")
    parser.add_argument("--peers", nargs="*", choices=PROGRAMS[1:], default=PROGRAMS[1:])
    parser.add_argument("--save", action="store_true", help="replace the timings in the book")
    args = parser.parse_args()
    if args.save and args.only:
        parser.error("--save needs every section")

    versions = {program: version(program) for program in ("rfbook", *args.peers)}
    print(
        machine(), *(f"{name}: {found or 'missing'}" for name, found in versions.items()), sep="\n"
    )
    programs = [program for program, found in versions.items() if found]
    warm_up = Job(np.eye(9), np.arange(9.0), np.eye(9), trees=2, mtry=2)
    for program in programs:
        time_job(program, warm_up)

    rows = []
    with threadpool_limits(1):
        for section in args.only or SECTIONS:
            for row in SECTIONS[section](programs):
                print(
                    *row[:3],
                    "no result" if row[3] is None else f"{row[3]:.4g}",
                    sep=" | ",
                    flush=True,
                )
                rows.append(dict(zip(("work", "case", "program", "value"), row, strict=True)))
    for _, lines in speedups(pd.DataFrame(rows)).groupby("work", sort=False):
        print("", lines.to_string(float_format="{:.3g}".format), sep="\n")
    if args.save:
        record = {"machine": machine(), "versions": versions, "rows": rows}
        STORED.write_text(json.dumps(record, indent=1) + "\n")


if __name__ == "__main__":
    main()
