#include "core/simulation/fibers.hpp"

#include <cxxabi.h>
#include <ucontext.h>

#include <array>
#include <cinttypes>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace weir::test {
namespace {

constexpr std::uint64_t kMostSteps = 5'000'000;  // A run takes thousands.
constexpr std::size_t kStackBytes = std::size_t{256} << 10U;

/// The C++ runtime's record of a thread's exceptions, which each fiber needs for itself.
struct Exceptions {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

struct Fiber {
  bool alive = false;
  bool entered = false;
  const void* asleep_on = nullptr;
  const void* employer = nullptr;
  unsigned stride = 1;  // Steps in a turn, on average.
  std::function<void()> body;
  Exceptions exceptions;
  std::jmp_buf resume{};
  std::array<char, kStackBytes> stack{};
};

std::array<Fiber, 1 + FiberSync::kMostThreads> fibers;  // The first is the caller.
Fiber* running = fibers.data();
Dice dice(0);
std::uint64_t current_seed = 0;
std::uint64_t steps = 0;
bool wakes_for_no_reason = false;

[[noreturn]] void report_deadlock() {
  std::fprintf(stderr, "seed %" PRIu64 ": deadlock\n", current_seed);
  std::_Exit(EXIT_FAILURE);
}

[[noreturn]] void run_bodies() {
  while (true) {
    std::exchange(running->body, nullptr)();
    running->alive = false;
    FiberSync::yield();
  }
}

// swapcontext makes a system call, so a context is used only to get onto a new stack.
[[noreturn]] void enter(Fiber& fiber) {
  if (std::exchange(fiber.entered, true)) _longjmp(fiber.resume, 1);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
  context.uc_link = nullptr;
  makecontext(&context, run_bodies, 0);
  setcontext(&context);
  std::abort();
}

void switch_to(Fiber& next) {
  if (&next == running) return;
  void* exceptions = abi::__cxa_get_globals();
  std::memcpy(static_cast<void*>(&running->exceptions), exceptions, sizeof(Exceptions));
  std::memcpy(exceptions, &next.exceptions, sizeof(Exceptions));
  if (_setjmp(std::exchange(running, &next)->resume) == 0) enter(next);
}

}  // namespace

void FiberSync::reseed(std::uint64_t seed) {
  current_seed = seed;
  dice = Dice(~seed);
  steps = 0;
  wakes_for_no_reason = dice.one_in(4);  // Not always, since that would hide a lost wake-up.
  for (Fiber& fiber : fibers) fiber.stride = 1U << dice.roll(8);
  running->alive = running->entered = true;
}

void FiberSync::step() noexcept {
  if (dice.one_in(running->stride)) yield();
}

void FiberSync::yield() noexcept {
  std::array<Fiber*, fibers.size()> ready{};
  unsigned count = 0;
  for (Fiber& fiber : fibers) {
    if (wakes_for_no_reason && dice.one_in(64)) fiber.asleep_on = nullptr;
    if (fiber.alive && fiber.asleep_on == nullptr) ready[count++] = &fiber;
  }
  if (count == 0 || ++steps > kMostSteps) report_deadlock();
  switch_to(*ready[dice.roll(count)]);
}

void FiberSync::sleep_while(Atomic<std::uint32_t>& word, std::uint32_t value) noexcept {
  if (word.load(std::memory_order::relaxed) != value) return;
  running->asleep_on = &word;
  yield();
}

void FiberSync::wake(Atomic<std::uint32_t>& word) noexcept {
  step();
  for (Fiber& fiber : fibers) {
    if (fiber.asleep_on == &word) fiber.asleep_on = nullptr;
  }
}

const void*& FiberSync::employer() noexcept { return running->employer; }

FiberSync::Thread::Thread(int /*cpu*/, std::function<void()> body) {
  while (fibers.at(fiber_).alive) ++fiber_;
  fibers[fiber_].body = std::move(body);
  fibers[fiber_].alive = true;
}

FiberSync::Thread::~Thread() {
  while (fibers[fiber_].alive) yield();
}

}  // namespace weir::test
