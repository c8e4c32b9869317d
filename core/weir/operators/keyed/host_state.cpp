#include "weir/operators/keyed/host_state.hpp"

#include <exception>

namespace weir::detail {

void refuse_host_state(std::string_view signature) {
  constexpr std::string_view kBeforeName = "State = ";
  signature.remove_prefix(signature.find(kBeforeName) + kBeforeName.size());
  signature.remove_suffix(1);
  throw CheckpointError(
      "process: its state, " + std::string(signature) +
      ", is not trivially copyable and has no hooks; give it `std::string save() const` and "
      "`void load(std::string_view)`");
}

void blame_hook(const char* hook) {
  const std::string failed = std::string("process: the state's ") + hook + "() failed";
  try {
    throw;
  } catch (const std::exception& error) {
    throw CheckpointError(failed + ": " + error.what());
  } catch (...) {
    throw CheckpointError(failed);
  }
}

}  // namespace weir::detail
