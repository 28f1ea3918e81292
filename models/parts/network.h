// Messages, and the partitions that hold them up.
//
// A message, once sent, stays sent. Its receiver may act on it at any later time, again and again,
// or never: that covers delay, reordering, duplication and loss.
#pragma once

#include "checker/explore/model.h"

namespace tsafe {

class Message : public TakesName {
 public:
  explicit Message(const std::string& name) : sent_(name) {}

  [[nodiscard]] bool sent() const { return sent_; }
  void send() { sent_ = true; }
  // Draws its arrow in a diagram. It stays sent.
  void receive(const char* label = "") const { receives(sent_, label); }

 private:
  Var<bool> sent_;
};

// A message with one value in it.
template <class T>
class MessageOf : public Message {
 public:
  template <class... Bounds>
  MessageOf(const std::string& name, const char* field, const Bounds&... bounds)
      : Message(name), value(name.empty() ? field : name + "." + field, bounds...) {}

  void send(T content) {
    Message::send();
    value = content;
  }

  Var<T> value;
};

// A partition cuts some members off from the rest, until it heals. "Nobody" stands for a node that
// is no member, such as a coordinator, and is always among the rest.
template <class Member>
class Network {
 public:
  explicit Network(All<Member> members) : cut_off_("cut_off", members) {
    if (partitions_ > 0 && members.size() > kMostMembers) {
      throw InputError(
          sentence("--partitions allows at most {} {}s", kMostMembers, Member::kind.noun));
    }
    left_ = partitions_;
  }

  [[nodiscard]] int partitions() const { return partitions_; }
  [[nodiscard]] bool connected(Member a, Member b) const {
    return partitions_ == 0 || cut_off(a) == cut_off(b);
  }
  [[nodiscard]] bool arrives(const Message& message, Member from, Member to) const {
    return message.sent() && connected(from, to);
  }

  void steps() {
    if (partitions_ == 0) return;
    may("partition", "network", left_ > 0 && !split(), [&] {
      for (const Member member : cut_off_.ids()) {
        cut_off_[member] = choose(2) == 1;
        if (cut_off(member)) say("cuts off {}", member);
      }
      require(split());
      left_ -= 1;
    });
    step("heal", "network", split(), [&] {
      say("heals");
      for (const Member member : cut_off_.ids()) cut_off_[member] = false;
    });
  }

 private:
  static constexpr int kMostMembers = 12;  // Every subset of them can be cut off.

  [[nodiscard]] bool cut_off(Member member) const { return member && cut_off_[member]; }
  [[nodiscard]] bool split() const {
    return any(cut_off_.ids(), [&](Member member) { return cut_off(member); });
  }

  int partitions_ =
      option("partitions", "Times that the network splits in two, and heals", 0, {0, 64});
  Var<int> left_{"partitions_left", Range{0, partitions_}};
  Array<Member, Var<bool>> cut_off_;
};

}  // namespace tsafe
