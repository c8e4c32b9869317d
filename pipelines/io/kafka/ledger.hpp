// What one engine keeps in Kafka: how many of its rows are committed, and perhaps its checkpoint. Both change
// in the transaction that has the rows. docs/kafka.md gives the layout.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "io/kafka/address.hpp"
#include "io/kafka/sender.hpp"

namespace weir::detail {

struct LedgerPlace {
  /// Makes the topic unless it exists, and returns the number of its partitions.
  static int prepare(KafkaContext& context, const TopicAddress& address, int partitions);

  TopicAddress address;
  int partition = 0;
  std::string owner;  ///< Begins each key, since others may share the partition.
};

/// For one thread at a time. The operations wait for the brokers, and throw KafkaError.
class Ledger {
 public:
  enum class Rivals : std::uint8_t {
    none,   ///< A lock keeps them out, so being fenced is an accident to recover from.
    group,  ///< Being fenced may mean that the partition has moved, and `commit` throws Fenced.
  };

  /// Fences whoever had it, and then reads it.
  Ledger(KafkaContext& context, LedgerPlace place, Rivals rivals);

  [[nodiscard]] std::uint64_t rows() const noexcept { return rows_; }
  /// As it was found. Empty if there was none, and after the first call.
  [[nodiscard]] std::string take_checkpoint() noexcept { return std::move(found_); }

  /// Commits together what `add_rows` adds, the new count, and `checkpoint` unless that is empty.
  void commit(std::uint64_t rows, const std::function<void(Sender&)>& add_rows,
              std::string_view checkpoint = {});

 private:
  void claim();
  void read_through(std::int64_t last_offset);
  void put(const std::string& name, Sender::Bytes value);
  std::uint64_t put_checkpoint(std::string_view checkpoint);

  KafkaContext& context_;
  LedgerPlace place_;
  Rivals rivals_;
  std::unique_ptr<Sender> sender_;
  std::uint64_t rows_ = 0;
  std::uint64_t pieces_ = 0;
  std::string found_;
};

}  // namespace weir::detail
