// The named streams and lookups of a query that has several inputs.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "weir/query/erased_feed.hpp"
#include "weir/query/fields.hpp"

namespace weir {
namespace detail {

/// What a query of several inputs is fed, whatever the host's types.
struct TaggedEvent {
  const void* event;
  std::size_t input;
};

template <class Event>
struct StreamInput {
  HostInput input;
};

struct LookupInput {
  HostInput input;
};

/// The fields of all, side by side, with the streams first. Throws std::invalid_argument if a name is taken
/// twice, or only some streams have a time.
HostFields fields_of_inputs(std::vector<HostInput> inputs);

template <class Event>
HostInput host_input(const Fields<Event>& fields) {
  return {"", FieldsAccess::of(fields)};
}
template <class Event>
HostInput host_input(const StreamInput<Event>& stream) {
  return stream.input;
}
inline HostInput host_input(const LookupInput& lookup) { return lookup.input; }

// For decltype: the type of an argument's events, if it is a stream.
template <class Event>
std::tuple<Event> events_of(const Fields<Event>&);
template <class Event>
std::tuple<Event> events_of(const StreamInput<Event>&);
std::tuple<> events_of(const LookupInput&);

template <class Input>
concept QueryArgument = requires(const Input& input) { host_input(input); };

template <class Event, bool kIsVariant>
class TaggingFeed final : public FeedOver<Event, Byte> {
 public:
  using FeedOver<Event, Byte>::FeedOver;
  using Pushed = Event;

  Push push(const Event& event) override {
    const TaggedEvent one = tagged(event);
    return this->inner_->push(reinterpret_cast<const Byte&>(one));
  }
  Push try_push(const Event& event) override {
    const TaggedEvent one = tagged(event);
    return this->inner_->try_push(reinterpret_cast<const Byte&>(one));
  }
  std::size_t push_many(std::span<const Event> events) override {
    std::array<TaggedEvent, 128> batch;
    std::size_t accepted = 0;
    while (accepted < events.size()) {
      const std::size_t count = std::min(batch.size(), events.size() - accepted);
      for (std::size_t i = 0; i < count; ++i) batch[i] = tagged(events[accepted + i]);
      const std::size_t taken = this->inner_->push_many(std::as_bytes(std::span(batch).first(count)));
      accepted += taken;
      if (taken < count) break;
    }
    return accepted;
  }
  [[nodiscard]] Time peek_time(const Event& event) const noexcept override {
    const TaggedEvent one = tagged(event);
    return this->inner_->peek_time(reinterpret_cast<const Byte&>(one));
  }

 private:
  static TaggedEvent tagged(const Event& event) {
    if constexpr (kIsVariant) {
      return {std::visit([](const auto& held) -> const void* { return std::addressof(held); }, event),
              event.index()};
    } else {
      return {std::addressof(event), 0};
    }
  }
};

template <class Streams>
struct FeedOfStreams;
template <class Event>
struct FeedOfStreams<std::tuple<Event>> {
  using type = TaggingFeed<Event, false>;
};
template <class First, class Second, class... More>
struct FeedOfStreams<std::tuple<First, Second, More...>> {
  using type = TaggingFeed<std::variant<First, Second, More...>, true>;
};

}  // namespace detail

/// For `weir::query`: the stream that the query calls `name`.
template <class Event>
[[nodiscard]] detail::StreamInput<Event> input(std::string name, const Fields<Event>& fields) {
  return {{std::move(name), detail::FieldsAccess::of(fields)}};
}

/// For `weir::query`: a table with no time, which each engine reads as it starts. The rows are copied now,
/// but not any text that they point to.
template <class Row>
[[nodiscard]] detail::LookupInput lookup(std::string name, const Fields<Row>& fields,
                                         std::span<const std::type_identity_t<Row>> rows) {
  const auto copy = std::make_shared<const std::vector<Row>>(rows.begin(), rows.end());
  return {{std::move(name), detail::FieldsAccess::of(fields), true, {copy, copy->data()}, copy->size()}};
}

}  // namespace weir
