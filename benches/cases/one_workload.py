"""One build, against the tools that people use today."""

from pathlib import Path

from timing import REPO, Bench, Subject, measure, output

SPEC = REPO / "examples/llama-pretrain.pwc.toml"
IMAGE = "us-docker.pkg.dev/acme/ml/maxtext:2026-12-01"
COMMAND = "python3 -m MaxText.train base.yml run_name=llama-pretrain"

PATHWAYSUTILS = f"""
from pathwaysutils.experimental.gke import jobset
workload = jobset.PathwaysJobSet(
    name="llama-pretrain", namespace="default", pathways_dir="gs://acme-scratch/llama",
    tpu_type="v6e", topology="4x4", num_slices=4, elastic_slices=1, max_restarts=50,
    pathways_version="jax-0.12.0", labels={{"kueue.x-k8s.io/queue-name": "research"}},
)
workload.add_user_workload(image={IMAGE!r}, command={COMMAND!r})
workload.export_yaml("/dev/stdout")
"""


def run(bench: Bench) -> None:
    pwc, rounds = bench.pwc, bench.rounds

    # helm and kustomize get the finished manifest, which is the least work that they could do.
    manifest = output(pwc, "build", str(SPEC))
    Path("chart/templates").mkdir(parents=True)
    Path("chart/Chart.yaml").write_text("apiVersion: v2\nname: bench\nversion: 1.0.0\n")
    Path("chart/templates/jobset.yaml").write_text(manifest)
    Path("base").mkdir()
    Path("base/kustomization.yaml").write_text("resources: [jobset.yaml]\n")
    Path("base/jobset.yaml").write_text(manifest)

    helm, kustomize = bench.peer("conda/bin/helm"), bench.peer("conda/bin/kustomize")
    xpk = [
        "--dry-run",
        "--skip-validation",
        "--project=acme",
        "--zone=us-central1-a",
        "--cluster=acme",
        "--workload=llama-pretrain",
        f"--docker-image={IMAGE}",
        f"--command={COMMAND}",
        "--tpu-type=v6e-16",
        "--num-slices=4",
        "--priority=high",
        "--max-restarts=50",
        "--output-manifest-file=/dev/stdout",
    ]
    ours = Subject("pwc build", [pwc, "build", str(SPEC)])
    subjects = [
        ours,
        Subject(f"kustomize build {output(kustomize, 'version').strip()}", [kustomize, "build", "base"]),
        Subject(f"helm template {output(helm, 'version', '--template={{.Version}}')}", [helm, "template", "chart"]),
        Subject("xpk 1.16.0 workload create --dry-run", [bench.peer("xpk/bin/xpk"), "workload", "create", *xpk]),
        Subject("pathwaysutils 0.1.14 export_yaml", [bench.peer("pathwaysutils/bin/python"), "-c", PATHWAYSUTILS]),
    ]
    measure(subjects, rounds)
    print(f"| One workload, median of {rounds} | Time, ms | Range | ÷ pwc | Peak memory, MiB | ÷ pwc |")
    print("|---|--:|--:|--:|--:|--:|")
    for it in subjects:
        print(
            f"| {it.name} | {it.milliseconds:.2f} | {min(it.wall) * 1000:.2f} to {max(it.wall) * 1000:.2f} "
            f"| {it.milliseconds / ours.milliseconds:.2f} | {it.peak_mib:.1f} | {it.peak_mib / ours.peak_mib:.2f} |"
        )
