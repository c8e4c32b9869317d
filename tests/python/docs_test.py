"""Runs the ```python blocks of each page, in turn. A ```text block right after one is what it prints."""
import contextlib
import io
import os
import pathlib
import re
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parent.parent.parent
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.M | re.S)


class DocsTest(unittest.TestCase):
    def test_examples_print_what_they_show(self):
        os.environ["MPLBACKEND"] = "agg"
        made = set()
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
            names = {}
            with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
                for source, output in EXAMPLE.findall(page.read_text()):
                    with self.subTest(page=page.name, source=source), contextlib.redirect_stdout(io.StringIO()) as out:
                        exec(source, names)
                        self.assertEqual(out.getvalue(), output)
                made.update(os.listdir())
        self.assertIn("bands.png", made)


if __name__ == "__main__":
    unittest.main()
