"""Random queries over random streams give the model's rows, and the same bytes with any number of workers."""
import argparse
import collections
import json
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile

import model
from model.outcome import difference
from random_cases import random_case

PATIENCE = 120  # Seconds. It only turns a hang into a failure.


class Mismatch(Exception):
    pass


def write_events(case, path):
    names = [field.split()[0] for field in case["schema"].split(",")] + ["_op"] * ("id" in case["options"])
    path.write_text("".join(json.dumps(dict(zip(names, event + ["insert"]))) + "\n" for event in case["events"]))


def arguments_of(case, folder):
    arguments = [case["query"], str(folder / "events.jsonl"), "--input-format=jsonl", "--schema", case["schema"]]
    arguments += [f"--{name}={value}" for name, value in case["options"].items()]
    return arguments + [f"--held={folder}/held.jsonl"] * case.get("snapshot", False)


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    if done.returncode != 0:
        raise Mismatch(f"exit {done.returncode}: {done.stderr}")
    return done.stdout


def run(weir, case, folder, workers):
    rows = output_of(weir, "run", *arguments_of(case, folder), "--format=jsonl", "--meta", f"--workers={workers}",
                     f"--stats={folder}/stats.json")
    stats = json.loads((folder / "stats.json").read_text())
    counts = {name: stats[name] for name in ("accepted", "filtered", "late", "discarded", "rows", "partial_rows")}
    return rows, (folder / "held.jsonl").read_text() if case.get("snapshot") else "", counts


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def check(weir, seed, case, folder):
    """Returns what kind of case it was."""
    write_events(case, folder / "events.jsonl")
    rows, held, counts = inline = run(weir, case, folder, 0)
    workers = (1, 2, 3, 4)[seed % 4]
    if run(weir, case, folder, workers) != inline:
        raise Mismatch(f"--workers {workers} changes the output")
    try:
        outcome = model.predict(case)
    except model.Unspecified:
        return "compared across workers only"
    problem = outcome.difference(records(rows))
    if not problem and case.get("snapshot"):
        problem = difference(outcome.held, records(held), ordered=False)
        problem = problem and f"held: {problem}"
    if problem or counts != outcome.stats:
        raise Mismatch(problem or f"wanted {outcome.stats}, got {counts}")
    if "DESCRIPTOR" in case["query"]:
        return "window function"
    store = re.search(r"^store +(\w+)", output_of(weir, "explain", *arguments_of(case, folder)), re.M)[1]
    if store == "slot" and run(weir, dict(case, snapshot=True), folder, 0)[::2] != (rows, counts):
        raise Mismatch("--held changes the output")
    return f"{store} store"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=200, help="how many to run")
    parser.add_argument("--keep", type=pathlib.Path, help="leave the last seed's events in this folder")
    args = parser.parse_args()
    kinds = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep or pathlib.Path(scratch)
        for seed in range(args.first, args.first + args.seeds):
            case = random_case(seed)
            try:
                kinds[check(args.weir, seed, case, folder)] += 1
            except (Mismatch, subprocess.TimeoutExpired) as problem:
                kinds["failed"] += 1
                print(f"seed {seed}: weir run {shlex.join(arguments_of(case, folder))}\n    {problem}", flush=True)
    print(", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())))
    unreached = {"fold store", "ring store", "slot store", "linked store", "window function"} - set(kinds)
    if unreached and args.seeds >= 100:
        print(f"no seed reached: {unreached}")
        return 1
    return 1 if kinds["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
