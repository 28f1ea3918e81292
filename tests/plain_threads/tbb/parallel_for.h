// The thread sanitizer cannot see how TBB's library hands work over, and would report all of it.
// scripts/sanitize puts this folder first, so that our parallel code runs on threads that it sees.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace tbb {

struct simple_partitioner {};

template <class Index, class Work>
void parallel_for(Index first, Index last, Index step, const Work& work) {
  std::atomic<Index> next = first;
  std::vector<std::future<void>> threads(this_task_arena::max_concurrency());
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      // Relaxed, or taking an item would hide a race with the work on earlier ones.
      for (Index at; (at = next.fetch_add(step, std::memory_order_relaxed)) < last;) work(at);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

template <class Index, class Work>
void parallel_for(Index first, Index last, const Work& work, simple_partitioner /*how*/ = {}) {
  parallel_for(first, last, Index{1}, work);
}

template <class Index, class Work>
void parallel_for(const blocked_range<Index>& range, const Work& work) {
  const auto step = static_cast<Index>(1 + range.size() / 16);
  parallel_for(range.begin(), range.end(), step, [&](Index at) {
    work(blocked_range<Index>(at, std::min<Index>(at + step, range.end())));
  });
}

}  // namespace tbb
