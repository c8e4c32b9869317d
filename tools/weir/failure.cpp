#include "failure.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "command.hpp"
#include "console.hpp"
#include "io/bytes/errors.hpp"
#include "io/output/output_file.hpp"
#include "paths.hpp"
#include "stream/bad_rows.hpp"
#include "weir/query/error.hpp"

namespace weir::cli {

void Failures::add_current() {
  if (!cause_) cause_ = std::current_exception();
  try {
    throw;
  } catch (const QueryError& error) {
    add(error.what(), kExitMisused);
  } catch (const OptionError& error) {
    add(error.what(), kExitMisused);
  } catch (const RefusedRow& error) {
    add(std::string(error.what()) + "\n  (--on-error skip counts bad rows and goes on)", kExitFailed);
  } catch (const WriteError& error) {
    if (error.code() == std::errc::broken_pipe && error.file() == kStandardOutput) {
      reader_left_ = true;
    } else {
      add(error.what(), kExitFailed);
    }
  } catch (const std::bad_alloc&) {
    add("out of memory", kExitFailed);
  } catch (const std::exception& error) {
    add(error.what(), kExitFailed);
  }
}

void Failures::add(std::string message, int status) {
  if (messages_.empty()) status_ = status;
  if (std::ranges::count(messages_, message) == 0) messages_.push_back(std::move(message));
}

int Failures::report() const {
  for (const std::string& message : messages_) console::error(message);
  return status_;
}

}  // namespace weir::cli
