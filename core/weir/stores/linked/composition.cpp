#include "weir/stores/linked/composition.hpp"

#include <algorithm>
#include <utility>

namespace weir::detail {
namespace {

class Composition : public Holder {
 public:
  Composition(LinkedContext& context, Members members)
      : context_(context), members_(std::move(members)), said_(context.arena, context.capacity.events) {
    for (const auto& member : members_) {
      if (member->has_timers()) timed_.push_back(member.get());
    }
  }

  [[nodiscard]] bool has_timers() const override { return !timed_.empty(); }
  [[nodiscard]] bool starts_early() const override {
    return std::ranges::any_of(members_, &Member::starts_early);
  }
  [[nodiscard]] bool releases_on_leaving() const override { return false; }

  void start(Byte* state) override {
    for (const auto& member : members_) member->start(state);
  }
  bool is_fresh(Byte* state) override {
    return std::ranges::all_of(members_, [&](const auto& member) { return member->is_fresh(state); });
  }
  void destroy(Byte* state) override {
    for (const auto& member : members_) member->destroy(state);
  }

  Stamp deadline(Byte* state) override {
    if (timed_.size() == 1) return timed_.front()->deadline(state);
    Stamp earliest;
    for (Member* member : timed_) earliest = std::min(earliest, member->deadline(state));
    return earliest;
  }

  void list_nodes(Byte* state, std::vector<Node*>& nodes) const override {
    for (const auto& member : members_) member->list_nodes(state, nodes);
  }

  void save(Saver& saver, Byte* state) override {
    for (const auto& member : members_) member->save(saver, state);
  }
  void load(Loader& loader, Byte* state, const LoadedNodes& nodes) override {
    for (const auto& member : members_) member->load(loader, state, nodes);
  }

 protected:
  /// Timers that are due together fire left to right.
  Member& due_member(Byte* state) const {
    return **std::find_if(timed_.begin(), timed_.end() - 1,
                          [&](Member* member) { return member->deadline(state).time <= context_.now.time; });
  }

  void take_out_of_all(Byte* state, Node& node) const {
    for (const auto& member : members_) member->take_out(state, node);
  }

  LinkedContext& context_;
  Members members_;
  std::vector<Member*> timed_;
  Delta said_;  // What members have answered, before the composition's rule is applied to it.
};

class SlidingIntersection final : public Composition {
 public:
  SlidingIntersection(LinkedContext& context, Members members)
      : Composition(context, std::move(members)),
        has_first_(std::ranges::count(members_, Role::first, &Member::role) != 0) {}

  [[nodiscard]] bool releases_on_leaving() const override {
    return std::ranges::any_of(members_, &Member::releases_on_leaving);
  }

  bool insert(Byte* state, Node& node, Delta& delta) override {
    said_.clear();
    bool refused = false;
    for (const auto& member : members_) refused |= !member->insert(state, node, said_);
    const bool unseen = has_first_ && (refused || std::ranges::count(said_.old, &node) != 0);
    if (unseen) {
      take_out_of_all(state, node);
    } else {
      delta.post_fresh(node);
    }
    node.listed = unseen;
    post_old(state, delta);
    return !unseen;
  }

  bool holds(Node& node) const override { return members_.front()->holds(node); }

  void retract(Byte* state, Node& node, Delta& delta) override {
    take_out_of_all(state, node);
    delta.post_old(node);
  }

  void fire(Byte* state, Delta& delta) override {
    said_.clear();
    due_member(state).fire(state, said_);
    post_old(state, delta);
  }

  std::optional<Stamp> stop_order(Byte* state) override {
    Member* member = flushed_member();
    return member == nullptr ? std::nullopt : member->stop_order(state);
  }

  void flush(Byte* state, Delta& delta) override {
    said_.clear();
    flushed_member()->flush(state, said_);
    post_old(state, delta);
  }

 private:
  /// Whatever one member made old leaves them all, and is posted once.
  void post_old(Byte* state, Delta& delta) {
    for (Node* node : said_.old) {
      if (std::exchange(node->listed, true)) continue;
      take_out_of_all(state, *node);
      delta.post_old(*node);
    }
  }

  [[nodiscard]] Member* flushed_member() const {
    const auto found = std::ranges::find_if(members_, &Member::releases_on_leaving);
    return found == members_.end() ? nullptr : found->get();
  }

  bool has_first_;
};

/// The batch member's deltas are the intersection's. The others only thin out what is pending.
class BatchIntersection final : public Composition {
 public:
  BatchIntersection(LinkedContext& context, Members members, Member& batch)
      : Composition(context, std::move(members)), batch_(batch) {}

  bool insert(Byte* state, Node& node, Delta& delta) override {
    said_.clear();
    bool wanted = false;
    for (const auto& member : members_) {
      if (member.get() != &batch_) wanted |= member->insert(state, node, said_);
    }
    wanted = wanted && std::ranges::count(said_.old, &node) == 0;
    drop_old(state);
    if (!wanted || !batch_.insert(state, node, delta)) {
      take_out_of_others(state, node);
      return false;
    }
    drop_released(state, delta);
    return true;
  }

  bool holds(Node& node) const override { return batch_.holds(node); }

  void retract(Byte* state, Node& node, Delta& delta) override {
    batch_.retract(state, node, delta);
    take_out_of_others(state, node);
    drop_released(state, delta);
  }

  void fire(Byte* state, Delta& delta) override {
    Member& member = due_member(state);
    if (&member == &batch_) {
      member.fire(state, delta);
      drop_released(state, delta);
    } else {
      said_.clear();
      member.fire(state, said_);
      drop_old(state);
    }
  }

  std::optional<Stamp> stop_order(Byte* state) override { return batch_.stop_order(state); }
  void flush(Byte* state, Delta& delta) override { batch_.flush(state, delta); }

 private:
  void drop_old(Byte* state) const {
    for (Node* node : said_.old) take_out_of_all(state, *node);
  }
  void drop_released(Byte* state, const Delta& delta) const {
    for (Node* node : delta.fresh) take_out_of_others(state, *node);
  }
  void take_out_of_others(Byte* state, Node& node) const {
    for (const auto& member : members_) {
      if (member.get() != &batch_) member->take_out(state, node);
    }
  }

  Member& batch_;
};

class Union final : public Composition {
 public:
  using Composition::Composition;

  bool insert(Byte* state, Node& node, Delta& delta) override {
    said_.clear();
    for (const auto& member : members_) node.claims += member->insert(state, node, said_) ? 1 : 0;
    const bool accepted = node.claims != 0;
    if (accepted) delta.post_fresh(node);
    post_unclaimed(delta);
    return accepted;
  }

  bool holds(Node& node) const override { return node.claims != 0; }

  void retract(Byte* state, Node& node, Delta& delta) override {
    take_out_of_all(state, node);
    node.claims = 0;
    delta.post_old(node);
  }

  void fire(Byte* state, Delta& delta) override {
    said_.clear();
    due_member(state).fire(state, said_);
    post_unclaimed(delta);
  }

  // A union posts each event when it comes, so the stop finds nothing incomplete.
  std::optional<Stamp> stop_order(Byte* /*state*/) override { return std::nullopt; }
  void flush(Byte* /*state*/, Delta& /*delta*/) override {}

 private:
  void post_unclaimed(Delta& delta) const {
    for (Node* node : said_.old) {
      // It has no claims if it was retracted after a batch member released it.
      if (node->claims != 0 && --node->claims == 0) delta.post_old(*node);
    }
  }
};

}  // namespace

std::unique_ptr<Holder> make_intersection(LinkedContext& context, Members members) {
  for (const auto& member : members) {
    if (member->role() == Role::batch || member->role() == Role::first_time) {
      Member& batch = *member;
      return std::make_unique<BatchIntersection>(context, std::move(members), batch);
    }
  }
  return std::make_unique<SlidingIntersection>(context, std::move(members));
}

std::unique_ptr<Holder> make_union(LinkedContext& context, Members members) {
  context.old_wanted = OldWanted::all;  // A batch member lets go of an event by making it old.
  return std::make_unique<Union>(context, std::move(members));
}

}  // namespace weir::detail
