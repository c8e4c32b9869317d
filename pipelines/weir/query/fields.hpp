#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "weir/query/columns.hpp"
#include "weir/query/field_value.hpp"
#include "weir/typed/window_specs.hpp"

namespace weir {
namespace detail {

/// One column of a run of rows.
struct ColumnCells {
  Word* rows;
  std::size_t width;
  std::size_t count;
  Slot slot;
};

/// A member whose bytes are its word already, or an integer that only needs widening.
struct PlainMember {
  std::size_t offset;
  std::size_t bytes;
  bool is_signed;
};

template <class T>
inline constexpr bool kIsItsOwnWord = std::is_same_v<T, double>;
template <int kScale>
inline constexpr bool kIsItsOwnWord<Decimal<kScale>> = true;

template <class Event, class Get>
std::optional<PlainMember> plain_member([[maybe_unused]] Get get) {
  using Given = FieldOf<Get, Event>;
  constexpr bool kInteger =
      std::is_integral_v<Given> && !std::is_same_v<Given, char> &&
      (sizeof(Given) < sizeof(Word) || (sizeof(Given) == sizeof(Word) && std::is_signed_v<Given>));
  if constexpr (std::is_member_object_pointer_v<Get> && (kInteger || kIsItsOwnWord<Given>)) {
    static const Uninitialized<Event> kAny;
    const auto offset =
        reinterpret_cast<const Byte*>(&(kAny.value.*get)) - reinterpret_cast<const Byte*>(&kAny);
    return PlainMember{static_cast<std::size_t>(offset), sizeof(Given), std::is_signed_v<Given>};
  } else {
    return std::nullopt;
  }
}

struct HostField {
  Column column;
  std::function<void(const void* events, const ColumnCells& cells, TextBuffer& text)> read;
  /// Empty unless the field has a setter, or is a member that can hold any value of its column's type.
  std::function<void(void* event, const Word* row, Slot slot)> write;
  std::optional<PlainMember> plain{};  ///< If so, one event can be read without a call.
};

struct EventFields {
  /// Throws std::invalid_argument for a name that is empty or taken, or a second time.
  void add(HostField field, bool is_time);
  [[nodiscard]] std::vector<Column> columns() const;

  std::size_t event_bytes = 0;
  std::vector<HostField> all{};
  std::optional<std::size_t> time{};
};

struct HostInput {
  std::string name;  ///< If empty, it is what every other stream name means.
  EventFields fields;
  bool is_lookup = false;
  std::shared_ptr<const void> rows{};  ///< Of a lookup.
  std::size_t row_count = 0;
};

struct HostFields : EventFields {
  /// With any, an event is a TaggedEvent, `all` is only for their columns, and `time` is the first one's.
  std::vector<HostInput> inputs{};
};

/// The value in `slot`, for a setter. Text that `Given` could not own is a view into the row.
template <class Given>
auto value_in(const Word* row, Slot slot) {
  using Present = typename WithoutOptional<Given>::type;
  if constexpr (!std::is_same_v<Given, Present>) {
    return is_null(row, slot) ? std::nullopt : std::optional(value_in<Present>(row, slot));
  } else {
    if (is_null(row, slot)) throw std::invalid_argument("a null does not fit in its field");
    if constexpr (Decodable<Given> && !std::is_array_v<Given>) {
      Given value{};
      FieldValue<Given>::decode(row[slot], value);
      return value;
    } else {
      return text_of(row[slot]);
    }
  }
}

/// The same for the clock, whose column is in nanoseconds whatever `Given` counts.
template <class Given>
Given time_in(const Word* row, Slot slot) {
  if constexpr (requires { &Given::count; }) {
    return std::chrono::duration_cast<Given>(value_in<std::chrono::nanoseconds>(row, slot));
  } else {
    return value_in<Given>(row, slot);
  }
}

template <class Get, class Event>
concept WritableMember = std::is_member_object_pointer_v<Get> &&
                         !std::is_const_v<std::remove_reference_t<std::invoke_result_t<Get, Event&>>>;

template <class Event, class Get>
HostField host_field(std::string name, Get get) {
  using Given = FieldOf<Get, Event>;
  using Present = typename WithoutOptional<Given>::type;
  using Codec = FieldValue<Present>;
  constexpr bool kNullable = !std::is_same_v<Given, Present>;

  HostField field{{std::move(name), Codec::kType, kNullable}, nullptr, nullptr};
  if constexpr (sizeof(Event) >= sizeof(Word)) field.plain = plain_member<Event>(get);
  field.read = [get](const void* events, const ColumnCells& cells, TextBuffer& text) {
    const auto [rows, width, count, slot] = cells;
    const Get local = get;
    const auto* event = static_cast<const Event*>(events);
    Word* row = rows;
#pragma GCC unroll 4
    for (const Event* end = event + count; event != end; ++event, row += width) {
      const auto& value = detail::field_of(local, *event);
      if constexpr (!kNullable) {
        row[slot] = Codec::encode(value, text);
      } else if (value) {
        row[slot] = Codec::encode(*value, text);
      } else {
        set_null(row, slot);
      }
    }
  };
  if constexpr (WritableMember<Get, Event> && Decodable<Present>) {
    field.write = [get](void* event, const Word* row, Slot slot) {
      change_member(*static_cast<Event*>(event), get, [&](Given& member) {
        if constexpr (!kNullable) {
          if (is_null(row, slot)) throw std::invalid_argument("a null does not fit in its field");
          Codec::decode(row[slot], member);
        } else if (is_null(row, slot)) {
          member.reset();
        } else {
          Codec::decode(row[slot], member.emplace());
        }
      });
    };
  }
  return field;
}

/// The integer beneath a decimal is read and set as it would be without one.
template <class Event, int kScale, class Get>
HostField host_field(std::string name, AsDecimal<kScale, Get> as) {
  HostField field = host_field<Event>(std::move(name), [as](const Event& event) { return as(event); });
  if constexpr (sizeof(Event) >= sizeof(Word)) {
    if (!field.column.type.may_point()) field.plain = plain_member<Event>(as.get);
  }
  if constexpr (WritableMember<Get, Event>) {
    field.write = [as](void* event, const Word* row, Slot slot) {
      const auto units = value_in<FieldOf<decltype(as), Event>>(row, slot).units;
      change_member(*static_cast<Event*>(event), as.get, [&](auto& member) {
        member = static_cast<FieldOf<Get, Event>>(units);
        if (Int128{member} != units) throw std::overflow_error("a decimal does not fit in its field");
      });
    };
  }
  return field;
}

struct FieldsAccess {
  static auto& of(auto& fields) noexcept { return fields.fields_; }
};

}  // namespace detail

/// The names under which queries and captures see the fields of `Event`.
template <class Event>
class Fields {
 public:
  /// `get` is a member pointer or a callable on the event. Integers, enums and durations are longs;
  /// `char`, char arrays, symbols and strings are strings; time points are timestamps; a Decimal is a
  /// decimal; and an empty std::optional of any of them is null.
  template <class Get>
  [[nodiscard]] Fields add(std::string name, Get get) const {
    constexpr bool kFits = requires { requires detail::FieldType<detail::FieldOf<Get, Event>>; };
    static_assert(kFits,
                  "add: a field must come from the event, and be a number, bool, enum, text, time or "
                  "std::optional of one");
    Fields more = *this;
    if constexpr (kFits) more.fields_.add(detail::host_field<Event>(std::move(name), std::move(get)), false);
    return more;
  }

  /// The same, for a field that `replay` must fill: `set(event, value)` undoes `get`. Text other than a
  /// `char` or a symbol comes as a std::string_view that lasts for the call.
  template <class Get, class Set>
  [[nodiscard]] Fields add(std::string name, Get get, Set set) const {
    Fields more = add(std::move(name), std::move(get));
    more.fields_.all.back().write = [set](void* event, const detail::Word* row, detail::Slot slot) {
      std::invoke(set, *static_cast<Event*>(event), detail::value_in<detail::FieldOf<Get, Event>>(row, slot));
    };
    return more;
  }

  /// The field that is the clock: integer nanoseconds or a time point. Without one, it is the system's.
  template <class Get>
  [[nodiscard]] Fields time(std::string name, Get get) const {
    constexpr bool kFits = detail::TimeGetter<Get, Event>;
    static_assert(
        kFits, "time: the time must come from the event, as integer nanoseconds or a std::chrono time point");
    Fields more = *this;
    if constexpr (kFits) {
      using Given = detail::FieldOf<Get, Event>;
      detail::HostField field = detail::host_field<Event>(std::move(name), detail::TimeOf<Get>{get});
      field.column.type = detail::Type::timestamp;
      if constexpr (sizeof(Given) == sizeof(detail::Word)) field.plain = detail::plain_member<Event>(get);
      if constexpr (detail::WritableMember<Get, Event>) {
        field.write = [get](void* event, const detail::Word* row, detail::Slot slot) {
          detail::change_member(*static_cast<Event*>(event), get,
                                [&](Given& time) { time = detail::time_in<Given>(row, slot); });
        };
      }
      more.fields_.add(std::move(field), true);
    }
    return more;
  }

  /// The same, with `set(event, time)` for `replay`.
  template <class Get, class Set>
  [[nodiscard]] Fields time(std::string name, Get get, Set set) const {
    Fields more = time(std::move(name), std::move(get));
    more.fields_.all.back().write = [set](void* event, const detail::Word* row, detail::Slot slot) {
      std::invoke(set, *static_cast<Event*>(event), detail::time_in<detail::FieldOf<Get, Event>>(row, slot));
    };
    return more;
  }

 private:
  friend detail::FieldsAccess;

  detail::HostFields fields_{{sizeof(Event)}};
};

template <class Event>
[[nodiscard]] Fields<Event> fields() {
  static_assert(std::is_trivially_copyable_v<Event>,
                "fields: the event must be trivially copyable; use weir::Symbol for text");
  return {};
}

}  // namespace weir
