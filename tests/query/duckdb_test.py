"""Random queries of several stages give DuckDB's rows, and the same bytes with any number of workers."""
import argparse
import collections
import json
import math
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile

from sql_cases import has_one_input, oracle, random_case
from sql_cases.events import LOOKUP, SCHEMAS

PATIENCE = 60  # Seconds. It only turns a hang into a failure.
META = ["_time", "_op", "_partial"]


class Mismatch(Exception):
    def __init__(self, kind, detail):
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


def write_files(case, folder):
    folder.mkdir()
    files = {table: folder / f"{table}.jsonl" for table in case.tables}
    for table, path in files.items():
        path.write_text("".join(json.dumps(record) + "\n" for record in case.tables[table]))
    (folder / "query.sql").write_text(case.weir_text + "\n")
    (folder / "duckdb.sql").write_text(case.duckdb_text + "\n")
    return files


def schema_for(seed, table):
    """Prices are in quarters, so as decimals they give the same rows. One of 30 places never fits in a word."""
    first, others = ("decimal(38,30)", "decimal(18,2)") if seed % 3 == 0 else ("double", "double")
    return SCHEMAS[table].replace("double", first, 1).replace("double", others)


def command_of(weir, seed, case, folder, files):
    command = [weir, "run", f"{folder}/query.sql", "--time-unit=ms", "--time-output=ns", "--format=jsonl", "--meta"]
    for table, path in files.items():
        if table == "events":
            command += [str(path), f"--schema={schema_for(seed, table)}"]
        else:
            command += ["--lookup" if table == LOOKUP else "--input", f"{table}={path}",
                        "--set", f"{table}.schema={schema_for(seed, table)}"]
    return command + case.options


def output_of(command, *options):
    try:
        done = subprocess.run([*command, *options], capture_output=True, stdin=subprocess.DEVNULL, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        raise Mismatch("hang", shlex.join(options)) from None
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        gist = re.sub(r"'[^']*'|\d+", "_", message.partition(";")[0])[:100]
        raise Mismatch(f"exit {done.returncode}, {gist}", f"{shlex.join(options)}: {message}")
    return done.stdout


def records_of(output):
    try:
        return [json.loads(line) for line in output.splitlines()]
    except ValueError as error:
        raise Mismatch("unreadable output", error) from None


def same_value(wanted, got):
    if isinstance(wanted, float) and isinstance(got, float):
        return math.isclose(wanted, got, rel_tol=1e-9, abs_tol=1e-9)
    return type(wanted) is type(got) and wanted == got


def same_row(wanted, got, names):
    return all(same_value(wanted[name], got[name]) for name in names)


def unmatched(case, rows, others):
    """Those of `rows` that are left when each has taken an equal one from `others`."""
    def exact_part(row):
        return tuple(row[name] for name, kind in case.kinds.items() if kind != "rough")

    candidates, left = collections.defaultdict(list), []
    for other in others:
        candidates[exact_part(other)].append(other)
    for row in rows:
        alike = candidates[exact_part(row)]
        place = next((place for place, other in enumerate(alike) if same_row(row, other, case.kinds)), None)
        if place is None:
            left.append({name: row[name] for name in case.kinds})
        else:
            del alike[place]
    return left


def check_rows(case, wanted, got):
    if got and list(got[0]) != META + list(case.kinds):
        raise Mismatch("wrong names", f"wanted {list(case.kinds)}, got {list(got[0])[len(META):]}")
    count, unexpected = len(wanted[:case.limit]), unmatched(case, got, wanted)
    if unexpected or len(got) != count:
        raise Mismatch("wrong rows", f"wanted {count}, got {len(got)}\n      missing    "
                                     f"{unmatched(case, wanted, got)[:1]}\n      unexpected {unexpected[:1]}")
    for number, (row, other) in enumerate(zip(wanted, got), 1):
        if not same_row(row, other, case.ordered_by):
            raise Mismatch("wrong order", f"row {number}: wanted {row}, got {other}")
    held_back = unmatched(case, [row for row in wanted if row["_final"]], [row for row in got if not row["_partial"]])
    if held_back:
        raise Mismatch("a final row is partial", held_back[0])


def check_late(case, late, counted):
    if counted != late and (case.counts_all_late or not late):
        raise Mismatch("wrong late count", f"wanted {late}, got {counted}")


def check_discard(command, got):
    if records_of(output_of(command, "--on-stop=discard")) != [row for row in got if not row["_partial"]]:
        raise Mismatch("wrong rows under discard", "--on-stop=discard does not give just the rows that are not partial")


def check(database, case, command, folder, files):
    late = oracle.load(database, files, SCHEMAS, case.lateness, case.late_rule)
    wanted = [dict(zip([*case.kinds, "_final"], row)) for row in database.execute(case.duckdb_text).fetchall()]
    output = output_of(command, "--workers=0", f"--stats={folder}/stats.json")
    got = records_of(output)
    check_rows(case, wanted, got)
    check_late(case, late, json.loads((folder / "stats.json").read_text())["late"])
    for workers in ("--workers=1", "--workers=3"):
        if output_of(command, workers) != output:
            raise Mismatch("workers change the output", workers)
    if not case.features & {"ORDER BY", "LIMIT", "EMIT FINAL"}:
        check_discard(command, got)


def seed_range(text):
    first, end = text.split(":")
    return range(int(first), int(end))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weir")
    parser.add_argument("--seeds", type=seed_range, default="0:400", metavar="A:B", help="from A up to, but not, B")
    parser.add_argument("--single-input", action="store_true", help="skip the seeds that need --input or --lookup")
    args = parser.parse_args()
    seeds = [seed for seed in args.seeds if has_one_input(seed) or not args.single_input]
    scratch = pathlib.Path(tempfile.mkdtemp(prefix="weir-duckdb-"))
    database, failures, features = oracle.connect(), collections.defaultdict(list), collections.Counter()
    for seed in seeds:
        case, folder = random_case(seed), scratch / str(seed)
        files = write_files(case, folder)
        command = command_of(args.weir, seed, case, folder, files)
        features.update(case.features)
        try:
            check(database, case, command, folder, files)
            shutil.rmtree(folder)
        except Mismatch as mismatch:
            failures[mismatch.kind].append((len(case.weir_text), seed))
            print(f"seed {seed}: {case.weir_text}\n    {shlex.join(command)}\n    {mismatch}\n", flush=True)
    print("tried:", ", ".join(f"{feature} {count}" for feature, count in features.most_common()))
    for kind, failed in sorted(failures.items(), key=lambda entry: -len(entry[1])):
        print(f"{len(failed):5} {kind}; shortest seeds: {' '.join(str(seed) for _, seed in sorted(failed)[:5])}")
    failed_count = sum(map(len, failures.values()))
    print(f"{len(seeds) - failed_count} passed, {failed_count} failed")
    if not failures:
        scratch.rmdir()
    return 1 if failures or not seeds else 0


if __name__ == "__main__":
    sys.exit(main())
