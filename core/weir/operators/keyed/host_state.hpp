// The host's own state of `process`, in a checkpoint.
#pragma once

#include <string>

#include "weir/base/codec.hpp"

namespace weir::detail {

template <class State>
concept HasSaveHooks = requires(const State& saved, State& loaded, std::string_view bytes) {
  { saved.save() } -> std::convertible_to<std::string_view>;
  loaded.load(bytes);
};

/// `signature` is that of a function whose template argument is called State.
[[noreturn]] void refuse_host_state(std::string_view signature);
/// While what the hook threw is being handled.
[[noreturn]] void blame_hook(const char* hook);

template <class State>
void require_savable() {
  if constexpr (!HasSaveHooks<State> && !Plain<State>) refuse_host_state(__PRETTY_FUNCTION__);
}

template <class State>
void save_host_state(Saver& saver, const State& state) {
  if constexpr (HasSaveHooks<State>) {
    try {
      saver.put_text(state.save());
    } catch (...) {
      blame_hook("save");
    }
  } else if constexpr (Plain<State>) {
    saver.put_text(
        {reinterpret_cast<const char*>(std::addressof(state)), std::is_empty_v<State> ? 0 : sizeof(State)});
  }
}

template <class State>
void load_host_state(Loader& loader, State& state) {
  require_savable<State>();
  [[maybe_unused]] const std::string_view text = loader.text();
  if constexpr (HasSaveHooks<State>) {
    try {
      state.load(text);
    } catch (...) {
      blame_hook("load");
    }
  } else if constexpr (Plain<State>) {
    Loader bytes(text);
    bytes.read_bytes(std::addressof(state), std::is_empty_v<State> ? 0 : sizeof(State));
    bytes.finish();
  }
}

}  // namespace weir::detail
