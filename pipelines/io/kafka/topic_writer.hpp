// A query's rows as the messages of a topic, sent from another thread.
//
// Rows are numbered, and a ledger counts those that are committed. A checkpoint holds the rows that were not
// known to be. So a resumed run sends what the ledger lacks of those, and leaves out as many of its own as
// the ledger is ahead. That needs it to give the same rows again: where it might not, rows are held until a
// checkpoint has them.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <span>
#include <string>

#include "io/kafka/ledger.hpp"
#include "io/output/outbox.hpp"

namespace weir::detail {

/// The operations throw KafkaError, perhaps for rows that an earlier one took.
class TopicWriter final : public Outbox {
 public:
  /// With no ledger, there are no transactions and nothing can be saved. Rows with no key go to
  /// `keyless_partition`.
  TopicWriter(KafkaContext& context, TopicAddress address, std::shared_ptr<Ledger> ledger,
              int keyless_partition = Sender::kByKey);

  void begin(std::span<const OutputColumn> columns, std::span<const std::size_t> key,
             const OutputStyle& style) override;
  void write(const OutputRow& row) override;
  void flush() override;
  void finish() override;

  /// Whether a row goes only once a checkpoint has it.
  void hold(bool holds);
  [[nodiscard]] std::size_t held_bytes() override;
  void save_unsent(Saver& saver) override;
  void load_unsent(Loader& saved) override;
  void release() override { release_with({}); }
  /// As `release`, for a checkpoint that is to be committed with the rows.
  void release_with(std::string checkpoint);

  /// It is giving rows again that are committed already.
  [[nodiscard]] bool is_retracing() const noexcept { return rows_ < sent_; }
  [[nodiscard]] std::uint64_t rows_sent() const noexcept override { return sent_; }

 private:
  void await_flight();
  void launch(std::string checkpoint = {});
  std::uint64_t send(std::string_view checkpoint);
  void add_rows(Sender& sender) const;

  TopicAddress address_;
  std::shared_ptr<Ledger> ledger_;
  std::unique_ptr<Sender> sender_;  // If there is no ledger.
  int keyless_partition_;

  // Each row is two lines of JSON: its key, and then itself.
  OutputFile lines_;
  std::unique_ptr<RowWriter> key_writer_;
  std::unique_ptr<RowWriter> row_writer_;
  std::string waiting_;
  std::size_t saved_bytes_ = 0;     // Of `waiting_`, those that a checkpoint has,
  std::size_t released_bytes_ = 0;  // and those that may go.
  bool holds_ = false;

  std::uint64_t rows_ = 0;
  std::uint64_t sent_ = 0;
  Deadline next_launch_ = kNoWait;
  std::exception_ptr failure_;  // Kept, so that no later row can be sent and leave a hole.
  std::string flying_;
  std::future<std::uint64_t> flight_;  // Last, since its destructor waits for the thread that uses the rest.
};

}  // namespace weir::detail
