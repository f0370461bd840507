#!/usr/bin/env python3
"""Runs the benchmark, and prints Markdown. Each file in `cases/` is one case, with a function `run`.

    benches/install-peers && packaging/build && benches/compare.py

Needs Linux, GNU time and unshare. Everything runs in an empty network namespace.
"""

import argparse
import importlib
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path

from timing import REPO, Bench

ISOLATED = "PWC_BENCH_ISOLATED"
CASES = sorted(path.stem for path in (REPO / "benches/cases").glob("*.py"))


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--case", action="append", choices=CASES, help="run only this case; may be repeated")
    packaged = next(REPO.glob("target/packaging/archive/pwc-*/pwc"), Path("the packaged pwc"))
    parser.add_argument("--pwc", type=Path, default=packaged, help="by default, the one that packaging/build made")
    parser.add_argument("--peers", type=Path, default=cache / "pwc-bench", help="where install-peers put them")
    parser.add_argument("--rounds", type=int, default=20, help="runs of a quick command; a slow one gets a quarter")
    args = parser.parse_args()
    if not args.pwc.exists():
        sys.exit(f"{args.pwc} is missing; see --help")
    pwc = args.pwc.resolve()
    if not shutil.which("time") or not shutil.which("unshare"):
        sys.exit("GNU time and unshare must be on PATH")
    if ISOLATED not in os.environ:
        unshare = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv]
        os.execvpe("unshare", unshare, os.environ | {ISOLATED: "1"})

    bench = Bench(str(pwc), args.peers.resolve(), args.rounds)
    print(f"{machine()}. The pwc binary is {pwc.stat().st_size / 2**20:.1f} MiB.")
    for name in args.case or CASES:
        case = importlib.import_module(f"cases.{name}")
        print(f"\n{case.__doc__}\n")
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            os.environ.update(HOME=scratch, TELEMETRY_ENABLED="false", DEPENDENCY_AUTO_DOWNLOAD="false")
            case.run(bench)


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    return f"{model}, {len(os.sched_getaffinity(0))} cores, Linux {platform.release()}"


if __name__ == "__main__":
    main()
