// Collects steps and the labels that they jump to, and links them into a program.
#pragma once

#include <optional>

#include "query/expression/kernel.hpp"

namespace weir::detail::expr {

enum class Label : std::size_t {};

/// A value that is not null: a constant, or where it will be.
struct Source {
  static Source of(Word constant) noexcept { return {std::nullopt, constant}; }

  std::optional<Address> address;
  Word constant = 0;
};

/// Steps that nothing can reach are left out, and so are needless jumps, so callers need not avoid either.
class Assembler {
 public:
  static constexpr Label kPass{0};
  static constexpr Label kReject{1};

  /// Frees the scratch that was taken during its life.
  class ScratchScope {
   public:
    explicit ScratchScope(Assembler& code) noexcept : code_(code), used_(code.scratch_used_) {}
    ScratchScope(const ScratchScope&) = delete;
    ScratchScope& operator=(const ScratchScope&) = delete;
    ~ScratchScope() { code_.scratch_used_ = used_; }

   private:
    Assembler& code_;
    Slot used_;
  };

  [[nodiscard]] Address scratch();

  [[nodiscard]] Label label();
  /// Every jump to it must have been made.
  void place(Label label);
  [[nodiscard]] bool is_used(Label label) const;

  void jump(Label to);
  void jump_if_true(Address value, Label to);
  void jump_if_null(Address slot, Label to);

  void move(const Source& from, Address to);
  /// Moves the null flag too.
  void copy(Address from, Address to);
  void set_null(Address slot);
  void clear_null(Address slot);
  /// Takes the caller's word that the slot's flag is clear from here on.
  void assume_present(Address slot);

  /// Goes to `otherwise` if a predicate is false, or if any other kernel gives null.
  void call(const Kernel& kernel, std::span<const Source> args, Address result, Label otherwise,
            const Expression& cause);

  /// Rows that reach the end pass. Call it once.
  [[nodiscard]] std::shared_ptr<const Bytecode> link(std::size_t width, std::size_t most_rows);

 private:
  /// For each row's first word of flags, those that are known to be clear.
  using Present = std::array<Word, std::tuple_size_v<Rows>>;

  struct Target {
    std::size_t position = 0;
    bool is_used = false;
    Present present{};
  };

  struct Draft {
    const Action* action = nullptr;
    Step step{};
    std::optional<Label> to{};
    std::uint8_t addresses = 0;  ///< A bit for each operand that is one.
  };

  void add(const Draft& draft);
  void add_on_flag(const Action& action, Address slot, std::optional<Label> to = {});
  [[nodiscard]] Word* known_flags(Address slot);
  void forget_present(Address slot);

  void lay_out_scratch(std::size_t width, std::size_t most_rows);
  void lay_out_steps();
  void allot_lists();

  std::shared_ptr<Bytecode> bytecode_ = std::make_shared<Bytecode>();
  std::vector<Draft> drafts_;
  std::vector<Target> targets_{2};
  bool is_reachable_ = true;
  Present present_{};
  Slot scratch_used_ = 0;
  Slot scratch_needed_ = 0;
};

}  // namespace weir::detail::expr
