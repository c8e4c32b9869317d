// A stage's steps in a line of text, by which a checkpoint knows its pipeline. It has all that can be seen of
// them, which is not what the host's functions do.
#pragma once

#include <bit>
#include <string>

#include "weir/typed/steps.hpp"
#include "weir/typed/typed_aggregates.hpp"

namespace weir::detail {

class Description {
 public:
  explicit Description(std::size_t event_bytes);

  /// Starts a step. What follows is said of it.
  void step(const char* name);
  void setting(const char* name, std::int64_t value);
  void fraction(double value);
  void member(const char* kind, std::size_t bytes, std::ptrdiff_t offset);

  std::string text;
};

/// One of weir's own getters that is made of others has `each_getter`.
template <class Get>
void describe_getter([[maybe_unused]] Description& out, [[maybe_unused]] const Get& get) {
  if constexpr (std::is_member_object_pointer_v<Get>) {
    [&]<class T, class Struct>(T Struct::*pointer) {
      const char* kind = std::is_floating_point_v<T> ? "float" : std::is_integral_v<T> ? "int" : "bytes";
      out.member(kind, sizeof(T), std::bit_cast<std::ptrdiff_t>(pointer));
    }(get);
  } else if constexpr (requires { get.each_getter([](const auto&...) {}); }) {
    get.each_getter([&](const auto&... inner) { (detail::describe_getter(out, inner), ...); });
  }
}

template <class Spec>
void describe_aggregate(Description& out, [[maybe_unused]] const Spec& spec) {
  if constexpr (requires { spec.kernel_for, spec.name; }) {
    out.step(spec.name);
    describe_getter(out, spec.get);
    if (spec.parameter != 0) out.fraction(spec.parameter);
  } else {
    out.step("the host's aggregate");
  }
}

inline void describe_state(Description& out, const StateBytes& bytes) {
  out.setting("state", static_cast<std::int64_t>(bytes.merged + bytes.running + bytes.item));
}

/// Windows name their settings alike.
void describe_window(Description& out, [[maybe_unused]] const auto& window) {
  if constexpr (requires { window.length; }) out.setting("length", static_cast<std::int64_t>(window.length));
  if constexpr (requires { window.span; }) out.setting("span", window.span);
  if constexpr (requires { window.quiet; }) out.setting("span", window.quiet);
  if constexpr (requires { window.delay; }) out.setting("span", window.delay);
  if constexpr (requires { window.period; }) out.setting("span", window.period);
  if constexpr (requires { window.gap; }) out.setting("gap", window.gap);
  if constexpr (requires { window.grid(); }) {
    out.setting("size", window.size);
    out.setting("step", window.step);
    out.setting("offset", window.offset);
    if (window.updates_only) out.step("on_update_only");
  }
  if constexpr (requires { window.reference; }) {
    if (window.reference) out.setting("reference", *window.reference);
  }
  if constexpr (requires { window.keys; }) describe_getter(out, window.keys.get);
  if constexpr (requires { window.time_of; }) describe_getter(out, window.time_of.get);
  if constexpr (requires { window.order; }) {
    const auto describe_term = [&](const auto& term) {
      if constexpr (requires { term.descending; }) {
        describe_getter(out, term.descending.get);
        out.setting("descending", 1);
      } else {
        describe_getter(out, term.get);
      }
    };
    std::apply([&](const auto&... term) { (describe_term(term), ...); }, window.order.terms);
  }
  if constexpr (requires { window.aggregates; }) describe_state(out, window.aggregates.bytes());
  if constexpr (requires { window.on_event; }) {
    out.setting("state", window.kSavedBytes);
    if (window.kTimers) out.step("on_timer");
  }
  if constexpr (requires { window.flags; }) {
    if (window.flags.forced()) out.step(window.flags.start_eager ? "start_eager" : "force_update");
  }
  if constexpr (requires { window.includes_trigger; }) {
    if (!window.includes_trigger) out.step("exclude_trigger");
  }
  if constexpr (requires { window.lateness; }) out.setting("lateness", window.lateness);
}

template <class Given>
std::string describe_stage(const Given& steps, const auto& shape, const auto& window, const char* name) {
  Description out(sizeof(typename Given::Event));
  if constexpr (Given::template has<StepKind::key>()) {
    out.step("key_by");
    out.setting("bytes", shape.keys.bytes());
    describe_getter(out, shape.keys.get);
  }
  if constexpr (Given::template has<StepKind::time>()) {
    out.step("time_by");
    describe_getter(out, steps.template peek<StepKind::time>());
  }
  if (Given::template has<StepKind::filter>()) out.step("filter");
  out.step(name);
  describe_window(out, window);
  if constexpr (Given::template has<StepKind::aggregates>()) {
    std::apply([&](const auto&... spec) { (describe_aggregate(out, spec), ...); },
               steps.template peek<StepKind::aggregates>());
    out.step("totals");
    describe_state(out, shape.aggregates.bytes());
  }
  if (Given::template has<StepKind::snapshot>()) out.step("on_snapshot");
  return std::move(out.text);
}

}  // namespace weir::detail
