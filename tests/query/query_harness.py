"""Runs queries over a few rows of CSV, which are written with spaces between the lines."""
import json

from harness import CommandTest


def lines(text):
    return "\n".join(text.split(" ")) + "\n"


class QueryTest(CommandTest):
    def objects(self, query, csv, *options):
        done = self.weir("run", query, "--format=jsonl", "--input-format=csv", *options, stdin=lines(csv))
        return [json.loads(line) for line in done.out.splitlines()]

    def rows(self, query, csv, *options):
        return [tuple(row.values()) for row in self.objects(query, csv, *options)]

    def column(self, query, csv, *options):
        return [value for value, in self.rows(query, csv, *options)]

    def assert_values(self, wanted, csv="one 1", *options):
        """`wanted` maps expressions to their values in the only row. 1 is not 1.0, and neither is true."""
        row, = self.rows(f"select {', '.join(wanted)} from T", csv, *options)
        self.assertEqual(dict(zip(wanted, map(repr, row))), {text: repr(value) for text, value in wanted.items()})
