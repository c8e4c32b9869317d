// docs/functions.md lists what a query can call, and nothing else.
#include <gmock/gmock.h>

#include <fstream>
#include <set>

#include "query/check/function_names.hpp"

namespace weir::detail {
namespace {

/// Those that stand as `name( in the first cell of a table's row.
std::set<std::string> called_in(const std::string& line) {
  std::set<std::string> names;
  if (!line.starts_with("| ")) return names;
  const std::string cell = line.substr(0, line.find(" | "));
  for (std::size_t tick = cell.find('`'); tick != std::string::npos; tick = cell.find('`', tick + 1)) {
    const std::size_t end = cell.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", tick + 1);
    if (end != std::string::npos && cell[end] == '(') names.insert(cell.substr(tick + 1, end - tick - 1));
  }
  return names;
}

TEST(Reference, HasOneRowForEachFunction) {
  std::multiset<std::string> listed;
  std::ifstream page(WEIR_FUNCTIONS_PAGE);
  ASSERT_TRUE(page);
  for (std::string line; std::getline(page, line);) listed.merge(called_in(line));

  for (const std::string& name : function_names()) EXPECT_EQ(listed.erase(name), 1) << "rows for " << name;
  EXPECT_THAT(listed, testing::IsEmpty()) << "a query cannot call these";
}

}  // namespace
}  // namespace weir::detail
