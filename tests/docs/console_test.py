"""Runs every ```console block of the README and docs/, and checks their links and options. $WEIR is the command."""
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parent.parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PATH = f"{pathlib.Path(os.environ['WEIR']).resolve().parent}:{os.environ['PATH']}"


def script_and_output(block):
    """A command starts with '$ ' and goes on with '> '. The other lines are what it prints."""
    script, output, in_command = "", "", False
    for line in block.splitlines(keepends=True):
        in_command = line.startswith("$ ") or (in_command and line.startswith((">\n", "> ")))
        if in_command:
            script += line[2:] or "\n"
        else:
            output += line
    return script, output


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class DocsTest(unittest.TestCase):
    def test_examples_print_what_they_show(self):
        ran = 0
        for page in PAGES:
            with tempfile.TemporaryDirectory() as scratch:
                for block in re.findall(r"^```console\n(.*?)^```$", page.read_text(), re.M | re.S):
                    script, output = script_and_output(block)
                    done = subprocess.run(["bash", "-c", script], cwd=ROOT, input="", capture_output=True, text=True,
                                          env={**os.environ, "PATH": PATH, "TMPDIR": scratch}, timeout=120)
                    with self.subTest(page=page.name, script=script):
                        self.assertEqual(done.stdout, output, done.stderr)
                    ran += 1
        self.assertGreater(ran, 0)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, path=path, anchor=anchor):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_every_option_is_described(self):
        described = {option for page in PAGES for option in re.findall(r"`(--[a-z-]+)", prose_of(page))}
        for command in ("run", "explain", "describe", "record", "latency"):
            usage = subprocess.check_output([os.environ["WEIR"], command, "--help"], text=True)
            options = set(re.findall(r"^  (--[a-z-]+)", usage, re.M))
            with self.subTest(command=command):
                self.assertIn("--schema", options)
                self.assertEqual(options - described, set())


if __name__ == "__main__":
    unittest.main()
