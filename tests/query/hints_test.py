"""A query that runs, and is unlikely to do what was meant, gets a note."""
import unittest

from harness import CommandTest

TIMES = "ts,d,t\n2024-01-02 10:00:00,x2024-01-02,x10:00\n"
NEW_YORK = ("--time-zone", "America/New_York")


class Hints(CommandTest):
    def run_on(self, text, query, *options):
        return self.weir("run", query, self.file("in.csv", text), *options)

    def test_literal_that_spells_a_column(self):
        for test, hint in (("35 = 8", "35 is a number; for the column use backticks, as in `35`"),
                           ("kind = 'a' and 35 in (8)", "as in `35`"),
                           ('"kind" = \'a\'', '"kind" is a string; for the column use backticks, as in `kind`'),
                           ("`35` = 35", None), ("`35` + 35 = 43", None), ("1 = 1", None)):
            with self.subTest(test=test):
                said = self.run_on("8,a\n", f"select kind from T where {test}", "--columns", "35,kind").err
                self.assert_has(said, hint) if hint else self.assertNotIn("backticks", said)

    def test_clock_in_utc_where_the_input_is_not(self):
        for value in ("hour(ts)", "ts::time", "ts::date", "extract(hour from ts)", "strftime(ts, '%H')"):
            with self.subTest(value=value):
                query = f"select {value} from T"
                self.assert_has(self.run_on(TIMES, query, *NEW_YORK).err, f"{value} is in UTC",
                                "(ts AT TIME ZONE 'America/New_York')")
                self.assertNotIn("UTC", self.run_on(TIMES, query).err)

    def test_no_note_where_the_zone_is_heeded(self):
        for query, value in (("select hour((ts AT TIME ZONE 'America/New_York')) from T", "10"),
                             ("select epoch_ns(ts) from T", "1704207600000000000"),
                             ("select ts = timestamp '2024-01-02 10:00' and ts > date '2024-01-02' from T", "true")):
            with self.subTest(query=query):
                done = self.run_on(TIMES, query, *NEW_YORK)
                self.assertEqual((done.out.splitlines()[1:], done.err), ([value], ""))

    def test_text_is_cast_in_utc(self):
        done = self.run_on(TIMES, "select cast(substr(d, 2) || ' ' || substr(t, 2) as timestamp) as at from T",
                           *NEW_YORK)
        self.assertEqual(done.out, "at\n2024-01-02T10:00:00Z\n")
        self.assert_has(done.err, "reads text that names no zone as UTC")


if __name__ == "__main__":
    unittest.main()
