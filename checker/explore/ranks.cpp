#include "checker/explore/ranks.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <exception>
#include <optional>
#include <string>

#include "checker/budget.h"
#include "checker/explore/model_error.h"
#include "checker/program_files.h"

namespace tsafe {
namespace {

// The last word of every packet. One that fails sends its failure in place of whatever the others
// expect next. The highest wins.
enum Outcome : Word { Fine, Stopped, BadInput, FaultyModel };

struct Failure {
  Word outcome = Fine;
  Packet details;

  [[noreturn]] void raise() const {
    if (outcome == Stopped) throw static_cast<Stop>(details[0]);
    const std::string message(details.begin(), details.end());
    if (outcome == FaultyModel) throw ModelError(message);
    throw InputError(message);
  }
};

Failure failure_of(Outcome outcome, std::string_view message) {
  return {outcome, {message.begin(), message.end()}};
}

Failure failure_in(const std::function<void()>& work) {
  try {
    const std::optional<Stop> stop = stop_in(work);
    return stop ? Failure{Stopped, {static_cast<Word>(*stop)}} : Failure{};
  } catch (const ModelError& error) {
    return failure_of(FaultyModel, error.what());
  } catch (const std::exception& error) {
    return failure_of(BadInput, error.what());
  }
}

}  // namespace

// MPI is in a library of its own, so that no other run waits for it to load.
std::unique_ptr<Transport> join_mpi() {
  program_files();  // MPI's own, which differ from host to host, are not to be among them.
  const std::filesystem::path folder = own_file().parent_path();
  std::filesystem::path plugin = folder / TSAFE_MPI_PLUGIN;
  if (!exists(plugin)) plugin = folder / TSAFE_BIN_TO_LIB / TSAFE_MPI_PLUGIN;
  // Open MPI's own plugins need its symbols to be global.
  void* const library = dlopen(plugin.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const join = library == nullptr ? nullptr : dlsym(library, "tsafe_join_mpi");
  if (join == nullptr)
    throw InputError(fmt::format(
        "--distributed needs MPI; install libopenmpi-dev and build again ({})", dlerror()));
  return std::unique_ptr<Transport>(reinterpret_cast<Transport* (*)()>(join)());
}

// Throws the Failure that any rank has sent, which only together() catches.
std::vector<Packet> Ranks::transmit(std::vector<Packet> outgoing, Word outcome) {
  for (std::size_t to = 0; to < outgoing.size(); ++to) {
    outgoing[to].push_back(outcome);
    if (to != rank()) bytes_sent_ += outgoing[to].size() * sizeof(Word);
  }
  std::vector<Packet> arrived = transport_->exchange(std::move(outgoing));
  Failure worst;
  for (Packet& packet : arrived) {
    const Word theirs = packet.back();
    packet.pop_back();
    if (theirs > worst.outcome) worst = {theirs, packet};
  }
  if (worst.outcome != Fine) throw Failure(std::move(worst));
  return arrived;
}

void Ranks::together(const std::function<void()>& work) {
  if (size() == 1) return work();
  gather({});  // A failure from before this belongs to the caller's together().
  try {
    const Failure failure = failure_in(work);
    transmit(std::vector(size(), failure.details), failure.outcome);
  } catch (const Failure& failure) {
    failure.raise();
  }
}

std::vector<Packet> Ranks::exchange(std::vector<Packet> outgoing) {
  return size() == 1 ? outgoing : transmit(std::move(outgoing), Fine);
}

std::vector<Packet> Ranks::gather(const Packet& packet) {
  return exchange(std::vector(size(), packet));
}

std::uint64_t Ranks::sum(std::uint64_t number) {
  std::uint64_t total = 0;
  for (const Packet& packet : gather({number})) total += packet[0];
  return total;
}

}  // namespace tsafe
