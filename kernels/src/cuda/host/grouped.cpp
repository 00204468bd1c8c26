#include "cuda/host/grouped.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "cuda/host/multiplication.hpp"

namespace kinplace::detail::cuda {
namespace {

/// The most products in a batch, which the host prepares while the GPU works on earlier batches.
constexpr std::size_t largest_batch = 1 << 14;

template <class T>
struct Member {
  Member(const Workspace& workspace, const Product<T>& given)
      : product(&given),
        a(workspace.locate(given.a)),
        b(workspace.locate(given.b)),
        c(workspace.locate(given.c)) {}

  /// Returns the device memory needed, as a double because a view with stride 0 can be of any size.
  [[nodiscard]] double bytes() const {
    const auto staged = [](const auto& x) {
      return static_cast<double>(x.staged_bytes()) * x.view.rows() * x.view.cols();
    };
    return staged(a) + staged(b) + staged(c) + listed_product_bytes;
  }

  const Product<T>* product;
  Located<const T> a;
  Located<const T> b;
  Located<T> c;
};

/// Host matrices whose device copies are consecutive, so that one transfer moves them all.
template <class T>
struct Shipment {
  template <class Element>
  Strided<Element> add(const Located<Element>& matrix) {
    if (matrix.is_on_card()) {
      return in_place(matrix.view);
    }
    const Mirror mirror(matrix.view);
    blocks.push_back(mirror.block());
    return mirror.at(std::exchange(next, next + mirror.size()));
  }

  T* first;
  T* next = first;
  std::vector<Block> blocks{};
};

template <class T>
void start_batch(Stream& stream, std::span<const Member<T>> batch, Index bytes, Engine engine) {
  const Index staged = bytes - std::ssize(batch) * listed_product_bytes;
  const Scratch<T> copies = stream.scratch<T>(staged / Index{sizeof(T)});
  std::vector<CardProduct<T>> products;
  products.reserve(batch.size());
  Shipment<T> inputs{copies.get()};
  for (const auto& [product, a, b, c] : batch) {
    products.push_back({.a = {inputs.add(a)},
                        .b = inputs.add(b),
                        .height = c.view.rows(),
                        .inner = a.view.cols(),
                        .width = c.view.cols(),
                        .alpha = product->alpha,
                        .beta = product->beta});
  }
  stream.send(inputs.first, inputs.blocks);

  // Outputs are uploaded only if beta is not 0, so those are placed first.
  Shipment<T> results{inputs.next};
  for (const bool is_read : {true, false}) {
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if ((products[i].beta != 0) == is_read) {
        products[i].c = results.add(batch[i].c);
      }
    }
    if (is_read) {
      stream.send(results.first, results.blocks);
    }
  }
  start_products(stream, std::move(products), engine);
  stream.fetch(results.blocks, results.first);
}

/// Multiplies the small products in batches, and returns those that are too large for a batch.
template <class T>
std::vector<const Product<T>*> multiply_small(Workspace& workspace,
                                              std::span<const Product<T>> products, Engine engine) {
  const auto room = static_cast<double>(
      std::min(Budget(workspace.gpu().free_bytes()).chunk, streamed_chunk_bytes));
  std::vector<const Product<T>*> large;
  std::vector<Member<T>> batch;
  double bytes = 0;
  Pipeline pipeline(workspace);
  const auto start = [&] {
    start_batch<T>(pipeline.next(), batch, static_cast<Index>(std::exchange(bytes, 0)), engine);
    pipeline.then(nullptr);
    batch.clear();
  };
  for (const Product<T>& product : products) {
    const Member<T> member(workspace, product);
    if (member.bytes() > room) {
      large.push_back(&product);
      continue;
    }
    if (bytes + member.bytes() > room || batch.size() == largest_batch) {
      start();
    }
    batch.push_back(member);
    bytes += member.bytes();
  }
  start();
  pipeline.drain();
  return large;
}

}  // namespace

template <class T>
void multiply_grouped(Workspace& workspace, std::span<const Product<T>> products, GemmMode mode) {
  const auto large = products.size() == 1
                         ? std::vector{products.data()}
                         : multiply_small(workspace, products, engine_for(workspace, mode));
  for (const Product<T>* product : large) {
    multiply_in_chunks(workspace, *product, mode);
  }
}

template void multiply_grouped(Workspace&, std::span<const Product<float>>, GemmMode);
template void multiply_grouped(Workspace&, std::span<const Product<double>>, GemmMode);

}  // namespace kinplace::detail::cuda
