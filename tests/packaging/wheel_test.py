"""Builds the wheel, and uses it outside the checkout. It is unoptimised, since compiling takes the time."""
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parent.parent.parent
UNOPTIMISED = ["--config-settings=cmake.build-type=Debug", "--config-settings=cmake.define.CMAKE_CXX_FLAGS_DEBUG=-O0",
               "--config-settings=cmake.define.CMAKE_UNITY_BUILD=ON",
               "--config-settings=cmake.define.CMAKE_UNITY_BUILD_BATCH_SIZE=16"]
# What the manylinux policy lets a wheel take from the machine.
EVERYWHERE = re.compile(r"lib(c|m|dl|rt|pthread|resolv|z|gcc_s|stdc\+\+)\.so")


class WheelTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        wheel = ROOT / cls.do(ROOT / "tools/wheel", *UNOPTIMISED).strip()
        cls.do("python3", "-m", "venv", "venv")
        cls.do("venv/bin/pip", "install", "--no-index", wheel)
        cls.package = next(cls.folder.glob("venv/lib/*/site-packages/weir"))

    @classmethod
    def do(cls, *command, stdin="", **environment):
        return subprocess.run(command, cwd=cls.folder, input=stdin, stdout=subprocess.PIPE, text=True, check=True,
                              env={**os.environ, **environment}).stdout

    def test_the_command_writes_parquet_and_the_package_reads_it(self):
        self.do("venv/bin/weir", "run", "select * from T", "--output", "n.parquet", stdin="n\n1\n2\n")
        script = "import weir; print(weir.query('select sum(n) as n from T', 'n.parquet', workers=1).to_pylist())"
        self.assertEqual(self.do("venv/bin/python", "-I", "-c", script), "[{'n': 1}, {'n': 3}]\n")

    def test_its_arrow_works_beside_pyarrows(self):
        self.do("venv/bin/weir", "run", "select * from T", "--output", "m.parquet", stdin="n\n1\n")
        steps = ["import weir; print(len(weir.query('select n from T', 'm.parquet')))",
                 "import pyarrow.parquet; print(len(pyarrow.parquet.read_table('m.parquet')))"]
        for script in (steps, steps[::-1]):
            self.assertEqual(self.do(ROOT / "build/venv/bin/python", "-c", "; ".join(script),
                                     PYTHONPATH=self.package.parent), "1\n1\n")

    def test_it_brings_its_libraries_zones_and_types(self):
        for program in (self.package / "weir", *self.package.glob("*.so")):
            for name, path in re.findall(r"(\S+) => (\S+)", self.do("ldd", program)):
                self.assertTrue(EVERYWHERE.match(name) or path.startswith(str(self.folder.resolve())), (name, path))
        self.assertEqual(self.do("venv/bin/weir", "run", "select * from T", "--time-zone", "Asia/Tokyo",
                                 stdin="ts\n2040-01-01 09:00\n", TZDIR=self.package / "zoneinfo"),
                         "ts\n2040-01-01T00:00:00Z\n")
        self.assertTrue((self.package / "py.typed").exists())

    def test_pip_names_the_packages_that_are_missing(self):
        done = subprocess.run(["venv/bin/pip", "wheel", "--config-settings=cmake.define.CMAKE_IGNORE_PATH=/usr/include",
                               ROOT], cwd=self.folder, capture_output=True, text=True)
        self.assertRegex(done.stderr, r"apt-get install .*libcctz-dev .*libre2-dev")


if __name__ == "__main__":
    unittest.main()
