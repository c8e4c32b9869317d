"""misuse.py COMPILER [FLAG...]

Each common mistake with the builder must give exactly one error, which says what to do.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PIPELINES = Path(__file__).resolve().parents[3] / "pipelines"
PROGRAM = """
#include "{header}"
using namespace std::chrono_literals;
struct Trade {{ std::int64_t ts; int sym; double px; const char* note; }};
struct Other {{ int id; }};
struct Named {{ std::string name; }};
constexpr auto ignore = [](const auto&) {{}};
auto trades() {{ return weir::pipeline<Trade>(); }}
int main() {{ {statement}; }}
"""
REST = ".aggregate(weir::count()).sink(ignore)"
CORRECT = "trades().key_by(&Trade::sym).window(weir::length(2))" + REST

# The chain, and how its message begins.
MISTAKES = [
    ("weir::pipeline<Named>().key_by(&Named::name)" + REST, "pipeline: the event must be"),
    ("trades().key_by(&Other::id)" + REST, "key_by: the key must"),
    ("trades().key_by(&Trade::note)" + REST, "key_by: the key must"),
    ("trades().key_by([](const Trade& t) { return std::to_string(t.sym); })" + REST, "key_by: the key must"),
    ("trades().key_by(&Trade::sym, &Other::id)" + REST, "key_by: the key must"),
    ("trades().key_by(&Trade::sym).key_by(&Trade::ts)" + REST, "each step of a pipeline"),
    ("trades().time_by(&Trade::px)" + REST, "time_by: the time must"),
    ("trades().filter([](Trade&) { return true; })" + REST, "filter: needs"),
    ("trades().then(5)" + REST, "then: needs"),
    ("trades().then([](const auto&) { return Named{}; })" + REST, "then: it must return"),
    ("trades().sink(ignore).then([](const auto&) { return 1; })" + REST, "then, process and with_latest must"),
    ("trades().process<int, int>(ignore)" + REST, "process: needs"),
    ("trades().aggregate(weir::count()).process<int, int>(ignore).sink(ignore)", "process: it takes events"),
    ("trades().on_timer(ignore)" + REST, "on_timer: it must follow"),
    ("trades().key_by(&Trade::ts).with_latest<Other>(&Other::id)" + REST, "with_latest: needs getters"),
    ("trades().with_latest<Other>().time_by([](const auto& pair) { return pair.left.ts; })" + REST,
     "time_by: a later stage"),
    ("weir::fan_out(trades().sink(ignore), trades())", "fan_out: every pipeline needs"),
    ("trades().key_by(&Trade::sym).then([](const auto&) { return 1; }).aggregate(weir::count())"
     ".sink_on_workers(ignore)", "sink_on_workers: every stage"),
    ("trades().lateness(5)" + REST, "lateness: needs"),
    ("trades().window(100)" + REST, "window: needs"),
    ("trades().window(weir::tumble(60))" + REST, "a window's span needs a unit"),
    ("trades().window(weir::unique(&Other::id))" + REST, "window: needs"),
    ("trades().window(weir::ext_timed(&Trade::px, 1s))" + REST, "window: needs"),
    ("trades().window(weir::sort(3, weir::desc(&Other::id)))" + REST, "window: needs"),
    ("trades().aggregate().sink(ignore)", "aggregate: needs at least one"),
    ("trades().aggregate(&Trade::px).sink(ignore)", "argument 1 is wrong"),
    ("trades().aggregate(weir::count(), weir::max(&Trade::px), weir::avg(&Other::id), 4)", "argument 3 is wrong"),
    ("trades().aggregate(" + "weir::count(), " * 12 + "13)", "argument kWrongArgument is wrong"),
    ("trades().aggregate(weir::sum(&Trade::note)).sink(ignore)", "aggregate: each must"),
    ("trades().aggregate(weir::vwap(&Trade::px, &Other::id)).sink(ignore)", "aggregate: each must"),
    ("trades().aggregate(weir::corr(&Trade::px, &Trade::note)).sink(ignore)", "aggregate: each must"),
    ("trades().aggregate(weir::arg_max(&Trade::px, &Other::id)).sink(ignore)", "aggregate: each must"),
    ("trades().aggregate(weir::count_if(&Trade::px)).sink(ignore)", "aggregate: each must"),
    ("trades().window(weir::length(2)).aggregate(weir::ema(&Trade::px, 5s)).sink(ignore)", "need a copyable time_by"),
    ("trades().max_jump(5)" + REST, "max_jump: needs a std::chrono"),
    ("trades().max_jump(5s, [](const Other&) {})" + REST, "max_jump: needs a copyable"),
    ("trades().on_error([] {})" + REST, "on_error: needs"),
    ("weir::fan_out(trades().on_error(ignore)" + REST + ")", "fan_out: its pipelines are one engine"),
    ("trades().on_late([] {})" + REST, "on_late: needs"),
    ("trades().window(weir::tumble(1s)).on_snapshot(ignore)" + REST, "on_snapshot: tumble"),
    ("trades().window(weir::session(1s)).sink(ignore)", "start: a session window needs"),
    ("trades().aggregate(weir::count())", "start: the pipeline needs"),
    ("trades().sink_on_workers(ignore)" + REST, "start: the pipeline needs"),
    ("trades().aggregate(weir::count()).sink([](const Trade&) {})", "sink: needs"),
    ("trades().sink_on_workers([own = std::make_unique<int>()](const auto&) {})", "sink_on_workers: each"),
    ("trades().local().get()", "get: needs a pipeline of one stage"),
    ("trades().key_by(&Trade::sym).aggregate(weir::count()).local().get()", "get: the pipeline has key_by"),
    ("trades().window(weir::length_batch(2)).on_snapshot(ignore)" + REST + ".local().get()", "get: expr_batch, and"),
]


def errors_in(compiler, source):
    result = subprocess.run([*compiler, "-fsyntax-only", "-xc++", "-"], input=source, text=True,
                            capture_output=True, check=False)
    errors = re.findall(r"\berror: (.*)", result.stderr)
    assert bool(errors) == (result.returncode != 0), result.stderr
    return errors


def errors_of(compiler, header, chain):
    statement = f"auto row = {chain}" if ".get(" in chain else f"weir::Engine engine = {chain}.start()"
    return errors_in(compiler, PROGRAM.format(header=header, statement=statement))


def main():
    compiler = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        # g++ finds the precompiled header by itself, which makes each case several times faster.
        header = Path(folder, "all.hpp")
        header.write_text("#include <weir/weir.hpp>\n")
        subprocess.run([*compiler, "-xc++-header", header, "-o", f"{header}.gch"], check=True)

        failures = [(CORRECT, "no error", errors)] if (errors := errors_of(compiler, header, CORRECT)) else []
        for chain, message in MISTAKES:
            errors = errors_of(compiler, header, chain)
            if len(errors) != 1 or message not in errors[0]:
                failures.append((chain, message, errors))
    for flag in "-ffast-math", "-Ofast", "-ffinite-math-only":
        said = subprocess.run([*compiler, flag, "-E", "-o", "/dev/null", "-xc++", "-"], text=True, capture_output=True,
                              input="#include <weir/weir.hpp>\n").stderr
        if "weir needs IEEE 754" not in said:
            failures.append((flag, "a refusal", [said]))
    for name in "weir", "query", "stream":
        errors = errors_in([*compiler, "-fno-exceptions", f"-I{PIPELINES}"], f"#include <weir/{name}.hpp>\n")
        if len(errors) != 1 or "without -fno-exceptions" not in errors[0]:
            failures.append((f"{name}.hpp with -fno-exceptions", "one refusal", errors))
    for chain, message, errors in failures:
        print(f"{chain}\n  wanted: {message}", *(f"  got: {error[:200]}" for error in errors), sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
