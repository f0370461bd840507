#!/usr/bin/env python3
"""Times whole processes side by side: pwc against its peers, and `pwc check` on many specs.

    benches/install-peers && cargo build --release && benches/compare.py

Needs Linux, GNU time and unshare. Everything runs in an empty network namespace. Prints Markdown.
"""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent
SPEC = REPO / "examples/llama-pretrain.pwc.toml"
IMAGE = "us-docker.pkg.dev/acme/ml/maxtext:2026-12-01"
COMMAND = "python3 -m MaxText.train base.yml run_name=llama-pretrain"
ISOLATED = "PWC_BENCH_ISOLATED"

PATHWAYSUTILS = f"""
from pathwaysutils.experimental.gke import jobset
workload = jobset.PathwaysJobSet(
    name="llama-pretrain", namespace="default", pathways_dir="gs://acme-scratch/llama",
    tpu_type="v6e", topology="4x4", num_slices=4, elastic_slices=1, max_restarts=50,
    pathways_version="jax-0.10.0", labels={{"kueue.x-k8s.io/queue-name": "research"}},
)
workload.add_user_workload(image={IMAGE!r}, command={COMMAND!r})
workload.export_yaml("/dev/stdout")
"""

BASE = """partial = true
namespace = "research"
queue = "research"
image = "us-docker.pkg.dev/acme/ml/maxtext:2026-12-01"
max_restarts = 3
env.PYTHONUNBUFFERED = 1
mounts.data = { path = "/data", bucket = "acme-datasets", read_only = true }
sidecars.metrics.image = "otel/opentelemetry-collector:0.110.0"
"""


@dataclass
class Subject:
    """A command, text that proves it did its work, and what each run cost."""

    name: str
    argv: list[str]
    proof: str = "kind: JobSet"
    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)
    peak_mib: float = 0.0

    def warm_up(self) -> None:
        """Checks the output, and takes peak memory through GNU time: a child of Python would report Python's."""
        run = subprocess.run(
            ["time", "--format=%M", "--output=peak", *self.argv],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False,
        )
        if run.returncode != 0 or self.proof not in run.stdout:
            sys.exit(f"{self.name} failed (exit {run.returncode}):\n{run.stdout}")
        self.peak_mib = int(Path("peak").read_text()) / 1024

    def run(self) -> None:
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        environment = dict(os.environ)
        start = time.perf_counter()
        pid = os.posix_spawn(self.argv[0], self.argv, environment, file_actions=quiet)
        _, status, usage = os.wait4(pid, 0)
        self.wall.append(time.perf_counter() - start)
        self.cpu.append(usage.ru_utime + usage.ru_stime)
        if status != 0:
            sys.exit(f"{self.name} failed while it was timed")

    @property
    def milliseconds(self) -> float:
        return statistics.median(self.wall) * 1000


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pwc", type=Path, default=REPO / "target/release/pwc")
    parser.add_argument("--peers", type=Path, default=cache / "pwc-bench", help="where install-peers put them")
    parser.add_argument("--rounds", type=int, default=20, help="runs of each command on one workload")
    parser.add_argument("--specs", type=int, default=5000, help="specs in the larger folder")
    args = parser.parse_args()
    pwc, peers = args.pwc.resolve(), args.peers.resolve()
    for needed in (pwc, peers / "xpk", peers / "pathwaysutils", peers / "conda"):
        if not needed.exists():
            sys.exit(f"{needed} is missing; see --help")
    if not shutil.which("time") or not shutil.which("unshare"):
        sys.exit("GNU time and unshare must be on PATH")
    if ISOLATED not in os.environ:
        unshare = ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv]
        os.execvpe("unshare", unshare, os.environ | {ISOLATED: "1"})

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TELEMETRY_ENABLED="false", DEPENDENCY_AUTO_DOWNLOAD="false")
        print(f"{machine()}. The pwc binary is {pwc.stat().st_size / 2**20:.1f} MiB.\n")
        one_workload(str(pwc), peers, args.rounds)
        many_specs(str(pwc), args.specs, max(1, args.rounds // 4))


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    return f"{model}, {len(os.sched_getaffinity(0))} cores, Linux {platform.release()}"


def output(*argv: str) -> str:
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure(subjects: list[Subject], rounds: int) -> None:
    """Takes turns, so that a busy moment slows every subject alike."""
    for subject in subjects:
        subject.warm_up()
    for _ in range(rounds):
        for subject in subjects:
            subject.run()


def one_workload(pwc: str, peers: Path, rounds: int) -> None:
    # helm and kustomize get the finished manifest, which is the least work that they could do.
    manifest = output(pwc, "build", str(SPEC))
    Path("chart/templates").mkdir(parents=True)
    Path("chart/Chart.yaml").write_text("apiVersion: v2\nname: bench\nversion: 1.0.0\n")
    Path("chart/templates/jobset.yaml").write_text(manifest)
    Path("base").mkdir()
    Path("base/kustomization.yaml").write_text("resources: [jobset.yaml]\n")
    Path("base/jobset.yaml").write_text(manifest)

    helm, kustomize = str(peers / "conda/bin/helm"), str(peers / "conda/bin/kustomize")
    xpk = [
        "--dry-run", "--skip-validation", "--project=acme", "--zone=us-central1-a", "--cluster=acme",
        "--workload=llama-pretrain", f"--docker-image={IMAGE}", f"--command={COMMAND}", "--tpu-type=v6e-16",
        "--num-slices=4", "--priority=high", "--max-restarts=50", "--output-manifest-file=/dev/stdout",
    ]
    ours = Subject("pwc build", [pwc, "build", str(SPEC)])
    subjects = [
        Subject("/bin/true", ["/bin/true"], proof=""),
        ours,
        Subject(f"kustomize build {output(kustomize, 'version').strip()}", [kustomize, "build", "base"]),
        Subject(f"helm template {output(helm, 'version', '--template={{.Version}}')}", [helm, "template", "chart"]),
        Subject("xpk 1.16.0 workload create --dry-run", [str(peers / "xpk/bin/xpk"), "workload", "create", *xpk]),
        Subject("pathwaysutils 0.1.14 export_yaml", [str(peers / "pathwaysutils/bin/python"), "-c", PATHWAYSUTILS]),
    ]
    measure(subjects, rounds)
    print(f"| One workload, median of {rounds} | Time, ms | Range | ÷ pwc | Peak memory, MiB | ÷ pwc |")
    print("|---|--:|--:|--:|--:|--:|")
    for it in subjects:
        print(
            f"| {it.name} | {it.milliseconds:.2f} | {min(it.wall) * 1000:.2f} to {max(it.wall) * 1000:.2f} "
            f"| {it.milliseconds / ours.milliseconds:.2f} | {it.peak_mib:.1f} | {it.peak_mib / ours.peak_mib:.2f} |"
        )


def many_specs(pwc: str, most: int, rounds: int) -> None:
    Path("base.toml").write_text(BASE)
    shutil.copy(REPO / "examples/cluster.pwc.toml", "cluster.toml")
    subjects = []
    for count in (most // 10, most):
        folder = Path(f"specs-{count}")
        folder.mkdir()
        for index in range(count):
            (folder / f"run-{index}.pwc.toml").write_text(
                f'extends = ["../base.toml", "../cluster.toml"]\nname = "run-{index}"\n'
                f'accelerator = "v6e-16"\nslices = {1 + index % 2}\n'
                f'command = "python3 train.py --seed={index} --run=${{{{ name }}}}"\n'
            )
        proof = f"checked {count} files: no problems"
        subjects.append(Subject(f"{count} specs", [pwc, "check", str(folder)], proof))
    measure(subjects, rounds)
    print(f"\n| pwc check, median of {rounds} | Time, ms | ÷ the first | Cores used | Peak memory, MiB |")
    print("|---|--:|--:|--:|--:|")
    for it in subjects:
        print(
            f"| {it.name} | {it.milliseconds:.0f} | {it.milliseconds / subjects[0].milliseconds:.1f} "
            f"| {sum(it.cpu) / sum(it.wall):.1f} | {it.peak_mib:.1f} |"
        )


if __name__ == "__main__":
    main()
