#include "cuda/host/products.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "cuda/host/blas_products.hpp"
#include "cuda/host/cuts.hpp"

namespace kinplace::detail::cuda {
namespace {

/// The most rows of a segment that a single warp multiplies.
constexpr Index longest_family = 47;

template <class Job, class T>
void launch_list(Stream& stream, std::span<CardProduct<T>> products, Index threads_per_block) {
  using List = decltype(Job::list);
  Index blocks = 0;
  for (CardProduct<T>& product : products) {
    product.first_block = blocks;
    blocks += divide_up(product.height, List::rows) * divide_up(product.width, List::cols);
  }
  const Scratch<CardProduct<T>> on_card = stream.upload<CardProduct<T>>(products);
  stream.launch(Job{{on_card.get(), std::ssize(products), blocks}}, blocks * threads_per_block);
}

template <class T>
void launch_tiles(Stream& stream, std::span<CardProduct<T>> products, Engine engine) {
  if constexpr (std::is_same_v<T, double>) {
    if (engine == Engine::tensor_cores) {
      launch_list<MultiplyTensorTiles>(stream, products, block_size);
      return;
    }
  }
  launch_list<MultiplyTiles<T>>(stream, products, block_size);
}

template <class T>
bool goes_in_tiles(const CardProduct<T>& p) {
  return suits_tiles(p.height, p.width) &&
         std::in_range<int>(std::max({p.inner, p.a.matrix.col_stride, p.b.row_stride}));
}

/// Removes those that pass the test from `products`, and returns them.
template <class T, class Test>
std::span<CardProduct<T>> split_off(std::span<CardProduct<T>>& products, Test test) {
  const auto count = std::partition(products.begin(), products.end(), test) - products.begin();
  return std::exchange(products, products.subspan(count)).first(count);
}

}  // namespace

template <class T>
void start_products(Stream& stream, std::vector<CardProduct<T>> products, Engine engine) {
  std::erase_if(products, [](const auto& one) { return one.height == 0 || one.width == 0; });
  std::span<CardProduct<T>> rest = products;
  if (engine == Engine::cublas) {
    const auto for_cublas =
        split_off(rest, [&](const auto& one) { return suits_cublas(one, products.size() == 1); });
    start_cublas<T>(stream, for_cublas);
    launch_list<UnifyNans<T>>(stream, for_cublas, warp_size);
  }
  launch_tiles(stream, split_off(rest, goes_in_tiles<T>), engine);
  launch_list<MultiplyStrips<T>>(stream, rest, warp_size);
}

template <class T>
void start_families(Stream& stream, const Families<T>& families, const Chunk& chunk,
                    Engine engine) {
  if (families.factor_step == 0) {
    start_products<T>(stream, {families.all}, engine);
    return;
  }
  // Short segments need no list of products, so the GPU can start on them at once.
  Index longest_started = 0;
  if constexpr (std::is_same_v<T, double>) {
    if (engine != Engine::cublas) {
      const ShortSegments small(stream, chunk, longest_family);
      stream.launch(MultiplyFamilies{families, small.pieces},
                    small.pieces.count * divide_up(families.all.width, warp_size) * warp_size);
      longest_started = longest_family;
    }
  }
  std::vector<CardProduct<T>> products;
  for (Index segment = 0; segment < chunk.segment_count(); ++segment) {
    if (chunk.size(segment) > longest_started) {
      products.push_back(
          families.of({chunk.start(segment), chunk.start(segment + 1), segment, segment}));
    }
  }
  start_products(stream, std::move(products), engine);
}

template void start_products(Stream&, std::vector<CardProduct<float>>, Engine);
template void start_products(Stream&, std::vector<CardProduct<double>>, Engine);
template void start_families(Stream&, const Families<float>&, const Chunk&, Engine);
template void start_families(Stream&, const Families<double>&, const Chunk&, Engine);

}  // namespace kinplace::detail::cuda
