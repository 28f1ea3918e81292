// A message, once sent, stays sent. Its receiver may act on it at any later time, again and again,
// or never: that covers delay, reordering, duplication and loss.
#pragma once

#include "checker/explore/model.h"

namespace tsafe {

class Message {
 public:
  explicit Message(const std::string& name) : sent_(name) {}

  [[nodiscard]] bool sent() const { return sent_; }
  void send() { sent_ = true; }

 private:
  Var<bool> sent_;
};

// A message with one value in it.
template <class T>
class MessageOf : Message {
 public:
  template <class... Bounds>
  MessageOf(const std::string& name, const std::string& field, const Bounds&... bounds)
      : Message(name), value(name + "." + field, bounds...) {}

  using Message::sent;
  void send(T content) {
    Message::send();
    value = content;
  }

  Var<T> value;
};

}  // namespace tsafe
