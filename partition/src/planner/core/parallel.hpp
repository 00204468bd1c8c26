// The planner's parallel loops. Work is cut into chunks that do not depend on the number of
// threads, and results are joined in the order of the chunks, so every thread count gives the same
// result. A loop of one chunk runs on the calling thread, at no cost.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <boost/core/noinit_adaptor.hpp>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/task_arena.h>

#include "partition/interruption.hpp"

namespace kinplace::detail {

/// A vector whose new elements are not initialised, so that a parallel loop touches them first.
template <class Item>
using Buffer = std::vector<Item, boost::noinit_adaptor<std::allocator<Item>>>;

/// Scratch space for each thread. A thread must not start a parallel loop while it uses its own.
template <class Scratch>
using PerThread = tbb::enumerable_thread_specific<Scratch>;

/// The chunk size for loops that spend a few nanoseconds on each index.
inline constexpr std::int32_t light_chunk = 1 << 14;

/// Calls run(work, task) in parallel for each task. All loops share it, so oneTBB's templates are
/// compiled once.
void run_tasks(std::int32_t count, const void* work, void (*run)(const void*, std::int32_t));

/// Calls work(task) for each task from 0 to `count` - 1. Before any task it may throw Interrupted.
template <class Work>
void for_each_task(std::int32_t count, const Work& work) {
  if (count == 1) {
    stop_if_interrupted();
    work(0);
  } else if (count > 1) {
    run_tasks(count, &work, [](const void* erased, std::int32_t task) {
      (*static_cast<const Work*>(erased))(task);
    });
  }
}

[[nodiscard]] inline std::int32_t count_chunks(std::int64_t count, std::int64_t size) {
  return static_cast<std::int32_t>((count + size - 1) / size);
}

/// Calls work(begin, end) for each chunk of `size` indices below `count`.
template <class Work>
void for_chunks(std::int64_t count, std::int32_t size, const Work& work) {
  for_each_task(count_chunks(count, size), [&](std::int64_t chunk) {
    work(static_cast<std::int32_t>(chunk * size),
         static_cast<std::int32_t>(std::min(count, (chunk + 1) * size)));
  });
}

/// Calls work(index) for each index below `count`.
template <class Work>
void for_each_index(std::int64_t count, const Work& work, std::int32_t chunk = light_chunk) {
  for_chunks(count, chunk, [&](std::int32_t begin, std::int32_t end) {
    for (std::int32_t index = begin; index < end; ++index) {
      work(index);
    }
  });
}

/// Returns the sum of work(begin, end) over the chunks.
template <class Work>
[[nodiscard]] std::int64_t sum_chunks(std::int64_t count, std::int32_t size, const Work& work) {
  std::atomic<std::int64_t> sum = 0;
  for_chunks(count, size, [&](std::int32_t begin, std::int32_t end) {
    sum.fetch_add(work(begin, end), std::memory_order_relaxed);
  });
  return sum;
}

/// Returns a buffer that holds value(index) for each index below `count`.
template <class Value>
[[nodiscard]] auto tabulate(std::int64_t count, const Value& value) {
  Buffer<decltype(value(0))> values(count);
  for_each_index(count, [&](std::int32_t index) { values[index] = value(index); });
  return values;
}

/// Joins the pieces, and frees them.
template <class Item>
[[nodiscard]] Buffer<Item> concatenate(std::vector<Buffer<Item>>& pieces) {
  if (pieces.size() == 1) {
    return std::move(pieces.front());
  }
  std::vector<std::int64_t> starts{0};
  for (const Buffer<Item>& piece : pieces) {
    starts.push_back(starts.back() + std::ssize(piece));
  }
  Buffer<Item> items(starts.back());
  const auto copy = [&](std::int32_t piece) {
    std::ranges::copy(std::exchange(pieces[piece], {}), items.begin() + starts[piece]);
  };
  for_each_index(std::ssize(pieces), copy, starts.back() < light_chunk ? light_chunk : 1);
  return items;
}

/// Calls work(begin, end, items) for each chunk, and returns all the items that the calls append.
template <class Item, class Work>
[[nodiscard]] Buffer<Item> collect(std::int64_t count, std::int32_t size, const Work& work) {
  std::vector<Buffer<Item>> pieces(count_chunks(count, size));
  for_chunks(count, size, [&](std::int32_t begin, std::int32_t end) {
    Buffer<Item> items;
    work(begin, end, items);
    pieces[begin / size] = std::move(items);
  });
  return concatenate(pieces);
}

/// Replaces each value by the sum of those before it, and returns the sum of all.
template <class Number>
Number prefix_sums(std::span<Number> values) {
  std::vector<Number> starts(count_chunks(std::ssize(values), light_chunk) + 1, 0);
  for_chunks(std::ssize(values), light_chunk, [&](std::int32_t begin, std::int32_t end) {
    starts[begin / light_chunk + 1] = std::reduce(values.begin() + begin, values.begin() + end);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for_chunks(std::ssize(values), light_chunk, [&](std::int32_t begin, std::int32_t end) {
    Number sum = starts[begin / light_chunk];
    for (Number& value : values.subspan(begin, end - begin)) {
      sum += std::exchange(value, sum);
    }
  });
  return starts.back();
}

/// Returns into how many parts to divide `work` steps if each part needs `overhead` steps of its
/// own. It depends on the threads, so only loops whose result does not depend on it may use it.
[[nodiscard]] inline std::int32_t count_parts(std::int64_t work, std::int64_t overhead) {
  const std::int64_t worthwhile = work / (overhead + light_chunk);
  return worthwhile < 2 ? 1
                        : static_cast<std::int32_t>(std::min<std::int64_t>(
                              worthwhile, tbb::this_task_arena::max_concurrency()));
}

/// Calls work(part, begin, end) for `parts` equal ranges of the indices below `count`.
template <class Work>
void for_parts(std::int64_t count, std::int32_t parts, const Work& work) {
  for_each_task(parts, [&](std::int32_t part) {
    work(part, static_cast<std::int32_t>(count * part / parts),
         static_cast<std::int32_t>(count * (part + 1) / parts));
  });
}

/// Stores a value where other threads may store the same one.
template <class Value>
void store_shared(Value& target, std::type_identity_t<Value> value) {
  std::atomic_ref(target).store(value, std::memory_order_relaxed);
}

/// Adds to a number to which other threads may add too.
template <class Number>
void add_shared(Number& target, std::type_identity_t<Number> amount) {
  std::atomic_ref(target).fetch_add(amount, std::memory_order_relaxed);
}

}  // namespace kinplace::detail
