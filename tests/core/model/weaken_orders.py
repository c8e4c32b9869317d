"""The model check fails whichever release or acquire is made relaxed, and whichever fence is left out."""
import argparse
import pathlib
import re
import subprocess
import sys

CORE = pathlib.Path(__file__).resolve().parents[3] / "core"
ORDER = re.compile(r"memory_order(?:::|_)(acquire|release|acq_rel|seq_cst|consume)|Sync::(full_fence)\(")
# The real Sync policy, and the files round moodycamel's queue, which takes no policy.
OUTSIDE_THE_MODEL = {"weir/queue/sync.hpp", "weir/runtime/intake.cpp", "weir/runtime/producer_queue.hpp"}


def orders():
    for path in sorted(CORE.rglob("*.[hc]pp")):
        file = path.relative_to(CORE).as_posix()
        for line, text in enumerate(path.read_text().splitlines(), 1):
            order = ORDER.search(text.partition("//")[0])
            if order and file not in OUTSIDE_THE_MODEL:
                yield file, line, order[1] or order[2]


def finding(model_check, *arguments):
    """What the check found, or None if it passed."""
    done = subprocess.run([model_check, *map(str, arguments)], capture_output=True, text=True)
    failure = re.search(r"^FAILED: (.*)", done.stderr, re.MULTILINE)
    if done.returncode != 0 and not failure:
        sys.exit(f"{model_check} {arguments} ended with status {done.returncode} and no finding\n{done.stderr[-1000:]}")
    return failure and failure[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model_check", help="core_model_check, built from these sources")
    parser.add_argument("--schedules", type=int, default=20_000)
    args = parser.parse_args()
    if found := finding(args.model_check, args.schedules):
        sys.exit(f"the check fails with nothing weakened: {found}")
    findings = []
    for file, line, order in orders():
        findings.append(finding(args.model_check, args.schedules, file, line))
        print(f"{file}:{line}: {order}: {findings[-1] or 'NOT NOTICED'}", flush=True)
    print(f"{len(findings)} orders, {findings.count(None)} not noticed")
    return 0 if findings and all(findings) else 1


if __name__ == "__main__":
    sys.exit(main())
