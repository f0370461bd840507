"""`pwc check` on copies of layered-prod under different names, against taplo, which only parses them."""

import shutil
from pathlib import Path

from timing import REPO, Bench, Subject, measure, output

BASES = ["base.pwc.toml", "cluster.pwc.toml"]


def varied(spec: str, index: int) -> str:
    """A copy whose image, size, sidecar and pod all differ from those of the copy before it."""
    for old, new in {
        'tag = "2026-12-15"': f'tag = "build-{index}"',
        "data_parallel = 2": f"data_parallel = {1 + index % 3}",
        'memory = "1Gi"': f'memory = "{256 + index}Mi"',
        "fsGroup = 2000": f"fsGroup = {2000 + index}",
    }.items():
        assert old in spec, old
        spec = spec.replace(old, new)
    return spec


def run(bench: Bench) -> None:
    spec = (REPO / "examples/layered-prod.pwc.toml").read_text()
    for base in BASES:
        shutil.copy(REPO / "examples" / base, base)
        spec = spec.replace(f'"{base}"', f'"../{base}"')
    subjects = []
    for count, noun in ((500, "specs"), (5000, "specs"), (5000, "varied specs")):
        folder = Path(f"{noun.split()[0]}-{count}")
        folder.mkdir()
        for index in range(count):
            copy = spec if noun == "specs" else varied(spec, index)
            (folder / f"run-{index}.pwc.toml").write_text(copy.replace('-prod"', f'-{index}"'))
        proof = f"checked {count} files: no problems"
        subjects.append(Subject(f"pwc check, {count:,} {noun}", [bench.pwc, "check", str(folder)], proof))
    taplo = bench.peer("conda/bin/taplo")
    name = f"{output(taplo, '--version').strip()} lint --no-schema, 5,000 specs"
    subjects.append(Subject(name, [taplo, "lint", "--no-schema", "specs-5000/*.toml"], "total=5000"))

    measure(subjects, bench.rounds)
    print(f"| Median of {bench.rounds} | Time, ms | Cores used | Peak memory, MiB |")
    print("|---|--:|--:|--:|")
    for it in subjects:
        print(f"| {it.name} | {it.milliseconds:.0f} | {sum(it.cpu) / sum(it.wall):.1f} | {it.peak_mib:.1f} |")
