"""`pwc check` on copies of layered-prod under different names, against taplo, which only parses them."""

import shutil
from pathlib import Path

from timing import REPO, Bench, Subject, measure, output

BASES = ["base.pwc.toml", "cluster.pwc.toml"]


def run(bench: Bench) -> None:
    spec = (REPO / "examples/layered-prod.pwc.toml").read_text()
    for base in BASES:
        shutil.copy(REPO / "examples" / base, base)
        spec = spec.replace(f'"{base}"', f'"../{base}"')
    subjects = []
    for count in (500, 5000):
        folder = Path(f"specs-{count}")
        folder.mkdir()
        for index in range(count):
            (folder / f"run-{index}.pwc.toml").write_text(spec.replace('-prod"', f'-{index}"'))
        proof = f"checked {count} files: no problems"
        subjects.append(Subject(f"pwc check, {count:,} specs", [bench.pwc, "check", str(folder)], proof))
    taplo = bench.peer("conda/bin/taplo")
    name = f"{output(taplo, '--version').strip()} lint --no-schema, 5,000 specs"
    subjects.append(Subject(name, [taplo, "lint", "--no-schema", "specs-5000/*.toml"], "total=5000"))

    measure(subjects, bench.rounds)
    print(f"| Median of {bench.rounds} | Time, ms | Cores used | Peak memory, MiB |")
    print("|---|--:|--:|--:|")
    for it in subjects:
        print(f"| {it.name} | {it.milliseconds:.0f} | {sum(it.cpu) / sum(it.wall):.1f} | {it.peak_mib:.1f} |")
