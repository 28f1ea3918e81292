// The only code that calls MPI. Its default error handler ends every rank, so no call's result
// needs checking.
#include <mpi.h>

#include <utility>

#include "checker/explore/ranks.h"

namespace tsafe {
namespace {

class MpiTransport : public Transport {
 public:
  // There are other threads, but only this one calls MPI: TBB runs an arena's job on its caller.
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_FUNNELED) MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override { MPI_Finalize(); }

  [[nodiscard]] std::size_t rank() const override { return rank_; }
  [[nodiscard]] std::size_t size() const override { return size_; }

  std::vector<Packet> exchange(std::vector<Packet> outgoing) noexcept override {
    std::vector<MPI_Request> sends(size_);
    for (int to = 0; to < size_; ++to) {
      // MPI counts in an int.
      if (!std::in_range<int>(outgoing[to].size())) MPI_Abort(MPI_COMM_WORLD, 2);
      MPI_Isend(outgoing[to].data(), static_cast<int>(outgoing[to].size()), MPI_UINT64_T, to, 0,
                MPI_COMM_WORLD, &sends[to]);
    }
    // Messages between two ranks keep their order.
    std::vector<Packet> arrived(size_);
    for (int turn = 0; turn < size_; ++turn) {
      const int from = (rank_ + turn) % size_;
      MPI_Status status;
      int words = 0;
      MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
      MPI_Get_count(&status, MPI_UINT64_T, &words);
      arrived[from].resize(words);
      MPI_Recv(arrived[from].data(), words, MPI_UINT64_T, from, 0, MPI_COMM_WORLD, &status);
    }
    MPI_Waitall(size_, sends.data(), MPI_STATUSES_IGNORE);
    return arrived;
  }

 private:
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace
}  // namespace tsafe

extern "C" tsafe::Transport* tsafe_join_mpi() { return new tsafe::MpiTransport; }
