"""No byte of output changes unnoticed: the conformance cases of windows, and random ones, keep their digests.

The other tests allow doubles to differ in their last digits and some rows in their order. This one does not.
"""
import argparse
import concurrent.futures
import hashlib
import json
import os
import pathlib
import sys
import tempfile

from property_test import Mismatch, run, write_events
from random_cases import random_case

HERE = pathlib.Path(__file__).resolve().parent
RECORDED = HERE / "digests.txt"
SEEDS = range(10_000, 10_400)


def cases():
    files = (HERE.parent / "conformance").rglob("*.jsonl")
    for file in sorted(file for file in files if file.parent.name != "sql" and file.name != "files.jsonl"):
        for case in map(json.loads, file.read_text().splitlines()):
            yield case["name"], dict(case, snapshot="held" in case)
    for seed in SEEDS:
        yield f"seed/{seed}", random_case(seed)


def digest(weir, case):
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        write_events(case, folder / "events.jsonl")
        try:
            output = run(weir, case, folder, 0)
        except Mismatch:
            return "failed"
    return hashlib.sha256(json.dumps(output).encode()).hexdigest()[:12]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir")
    parser.add_argument("--record", action="store_true", help="accept today's output, after a change that is meant")
    args = parser.parse_args()
    names, all_cases = zip(*cases())
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        got = dict(zip(names, pool.map(lambda case: digest(args.weir, case), all_cases)))
    if args.record:
        RECORDED.write_text("".join(f"{value} {name}\n" for name, value in got.items()))
    wanted = {name: value for value, name in (line.split(" ", 1) for line in RECORDED.read_text().splitlines())}
    changed = [name for name in {**wanted, **got} if got.get(name) != wanted.get(name) or got[name] == "failed"]
    for name, case in zip(names, all_cases):
        if name in changed[:25]:
            print(f"{name}: {case['query']}")
    print(f"{len(got)} cases, {len(changed)} changed or failed")
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
