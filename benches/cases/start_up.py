"""One build against the least that a process can cost, with nothing heavier between them to empty the caches."""

from timing import REPO, Bench, Subject, measure


def run(bench: Bench) -> None:
    rounds = bench.rounds * 25
    subjects = [
        Subject("/bin/true", ["/bin/true"], proof=""),
        Subject("pwc --version", [bench.pwc, "--version"], proof="pwc"),
        Subject("pwc build", [bench.pwc, "build", str(REPO / "examples/llama-pretrain.pwc.toml")]),
    ]
    measure(subjects, rounds)
    print(f"| Median of {rounds} | Time, ms | ÷ /bin/true |")
    print("|---|--:|--:|")
    for it in subjects:
        print(f"| {it.name} | {it.milliseconds:.2f} | {it.milliseconds / subjects[0].milliseconds:.1f} |")
