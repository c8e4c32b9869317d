"""Uses weir from outside the checkout, in each way that it is shipped. $WEIR_BUILD is a finished build."""
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest

HERE = pathlib.Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = os.environ["WEIR_BUILD"]
CXX = os.environ.get("CXX", "c++")

BARS = "0 102 20\n1 103 20\n0 106 20\n1 107 20\n"
OWN_ALLOCATORS = "malloc libc.so.6\n_Znwm libstdc++.so.6\n"
UNDISTURBED = BARS + OWN_ALLOCATORS + "with mimalloc\n"
# A whole program in the docs, and the block after it that shows what it prints.
PROGRAM = re.compile(r"^```cpp\n(#include.*?)^```\n.*?^```text\n(.*?)^```$", re.M | re.S)


class HostTest(unittest.TestCase):
    """The tests of one class share a folder, with a copy of the host project."""

    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(HERE / "host", cls.folder / "host")

    @classmethod
    def do(cls, *command, stdin="", **environment):
        done = subprocess.run(command, cwd=cls.folder, input=stdin, capture_output=True, text=True, timeout=900,
                              env={**os.environ, **environment})
        if done.returncode != 0:
            raise AssertionError(f"{command} gave {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout

    @classmethod
    def build_host(cls, *options):
        cls.do("cmake", "-S", "host", "-B", "out", *options)
        cls.do("cmake", "--build", "out", "--parallel", "2")


class InstalledTest(HostTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        cls.programs = {f"{page.stem}_{number}": found
                        for page in pages for number, found in enumerate(PROGRAM.findall(page.read_text()))}
        (cls.folder / "host/docs").mkdir()
        for name, (source, _) in cls.programs.items():
            (cls.folder / f"host/docs/{name}.cpp").write_text(source)

        cls.do("cmake", "--install", BUILD, "--prefix", "staged")
        cls.prefix = (cls.folder / "staged").rename(cls.folder / "moved")
        cls.build_host(f"-DCMAKE_PREFIX_PATH={cls.prefix}")

    def objects(self, *names):
        return [next(self.folder.glob(f"out/**/{name}.cpp.o")) for name in names]

    def flags(self, *request, prefix=None):
        path = next((prefix or self.prefix).rglob("weir.pc")).parent
        return self.do("pkg-config", *request, PKG_CONFIG_PATH=path).split()

    def query_program(self):
        return next(name for name, (source, _) in self.programs.items() if "weir::record(" in source)

    def check_command(self, prefix):
        rows = self.do(prefix / "bin/weir", "run", prefix / "share/weir/recipes/support_calls.sql", "--workers", "2",
                       stdin="customer\n" + "C1\n" * 8)
        self.assertEqual([row.split(",")[:2] for row in rows.split()[1:]], [["C1", "3"], ["C1", "3"], ["C1", "2"]])

    def check_link_without_cmake(self, prefix):
        self.do(CXX, *self.objects("main", "job"), *self.flags("--libs", "weir", prefix=prefix), "-o", "by_hand")
        self.assertEqual(self.do("./by_hand"), UNDISTURBED)

    def test_a_host_and_the_command_run(self):
        self.assertEqual(self.do("out/bars"), UNDISTURBED)
        self.check_command(self.prefix)

    def test_the_programs_in_the_docs_print_what_the_docs_say(self):
        self.assertIn("README_0", self.programs)
        for name, (_, output) in self.programs.items():
            self.assertEqual(self.do(f"out/{name}"), output, name)

    def test_pkg_config_links_a_typed_pipeline_and_a_query(self):
        self.check_link_without_cmake(self.prefix)
        name = self.query_program()
        self.do(CXX, *self.objects(name), *self.flags("--libs", "weir-query"), "-o", "query_by_hand")
        self.assertEqual(self.do("./query_by_hand"), self.programs[name][1])

    def test_no_path_of_the_build_machine_is_exported(self):
        files = [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]
        self.assertLessEqual({"weir-query.cmake", "weir-query.pc"}, {file.name for file in files})
        for file in files:
            self.assertEqual(re.findall(r"""(?:[\s";:=]|-[IL])(/\w\S*)""", file.read_text()), [], file.name)

    def test_an_allocator_that_comes_through_another_library_is_kept(self):
        self.assertEqual(self.do("out/bars_on_jemalloc"),
                         BARS + "malloc libjemalloc.so.2\n_Znwm libjemalloc.so.2\nwith mimalloc\n")

    def test_a_host_may_use_mimalloc_itself(self):
        self.assertEqual(self.do("out/bars", LD_PRELOAD="libmimalloc.so.2"),
                         BARS + "malloc libmimalloc.so.2\n_Znwm libmimalloc.so.2\nwith mimalloc\n")

    def test_the_hosts_allocator_serves_if_mimalloc_cannot_be_loaded(self):
        broken = self.folder / "broken"
        broken.mkdir()
        for version in (2, 3):
            (broken / f"libmimalloc.so.{version}").touch()
        self.assertEqual(self.do("out/bars", LD_LIBRARY_PATH=broken), BARS + OWN_ALLOCATORS + "no mimalloc\n")

    def test_a_destroyed_engine_leaves_little_resident(self):
        for workers in ("0", "2"):
            before, peak, after = map(int, self.do("out/bars", workers).split())
            self.assertLess(after - before, (peak - before) / 8, f"{workers} workers")

    def test_a_plugin_can_be_unloaded(self):
        self.assertEqual(self.do("out/loader", "out/libjob_plugin.so"), (BARS + "unloaded\n") * 2)

    def test_a_plugin_exports_nothing_of_weirs(self):
        self.do(CXX, "-shared", *self.objects("job", self.query_program()),
                "-Wl,--whole-archive", *self.prefix.rglob("libweir_*.a"), "-Wl,--no-whole-archive", "-o", "all.so")
        exported = self.do("nm", "--dynamic", "--defined-only", "--demangle", "all.so")
        self.assertIn("print_bars", exported)
        self.assertEqual([symbol for symbol in exported.splitlines() if "weir::" in symbol], [])

    def test_the_headers_compile_after_the_systems(self):
        self.do(CXX, "-std=gnu++20", "-fsyntax-only", "host/system_first.cpp", *self.flags("--cflags", "weir-query"))

    def test_thread_sanitizer_has_nothing_to_say_of_producers(self):
        self.do(CXX, "-std=c++20", "-fsanitize=thread", "-Wall", "-Werror", "host/producers.cpp",
                *self.flags("--cflags", "--libs", "weir"), "-o", "producers")
        self.assertEqual(self.do("./producers", TSAN_OPTIONS="halt_on_error=1"), "20000\n")

    def test_concurrentqueue_is_found_in_its_newer_folder(self):
        header = self.folder / "newer/include/concurrentqueue/moodycamel/concurrentqueue.h"
        header.parent.mkdir(parents=True)
        header.touch()
        self.do("cmake", "-S", "host", "-B", "newer/out", f"-DCMAKE_PREFIX_PATH={self.prefix};{self.folder}/newer")
        self.assertIn(f"WEIR_CONCURRENTQUEUE_DIR:PATH={self.folder}/newer/include\n",
                      (self.folder / "newer/out/CMakeCache.txt").read_text())
        included = self.do(CXX, "-std=c++20", "-M", "host/job.cpp", "-Inewer/include", *self.flags("--cflags", "weir"))
        self.assertIn(str(header.relative_to(self.folder)), included)

    def test_the_debian_package_serves_a_host(self):
        self.do("cpack", "--config", f"{BUILD}/CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("weir_*.deb")
        self.assertIn("libmimalloc-dev", self.do("dpkg-deb", "--field", package, "Depends"))
        self.do("dpkg-deb", "--extract", package, "root")
        prefix = self.folder / "root/usr"
        self.do("cmake", "-S", "host", "-B", "root/out", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.check_link_without_cmake(prefix)
        self.check_command(prefix)


class FetchedTest(HostTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for part in ("cmake", "core", "pipelines", "tools", "bench"):
            shutil.copytree(ROOT / part, cls.folder / "weir" / part)
        shutil.copy(ROOT / "CMakeLists.txt", cls.folder / "weir")
        git = ("git", "-C", "weir", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        cls.do(*git, "init", "--initial-branch=main")
        cls.do(*git, "add", ".")
        cls.do(*git, "commit", "--no-gpg-sign", "--message=weir")
        cls.source = f"-DWEIR_GIT=file://{cls.folder}/weir"

    def test_fetching_builds_only_what_the_host_links(self):
        self.build_host(self.source)
        self.assertEqual(self.do("out/bars"), UNDISTURBED)
        built = self.folder / "out/_deps/weir-build"
        self.assertEqual([library.name for library in built.rglob("*.a")], ["libweir_core.a"])
        self.assertEqual({"core", "pipelines"}, {part.name for part in built.iterdir() if (ROOT / part.name).is_dir()})

    def test_core_asks_for_its_two_dependencies_alone(self):
        self.do("cmake", "-S", "host", "-B", "core", self.source, "-DWEIR_BUILD_QUERY=OFF")
        cache = (self.folder / "core/CMakeCache.txt").read_text()
        sought = set(re.findall(r"^(\w+)_(?:DIR|LIBRARY):(?:FILE)?PATH=", cache, re.M))
        self.assertEqual({name for name in sought if not name.startswith("FETCHCONTENT")},
                         {"mimalloc", "WEIR_CONCURRENTQUEUE"})


if __name__ == "__main__":
    unittest.main()
