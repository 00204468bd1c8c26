// Lists the memory addresses in the arguments of each kind of kernel launch.
#pragma once

#include <utility>
#include <vector>

#include "cuda/launches.hpp"

namespace kinplace::test::harness {

class Addresses {
 public:
  /// The simulated GPU's memory must be accessible, because lists of products are read from it.
  explicit Addresses(const detail::cuda::Launch& launch) {
    std::visit([this](const auto& job) { add_job(job); }, launch);
  }

  /// Returns the addresses. Null stands for an operand that is not used.
  [[nodiscard]] const std::vector<const void*>& all() const { return all_; }

 private:
  void add(std::initializer_list<const void*> more) { all_.insert(all_.end(), more); }

  template <class T>
  void add_product(const detail::cuda::CardProduct<T>& product) {
    add({product.a.matrix.data, product.a.list, product.b.data, product.c.data});
  }

  template <class Job>
  void add_job(const Job& job) {
    if constexpr (requires { job.terms; }) {
      const auto& [x, y] = std::pair(job.terms.x, job.terms.y);
      add({x.matrix.data, x.list, y.matrix.data, y.list, job.terms.labels});
    }
    if constexpr (requires { job.sink; }) {
      add({job.sink.states, job.sink.values.data, job.sink.indices.data, job.sink.uncertain});
    }
    if constexpr (requires { job.pieces; }) {
      add({job.pieces.listed, job.pieces.offsets});
    }
    if constexpr (requires { job.families; }) {
      add_product(job.families.all);
    }
    if constexpr (requires { job.list; }) {
      add({job.list.products});
      for (Index i = 0; i < job.list.count; ++i) {
        add_product(job.list.products[i]);
      }
    }
    if constexpr (requires { job.x; }) {
      add({job.x, job.y});
    }
    if constexpr (requires { job.values; }) {
      add({job.values.data});
    }
    if constexpr (requires { job.to_list; }) {
      add({job.from.matrix.data, job.from.list, job.to.data, job.to_list});
    }
    if constexpr (requires { job.leaf; }) {
      add({job.leaf.panel.data, job.offers});
    }
    if constexpr (requires { job.offered; }) {
      add({job.offered, job.pivots});
    }
    if constexpr (requires { job.sums.data; }) {
      add({job.sums.data});
    }
  }

  std::vector<const void*> all_;
};

}  // namespace kinplace::test::harness
