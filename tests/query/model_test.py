"""The model gives the rows that were recorded from Esper and Flink, so it can stand in for them.

usage: model_test.py CONFORMANCE_FOLDER
"""
import json
import pathlib
import sys

import model
from model.outcome import difference


def problem_with(case, outcome):
    recorded = [dict(zip(case["columns"], row)) for row in case["rows"]]
    if "_op" in case["columns"]:
        problem = outcome.difference(recorded)
    else:
        problem = difference([row for blocks in outcome.blocks.values() for rows, _ in blocks for row in rows],
                             recorded, ordered=False)
    held = sorted(event["id"] for event in outcome.held)
    stats = case.get("stats", {"late": case.get("late", outcome.stats["late"])})
    if held != case.get("held", held):
        return f"holds {held}"
    return problem if stats.items() <= outcome.stats.items() else f"counts {outcome.stats}"


def main(folder):
    files = [*folder.glob("esper/*.jsonl"), *folder.glob("flink/*.jsonl"), folder / "stop.jsonl"]
    cases = [json.loads(line) for file in sorted(files) for line in file.read_text().splitlines()]
    passed = failed = 0
    for case in cases:
        try:
            problem = problem_with(case, model.predict(case))
        except model.Unspecified:
            print(f"{case['name']}: skipped, as timers of different keys tie and share totals")
            continue
        if problem:
            print(f"{case['name']}: {case['query']}\n    {problem}")
        passed, failed = passed + (not problem), failed + bool(problem)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(pathlib.Path(sys.argv[1])))
