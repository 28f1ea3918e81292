// The processes that share a search; by default, only this one. All run the same code and make the
// same calls here in the same order, so each knows all that a decision depends on.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "checker/explore/packet.h"

namespace tsafe {

// Carries packets between ranks. It ends the process if one is lost.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual std::size_t rank() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  // Sends a packet to each rank, this one included, and returns the one that each sent here.
  virtual std::vector<Packet> exchange(std::vector<Packet> outgoing) noexcept = 0;
};

// Loads MPI, and joins the processes that mpirun started. Once in a process. Throws InputError.
std::unique_ptr<Transport> join_mpi();

class Ranks {
 public:
  explicit Ranks(Transport* transport = nullptr) : transport_(transport) {}

  [[nodiscard]] std::size_t rank() const { return transport_ == nullptr ? 0 : transport_->rank(); }
  [[nodiscard]] std::size_t size() const { return transport_ == nullptr ? 1 : transport_->size(); }
  [[nodiscard]] std::uint64_t bytes_sent() const { return bytes_sent_; }

  // If the work throws on any rank, it throws on all of them, and they go on in step.
  void together(const std::function<void()>& work);

  // These are only for inside together().
  std::vector<Packet> exchange(std::vector<Packet> outgoing);
  std::vector<Packet> gather(const Packet& packet);
  std::uint64_t sum(std::uint64_t number);

 private:
  std::vector<Packet> transmit(std::vector<Packet> outgoing, Word outcome);

  Transport* transport_;
  std::uint64_t bytes_sent_ = 0;
};

}  // namespace tsafe
