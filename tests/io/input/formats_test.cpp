// CSV and JSON as they are saved, and what is wrong with a row.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/bytes/limits.hpp"
#include "io/input/harness.hpp"

namespace weir::detail::harness {
namespace {

using ::testing::HasSubstr;

void expect_lines(const std::string& text, const Lines& expected, const SourceOptions& options = {}) {
  EXPECT_EQ(read_text(text, options), expected) << text.substr(0, 300);
  EXPECT_EQ(read_all({pipe_of(text)}, options), expected) << "as a pipe: " << text.substr(0, 300);
}

void expect_last(const std::string& text, const std::string& part, const SourceOptions& options = {}) {
  EXPECT_THAT(read_text(text, options).back(), HasSubstr(part)) << text.substr(0, 300);
}

void expect_trades(const std::string& text) {
  const Lines trades{"ts long, sym string, px double", "1 'A' 1.5", "2 'B' 2.25"};
  expect_lines(text, trades);
  expect_lines(text, trades, With().naming("sym,px"));
  EXPECT_EQ(read_all({file_of(text, "in", 1)}), trades) << "a byte at a time: " << text;
}

std::string utf16(std::u16string_view text, bool big) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += {static_cast<char>(big ? unit >> 8U : unit), static_cast<char>(big ? unit : unit >> 8U)};
  }
  return bytes;
}

TEST(Csv, EveryDelimiterGivesTheSameRows) {
  expect_trades("ts,sym,px\n1,A,1.5\n2,B,2.25\n");
  expect_trades("ts\tsym\tpx\n1\tA\t1.5\n2\tB\t2.25\n");
  expect_trades("ts|sym|px\n1|A|1.5\n2|B|2.25\n");
  expect_trades("ts;sym;px\n1;A;1.5\n2;B;2.25\n");
  expect_trades("ts;sym;px\n1;A;1,5\n2;B;2,25\n");
  expect_trades("ts,sym,px\n1,A,\"1,5\"\n2,B,\"2,25\"\n");
  expect_trades("sep=;\nts;sym;px\n1;A;1,5\n2;B;2,25\n");
}

TEST(Csv, LineEndsAndFillerChangeNothing) {
  expect_trades("ts,sym,px\r\n1,A,1.5\r\n2,B,2.25\r\n");
  expect_trades("ts,sym,px\r1,A,1.5\r2,B,2.25\r");
  expect_trades("ts,sym,px\n1,A,1.5\r\n2,B,2.25");
  expect_trades("\n\nts,sym,px\n\n1,A,1.5\n,,\n  \n\"\",\"\",\"\"\n2,B,2.25\n\n");
  expect_trades("ts,sym,px,\n1,A,1.5,\n2,B,2.25,\n");
  expect_trades("ts,sym,px\n1,A,1.5,\n2,B,2.25,\n");
  expect_trades("ts,sym,px\n1,A,1.5\n# lunch\nts,sym,px\n2,B,2.25\n");
  expect_trades(" ts , sym, px \n1, A , 1.5\n 2 , \"B\" ,2.25 \n");
  expect_trades("\"ts\",\"sym\",\"px\"\r\n\"1\",\"A\",\"1.5\"\r\n\"2\",\"B\",\"2.25\"\r\n");
}

TEST(Csv, TitlesAndCommentsAboveTheHeaderAreSkipped) {
  const std::string table = "ts,sym,px\n1,A,1.5\n2,B,2.25\n";
  expect_trades("Trades; final\n\n" + table);
  expect_trades("Trades,,\nExported 2024-03-25,,\n,,\n" + table);
  expect_trades("Account,Main\nRows,2\n" + table);
  expect_trades("# made by a, b, and c\n# it's \"raw\n" + table);
  expect_trades("# " + table);
  EXPECT_EQ(read_all({file_of("Title\n\n" + table)}, {}, true).back(), "2 'B' 2.25 in:5 2,B,2.25");
}

TEST(Csv, EncodingsBecomeUtf8) {
  const Lines expected{"caf\u00e9 string, n long", "'\u20ac5' 1"};
  expect_lines(
      "\xEF\xBB\xBF"
      "caf\u00e9,n\n\u20ac5,1\n",
      expected);
  expect_lines(
      "caf\xE9,n\n\x80"
      "5,1\n",
      expected);
  for (const bool big : {false, true}) {
    expect_lines(utf16(u"\uFEFFcaf\u00e9,n\r\n\u20ac5,1\r\n", big), expected);
    expect_lines(utf16(u"caf\u00e9\tn\n\u20ac5\t1", big), expected);
    EXPECT_EQ(read_all({file_of(utf16(u"\uFEFFa\n\U0001F600\n", big), "in", 1)}).back(), "'\U0001F600'");
  }
  expect_last(utf16(u"\uFEFFa\nx\n", false) + "y", "UTF-16 data is cut short at byte 11");
}

TEST(Csv, QuotesHoldDelimitersQuotesAndLineFeeds) {
  const std::string text = "a,b\n\"x,y\",\"say \"\"hi\"\"\"\n\"two\nlines\",\" kept \"\n5\" nail,\"\"\n";
  const Lines expected{"a string, b string", "'x,y' 'say \"hi\"' in:2 \"x,y\",\"say \"\"hi\"\"\"",
                       "'two\nlines' ' kept ' in:3 \"two\nlines\",\" kept \"",
                       "'5\" nail' '' in:5 5\" nail,\"\""};
  for (const std::size_t piece : {1, 2, 7, 100})
    EXPECT_EQ(read_all({file_of(text, "in", piece)}, {}, true), expected);
  expect_lines("a\tb\n\"Hi\" she said\t1\n", {"a string, b long", "'\"Hi\" she said' 1"});
}

TEST(Csv, AStrayQuoteCostsOneRow) {
  const std::string objection = "bad line 3: a quote is not closed at the end of its cell";
  expect_lines("n,s\n1,a\n2,\"b\n3,\"c\"\n", {"n long, s string", "1 'a'", objection, "3 'c'"});
  expect_lines("n,s\n1,a\n2,\"b\n3,c\n", {"n long, s string", "1 'a'", objection, "3 'c'"});
}

TEST(Csv, AQuoteThatNeverClosesCostsOneRowHoweverMuchFollows) {
  const std::size_t rows = 20'000;
  const std::string rest = "2,\"b\n" + repeated("3," + std::string(1'000, 'c') + "\n", rows) + "4,\"d\"\n";
  for (const std::string first : {"", "1,a\n"}) {
    const Lines lines = read_text(("n,s\n" + first).append(rest));
    ASSERT_EQ(lines.size(), rows + (first.empty() ? 3 : 4));
    EXPECT_THAT(lines.at(first.empty() ? 1 : 2), HasSubstr("a quote is not closed"));
    EXPECT_EQ(lines.back(), "4 'd'");
  }
}

TEST(Csv, TwoQuotesAreTheEmptyTextUnlessTheFileQuotesEverything) {
  expect_lines("s\na\n\"\"\n\" \"\n", {"s string", "'a'", "''", "' '"});
  expect_lines("n,s\n1,a\n,\"\"\n\"\",b\n", {"n long, s string", "1 'a'", "null ''", "null 'b'"});
  expect_lines("\"n\",\"s\"\n1,a\n2,\"\"\n\"\",\"\"\n", {"n long, s string", "1 'a'", "2 null"});
  expect_lines("n,s\n\"1\",\"a\"\n\"2\",\"\"\n", {"n long, s string", "1 'a'", "2 null"});
}

TEST(Csv, OneColumn) {
  expect_lines("px\n1.5\n2\n", {"px double", "1.5", "2.0"});
  expect_lines("px\n1,5\n2,25\n", {"px double", "1.5", "2.25"});
  expect_lines("sym\nA\nsym\nB;C\n", {"sym string", "'A'", "'sym'", "'B;C'"});
  expect_lines("Prices\npx\n1\n", {"px long", "1"}, With().naming("px"));
  expect_lines("1,5\n2,25\n", {"px double", "1.5", "2.25"}, With().names("px"));
}

TEST(Csv, HeadersAreMadeUsable) {
  expect_lines(",a,a,A\n0,1,2,3\n", {"c1 long, a long, a_2 long, A long", "0 1 2 3"});
  expect_lines("TS,Px\n1,2\n", {"TS long, Px double", "1 2.0 @1"}, With().clock("ts", 1).types("px double"));
  expect_lines("sym,2023\nA,1\n", {"sym string, 2023 long", "'A' 1"}, With().naming("sym"));
  expect_lines("#,px\n1,2\n", {"# long, px long", "1 2"});
}

TEST(Csv, WithNoHeaderNamesComeFromOptions) {
  const std::string text = "1,A\n2,B\n";
  const Lines expected{"n long, s string", "1 'A'", "2 'B'"};
  expect_lines(text, expected, With().names("n,s"));
  expect_lines(text, expected, With().types("n long, s string"));
  expect_lines("number,symbol\n" + text, expected, With().names("n,s"));
  expect_lines(text, {"c1 long, c2 string", "1 'A'", "2 'B'"});
  expect_lines("A,B\nC,D\n", {"n string, s string", "'A' 'B'", "'C' 'D'"}, With().names("n,s"));
  expect_lines("1;1,5\n2;2,5\n", {"n long, s double", "1 1.5", "2 2.5"}, With().names("n,s"));
  expect_last(text, "option error: in has no header; name its 2 columns with --columns", With().naming("px"));
  expect_last(text, "option error: --columns has 3 names, but in has 2 columns", With().names("a,b,c"));
}

TEST(Csv, RowsOfTheWrongWidthAreBadAndReadingGoesOn) {
  expect_lines("a,b\n1,2\n3\n4,5,6\n7,8\n",
               {"a long, b long", "1 2", "bad line 3: the row has 1 cell instead of 2",
                "bad line 4: the row has 3 cells instead of 2", "7 8"});
  expect_lines("a,b,c\n1,2\n3,4\n",
               {"a double, b double, c double", "bad line 2: the row has 2 cells instead of 3",
                "bad line 3: the row has 2 cells instead of 3"});
}

TEST(Csv, ThousandsMarksAreReadOnlyWhenTheFileSettlesThem) {
  expect_lines("a,b\n\"1,234\",1.5\n", {"a long, b double", "1234 1.5"});
  expect_lines("a;b\n1.234;1.234,5\n", {"a long, b double", "1234 1234.5"});
  expect_lines("a;b\n1,234;1\n", {"a double, b long", "1.234 1"});
  expect_last("a\tb\n1,234\t1\n",
              "bad line 2 a: '1,234' may have a decimal comma or a thousands comma; give --decimal-mark");
  expect_lines("a;b;c\n-1\u00a0234,5;1'234'567;1 234,567\n",
               {"a double, b long, c double", "-1234.5 1234567 1234.567"});
  expect_lines("ip,phone\n192.168.100.200,555 123 456\n",
               {"ip string, phone string", "'192.168.100.200' '555 123 456'"});
  SourceOptions options;
  options.decimal_mark = ',';
  options.delimiter = ' ';
  expect_lines("a b\n1,234 \"x y\"\n", {"a double, b string", "1.234 'x y'"}, options);
}

TEST(Types, NullsAndOddNumbers) {
  expect_lines("n,x,s\nNA,inf,NA\nnull,6.8581834E7,\n+3,-Infinity,x\n,NaN,null\n",
               {"n long, x double, s string", "null inf 'NA'", "null 68581834.0 null", "3 -inf 'x'",
                "null nan 'null'"});
  expect_lines("n,x\n-9223372036854775808,\u22121.5\n9223372036854775807,.5\n",
               {"n long, x double", "-9223372036854775808 -1.5", "9223372036854775807 0.5"});
  expect_lines("n\n1e3\n2.0\n2.5\n", {"n long", "1000", "2", "bad line 4 n: '2.5' is not a long"},
               With().types("n long"));
}

TEST(Types, CodesStayText) {
  expect_lines("id\n12\n007\n", {"id string", "'12'", "'007'"});
  expect_lines("id\n12\n12345678901234567890\n", {"id string", "'12'", "'12345678901234567890'"});
  expect_lines("id\n12\n13\nA7\n", {"id string", "'12'", "'13'", "'A7'"});
  expect_lines("id\n1e5\n12ab\nbeef\n", {"id string", "'1e5'", "'12ab'", "'beef'"});
  expect_lines("id\n12\n007\n", {"id long", "12", "7"}, With().summing("id"));
}

TEST(Types, AStrayWordAmongAmountsIsABadRow) {
  expect_lines("px\n1.5\noops\x1b[2J\n",
               {"px double", "1.5", "bad line 3 px: 'oops\\x1b[2J' is not a number"});
  expect_lines("n\n1\noops\n3\n", {"n long", "1", "bad line 3 n: 'oops' is not a number", "3"},
               With().summing("n"));
}

TEST(Types, TheFirstBadCellIsReportedAndItsNeighboursKeepTheirPlaces) {
  EXPECT_EQ(
      read_all({file_of("a,b\n1,long text 1\r\nx,y\n\"z\",y\n4,long text 4\n")}, With().types("a long"),
               true),
      (Lines{"a long, b string", "1 'long text 1' in:2 1,long text 1", "bad line 3 a: 'x' is not a number",
             "bad line 4 a: 'z' is not a number", "4 'long text 4' in:5 4,long text 4"}));
  expect_last("a,b\nx,y\n", "bad line 2 a:", With().types("a long, b long"));
}

TEST(Types, BooleansAndTimestamps) {
  expect_lines("b,t,d\nTRUE,1970-01-01T00:00:01Z,2024-03-25\nfalse,,2024-03-26\n",
               {"b bool, t timestamp, d string", "true t1000000000 '2024-03-25'", "false null '2024-03-26'"});
  expect_lines("b\nY\n0\nmaybe\n", {"b bool", "true", "false", "bad line 4 b: 'maybe' is not true or false"},
               With().types("b bool"));
}

TEST(Types, SettleTakesTheLikeliestReadingThatSuits) {
  const std::vector inputs{file_of("{\"a\":\"1\",\"b\":\"2\",\"c\":3,\"d\":null}\n")};
  const auto settled = [&](const Source::Suits& suits) {
    const auto source = open_stored(inputs, With().naming("a,b,c,d"));
    source->settle(suits);
    return spell_columns(source->info());
  };
  EXPECT_EQ(settled([](const auto&) { return true; }), "a string, b string, c long, d double");
  EXPECT_EQ(settled([](const auto& columns) {
              return columns[1].type != Type::text && columns[3].type == Type::text;
            }),
            "a string, b long, c long, d string");
  EXPECT_EQ(settled([](const auto& columns) { return columns[2].type == Type::text; }),
            "a string, b string, c long, d double");
}

TEST(Types, ALateDecimalAsksForAWiderTypeAndThenFits) {
  const std::vector inputs{file_of("id,px\n" + repeated("1234,100\n", 200'000) + "007,100.5\n")};
  SourceOptions options;
  const auto first_fault = [&]() -> std::optional<Fault> {
    const auto source = open_stored(inputs, options);
    EXPECT_TRUE(source->info().can_reopen);
    source->bind(layout_of_all(source->info()));
    for (Step step{}; (step = source->read(kForever).step) != Step::end;) {
      if (step != Step::bad_row) continue;
      EXPECT_EQ(source->origin(0).line, 200'002U);
      return source->fault();
    }
    return std::nullopt;
  };
  for (const char* cure : {"--schema 'id string'", "--schema 'px double'"}) {
    const Fault fault = first_fault().value();
    EXPECT_THAT(fault.cause, HasSubstr(cure));
    options.widened.push_back(fault.wider.value());
  }
  EXPECT_FALSE(first_fault());

  SourceOptions whole;
  whole.scan_whole = true;
  EXPECT_EQ(spell_columns(open_stored(inputs, whole)->info()), "id string, px double");
}

TEST(Types, UnboundColumnsAreNeverBad) {
  const auto source = open_stored(std::vector{file_of("a,b\n1,x\n")}, With().types("a long, b long"));
  const InputLayout layout{.width = 2, .columns = {1, kNoSlot}};
  source->bind(layout);
  EXPECT_EQ(read_rest(*source, layout), Lines{"1"});
}

TEST(Types, NullsPastTheFirstWordOfFlags) {
  std::string header = "c";
  for (int i = 0; i < 130; ++i) header += ",c" + std::to_string(i);
  const Lines lines = read_text(header + "\n" + repeated("1,", 130) + "\n" + repeated(",", 130) + "2\n");
  EXPECT_EQ(lines.at(1), repeated("1 ", 130) + "null");
  EXPECT_EQ(lines.at(2), repeated("null ", 130) + "2");
}

TEST(Json, EveryLayoutGivesTheSameRows) {
  const std::string a = R"({"ts":1,"sym":"A","px":1.5})";
  const std::string b = R"({ "px" : 225e-2, "ts" : 2, "s\u0079m" : "B" })";
  expect_trades(a + "\n" + b + "\n");
  expect_trades("\xEF\xBB\xBF\r\n" + a + "\r\n\r\n" + b);
  expect_trades(a + ",\n" + b + ",\n");
  expect_trades("# exported\n// today\n" + a + "\n" + b);
  expect_trades("[" + a + "," + b + "]");
  expect_trades("[\n  " + a + ",\n  " + b + "\n]\n");
  expect_trades("{\n \"ts\": 1,\n \"sym\": \"A\",\n \"px\": 1.5\n}\n" + b + "\n");
  expect_trades(
      "{\"ts\":\"1\",\"sym\":\"A\",\"px\":\"1.50\"}\n{\"ts\":\"2\",\"sym\":\"B\",\"px\":\"2.25\"}\n");
}

TEST(Json, NestedKeysAreDottedAndMayComeAndGo) {
  expect_lines(
      R"({"a":{"b":{"c":1},"v":[1,{"c":"]}"}]},"U":1}
{"u":2,"a":{"b":{"d":true}},"c":5}
{"a.b.c":3,"U":null}
)",
      {"a.b.c long, a.v string, U long, u long, a.b.d bool, c long", R"(1 '[1,{"c":"]}"}]' 1 null null null)",
       "null null null 2 true 5", "3 null null null null null"});
  expect_lines("{\"a\":{\"b\":1}}\n", {"a string, a.b long", "'{\"b\":1}' 1"}, With().naming("a"));
}

TEST(Json, ARecordLikeAnEarlierOneIsCheckedAsStrictly) {
  expect_lines(
      R"({"a":1,"o":{"b":null}}
{"a":"2","o":{"b":"x"}}
{"a":3,"o":{"b":{"c":4}}}
{"a":5,"o":{"b":tru}}
{"a":6,"o":{"b":null}}}
{"a":7,"p":{"b":""}}
)",
      {"a long, o.b string, o.b.c long, p.b double", "1 null null null", "2 'x' null null",
       "3 '{\"c\":4}' 4 null", "bad line 4: bad JSON at byte 17: expected a value, not 'tru}}'",
       "bad line 5: bad JSON at byte 23: expected the end of the line, not '}'", "7 null null null"});
}

TEST(Json, StringsAndNumbersAreExact) {
  expect_lines(R"({"s":"a\"\\\/\n\u00e9\ud83d\ude00\ud800","e":"","x":NaN,"id":12345678901234567890})",
               {"s string, e double, x double, id string",
                "'a\"\\/\n\u00e9\U0001F600\uFFFD' null nan '12345678901234567890'"});
  expect_lines(R"({"e":"","n":5,"x":-Infinity})", {"e string, n string, x double", "'' '5' -inf"},
               With().types("e string, n string"));
  expect_lines(R"({"t":1700000000.999999999})", {"t double", "1700000001.0 @1700000000999999999"},
               With().clock("t"));
}

TEST(Json, DigitsInAStringAreTextUnlessUsedAsAnAmount) {
  const std::string text = R"({"status":"200","ms":1.5})";
  expect_lines(text, {"status string, ms double", "'200' 1.5"});
  expect_lines(text, {"status long, ms double", "200 1.5"}, With().summing("status"));
}

TEST(Json, AKeyThatComesLateIsFound) {
  const std::string text =
      repeated("{\"n\":1,\"padding\":\"................\"}\n", 40'000) + "{\"Late\":2.5}\n";
  EXPECT_EQ(read_text(text, With().naming("late")).back(), "null null 2.5");
  EXPECT_EQ(read_text(text, With().naming("typo")).front(), "n long, padding string, Late double");
  EXPECT_EQ(read_text(text, With().types("late double")).back(), "null null 2.5");
}

TEST(Json, ABadLineSpoilsNoOther) {
  expect_lines(
      "n\":0}\n{\"n\":1}\n{\"n\":2,}\n{\"n\":\"3\n[4]\n{\"n\":5} x\n{\"v\":[1 "
      "2]}\n{\"n\":1.}\n{\"n\":6}\n{\"n\":",
      {"n long", "bad line 1: bad JSON at byte 1: expected an object, not 'n\":0}'", "1",
       "bad line 3: bad JSON at byte 8: expected a key in quotes, not '}'",
       "bad line 4: the JSON ends where a closing quote should come",
       "bad line 5: bad JSON at byte 1: expected an object, not '[4]'",
       "bad line 6: bad JSON at byte 9: expected the end of the line, not 'x'",
       "bad line 7: bad JSON at byte 9: expected ',' or ']', not '2]}'",
       "bad line 8: bad JSON at byte 8: expected a digit, not '}'", "6",
       "bad line 10: the JSON ends where a value should come"});
}

TEST(Json, AnArraySaysWhatIsWrongAndWhere) {
  expect_lines("[{\"n\":1},\n7,\n{\"n\":2}]",
               {"n long", "1", "bad line 2: bad JSON at byte 1: expected an object, not '7'", "2"});
  expect_lines(
      "[{\"n\":1},\n{\"n\":2},\n{\"n\"",
      {"n long", "1", "2", "input error: in: the JSON array is cut short; reading stopped at line 3"});
}

TEST(Json, RetractionsNeedNoSchemaEntry) {
  With options = With().types("id long");
  options.retractions = true;
  expect_lines("{\"id\":1}\n", {"id long, _op string", "1 null"}, options);
  expect_lines("{\"id\":1,\"_op\":\"remove\"}\n", {"id long, _op string", "1 'remove'"}, options);
}

TEST(Empty, InputHasTheColumnsAskedForAndNoRows) {
  for (const char* text : {"", "\n\n", "[]", "\xEF\xBB\xBF"}) {
    expect_lines(text, {"ts long, sym string"}, With().types("ts long, sym string").clock("ts"));
    expect_lines(text, {"ts timestamp, px double"}, With().clock("ts").naming("px"));
  }
  expect_lines("ts,px", {"ts timestamp, px double"}, With().clock("ts"));
}

TEST(Limits, AreStatedWhenPassed) {
  expect_last("{\"a\":" + repeated("[", 63) + repeated("]", 63) + "}", "'[[[");
  expect_last("{\"a\":" + repeated("[", 100'000) + "}", "nested deeper than the limit of 64");
  expect_last(repeated("{\"a\":", 100'000), "nested deeper than the limit of 64");
  expect_last("{\"" + repeated("k", 2000) + "\":1}", "over the limit of 1024 bytes");
  expect_last(repeated("a,", kMaxColumns) + "a\n", "more than the limit of 4096 columns");
  expect_last("a,b\n1,2\n" + repeated("1,", 5000) + "\n", "the row has over 4096 cells instead of 2");
  expect_last("a\nx\n" + std::string(kMaxRecordBytes + 1, 'x') + "\n",
              "a row is longer than the limit of 16 MiB; reading stopped at line 3");

  std::string keys;
  for (std::size_t i = 0; i < 5 * kMaxColumns; ++i) keys += "{\"k" + std::to_string(i) + "\":7}\n";
  With options = With().naming("k20000");
  EXPECT_EQ(open_stored(std::vector{file_of(keys)}, options)->info().columns.back().name, "k20000");
  options.scan_whole = true;
  expect_last(keys, "more than the limit of 4096 keys", options);
}

TEST(Content, WhatIsNotTextIsNamed) {
  expect_last("PK\x03\x04....", "in: the zip data is cut short");
  expect_last(std::string("\x7F"
                          "ELF\0\0\0\n",
                          8),
              "in holds binary data");
}

TEST(Options, ListsOfNames) {
  EXPECT_EQ(parse_column_names(" ts, `a,b` ,bid px"), (Lines{"ts", "a,b", "bid px"}));
  SourceInfo info;
  info.columns = parse_schema("ts BIGINT,`a, b` double, U bool, u timestamp");
  EXPECT_EQ(spell_columns(info), "ts long, a, b double, U bool, u timestamp");
  EXPECT_EQ(find_column(info.columns, "TS"), 0U);
  EXPECT_EQ(find_column(info.columns, "u"), 3U);
  EXPECT_EQ(find_column(parse_schema("ab long, AB long"), "Ab"), std::nullopt);
  for (const char* bad : {"", "ts", "ts lung", "a long,", "a long, a long", "`a long"}) {
    EXPECT_THROW(parse_schema(bad), OptionError) << bad;
  }
  expect_last("a,b\n1,2\n", "option error: --schema: there is no column 'c'; the input has 'a', 'b'",
              With().types("c long"));
}

}  // namespace
}  // namespace weir::detail::harness
