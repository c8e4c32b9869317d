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

BARS = "0 102 20\n1 103 20\n0 106 20\n1 107 20\nmalloc libc.so.6\n_Znwm libstdc++.so.6\n"
# A whole program in the docs, and the block after it that shows what it prints.
PROGRAM = re.compile(r"^```cpp\n(#include.*?)^```\n.*?^```text\n(.*?)^```$", re.M | re.S)


class PackagingTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(HERE / "host", self.folder / "host")

    def do(self, *command, stdin=""):
        done = subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def run_host(self, *options):
        self.do("cmake", "-S", "host", "-B", "out", *options)
        self.do("cmake", "--build", "out", "--parallel", "2")
        self.assertEqual(self.do("out/bars"), BARS)

    def run_command(self, prefix):
        rows = self.do(prefix / "bin/weir", "run", prefix / "share/weir/recipes/support_calls.sql", "--workers", "2",
                       stdin="customer\n" + "C1\n" * 8)
        self.assertEqual([row.split(",")[:2] for row in rows.split()[1:]], [["C1", "3"], ["C1", "3"], ["C1", "2"]])

    def test_an_install_serves_a_host_and_the_programs_in_the_docs(self):
        pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
        programs = {f"{page.stem}_{number}": found
                    for page in pages for number, found in enumerate(PROGRAM.findall(page.read_text()))}
        self.assertIn("README_0", programs)
        (self.folder / "host/docs").mkdir()
        for name, (source, _) in programs.items():
            (self.folder / f"host/docs/{name}.cpp").write_text(source)

        self.do("cmake", "--install", BUILD, "--prefix", "staged")
        prefix = (self.folder / "staged").rename(self.folder / "moved")
        self.run_host(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_command(prefix)
        for name, (_, output) in programs.items():
            self.assertEqual(self.do(f"out/{name}"), output, name)

    def test_the_debian_package_serves_a_host(self):
        self.do("cpack", "--config", f"{BUILD}/CPackConfig.cmake", "-B", self.folder)
        [package] = self.folder.glob("weir_*.deb")
        self.assertIn("libmimalloc-dev", self.do("dpkg-deb", "--field", package, "Depends"))
        self.do("dpkg-deb", "--extract", package, "root")
        self.run_host(f"-DCMAKE_PREFIX_PATH={self.folder}/root/usr")
        self.run_command(self.folder / "root/usr")

    def fetch(self):
        for part in ("cmake", "core", "pipelines", "tools", "bench"):
            shutil.copytree(ROOT / part, self.folder / "weir" / part)
        shutil.copy(ROOT / "CMakeLists.txt", self.folder / "weir")
        git = ("git", "-C", "weir", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
        self.do(*git, "init", "--initial-branch=main")
        self.do(*git, "add", ".")
        self.do(*git, "commit", "--no-gpg-sign", "--message=weir")
        return f"-DWEIR_GIT=file://{self.folder}/weir"

    def test_fetching_builds_only_what_the_host_links(self):
        self.run_host(self.fetch())
        built = self.folder / "out/_deps/weir-build"
        self.assertEqual([library.name for library in built.rglob("*.a")], ["libweir_core.a"])
        self.assertEqual({"core", "pipelines"}, {part.name for part in built.iterdir() if (ROOT / part.name).is_dir()})

    def test_core_asks_for_its_two_dependencies_alone(self):
        self.do("cmake", "-S", "host", "-B", "out", self.fetch(), "-DWEIR_BUILD_QUERY=OFF")
        cache = (self.folder / "out/CMakeCache.txt").read_text()
        sought = set(re.findall(r"^(\w+)_(?:DIR|LIBRARY):(?:FILE)?PATH=", cache, re.M))
        self.assertEqual({name for name in sought if not name.startswith("FETCHCONTENT")},
                         {"mimalloc", "WEIR_CONCURRENTQUEUE"})


if __name__ == "__main__":
    unittest.main()
