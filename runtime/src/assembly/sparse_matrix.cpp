#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/runtime/sparse_matrix.hpp>

#include "assembly/banded_rows.hpp"
#include "assembly/card_product.hpp"
#include "assembly/combining.hpp"
#include "distribution/snapshot.hpp"
#include "kernels/backend.hpp"
#include "kernels/checks.hpp"
#include "kernels/workers.hpp"
#include "operations/exact_total.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

class SparseProduct {
 public:
  SparseProduct(const DistributionData& data, const ConstNumberField& coefficients, bool is_stencil)
      : made_for_(data, "SparseMatrix"),
        counts_(data.share),
        type_(coefficients.type),
        is_stencil_(is_stencil),
        coefficient_count_(is_stencil ? coefficients.rows
                                      : std::ssize(data.share.neighbours.items)) {
    const bool is_cpu = made_for_.device().kind() == DeviceKind::cpu;
    require_agreement(
        data.comm.get(), "SparseMatrix",
        {{number_type_subject, type_},
         {"the weights of a stencil, which are -1 for none", is_stencil ? coefficients.rows : -1}},
        [&] {
          if (type_ == NumberType::int64) {
            throw ShapeError("the coefficients of a sparse matrix must be doubles or floats");
          }
          require_stencil_lengths(data.share);
          routes_ = HaloRoutes(data.halo);
          layout_ = BandedRows(data.share);
          workers_ = Workers((is_cpu ? made_for_.device() : data.context->cpu).backend().threads());
          coefficients_ = in_order(coefficients);
        });
    made_for_.expect_copies(!is_cpu);
  }

  void set_coefficients(const ConstNumberField& coefficients) {
    Coefficients ordered;
    require_agreement(made_for_.comm().get(), "set_coefficients", {}, [&] {
      made_for_.require_current();
      ordered = in_order(coefficients);
    });
    coefficients_ = std::move(ordered);
  }

  void multiply(const ConstNumberField& x, const NumberField& y) {
    const Device& device = made_for_.device();
    ResidentKernels* card = nullptr;
    std::optional<HostCopy> in;
    std::optional<HostCopy> out;
    // A solver calls this in its inner loop, so the ranks agree by the short message of a total.
    ExactTotal agreement(made_for_.comm().get(), "multiply", type_, Op::sum, x.cols);
    agreement.summarise([&](Summary& /*nothing*/) {
      made_for_.require_current();
      require_type("x", x);
      require_field("x", x, counts_, device);
      require_field("y", read_only(y), counts_, device);
      require_matching(x, y);
      card = card_of_both(device, x, y);
      mirror_coefficients(card);
      if (card != nullptr) {
        if (!on_card_) {
          on_card_.emplace(*card, made_for_.comm(), routes_, layout_);
        }
        on_card_->pack(x);
        return;
      }
      in.emplace(device, x);
      out.emplace(device, read_only(y));
      pack(read_only(in->field()));
    });
    agreement.reduce();
    agreement.finish();
    if (card != nullptr) {
      made_for_.copy([&] { on_card_->multiply(coefficients_.on_card.data(), is_stencil_, x, y); });
      return;
    }
    multiply_on_host(in->field(), out->field());
    made_for_.copy([&] { out->write_back(); });
  }

 private:
  static constexpr Index bands_per_task = 32;

  /// The coefficients in the order of the layout's entries. They lie where they were given, until a
  /// product on the other side needs a copy.
  struct Coefficients {
    std::vector<std::byte> on_host;
    CardArray<std::byte> on_card;
  };

  void mirror_coefficients(ResidentKernels* card) {
    auto& [on_host, on_card] = coefficients_;
    if (card != nullptr && on_card.size() == 0) {
      on_card = {*card, on_host, CardMemory::scratch};
    } else if (card == nullptr && on_host.empty() && on_card.size() > 0) {
      std::vector<std::byte> copy(on_card.size());
      made_for_.device().backend().copy(copy, on_card.view());
      on_host = std::move(copy);
    }
  }

  [[nodiscard]] Index buffered_rows() const {
    return std::ssize(layout_.border_inputs) + item_count(routes_.to_owners);
  }

  void pack(const AnyConstField& x) {
    sent_.resize(routes_.rows.size() * row_bytes(x));
    buffer_.resize(buffered_rows() * row_bytes(x));
    gather_rows(made_for_.device(), x, routes_.rows, sent_.data());
    gather_rows(made_for_.device(), x, layout_.border_inputs, buffer_.data());
  }

  void multiply_on_host(const AnyField& x, const AnyField& y) {
    const Index size = row_bytes(x);
    Requests requests;
    start_transfer(made_for_.comm(), routes_.to_ghosts, sent_.data(), routes_.to_owners,
                   buffer_.data() + layout_.border_inputs.size() * size, size, requests);
    // Messages advance only while MPI is called, so the first bands are computed between polls.
    std::span<const SparseBand> inner = layout_.inner();
    while (!requests.done() && !inner.empty()) {
      const std::size_t count =
          std::min<std::size_t>(inner.size(), bands_per_task * workers_.count());
      compute(inner.first(count), x, y);
      inner = inner.subspan(count);
    }
    compute(inner, x, y);
    requests.block();
    compute(layout_.border(), packed_like(buffer_.data(), buffered_rows(), read_only(x)), y);
  }

  void require_type(const char* name, const ConstNumberField& field) const {
    if (field.type != type_) {
      throw ShapeError(fmt::format("{} must hold {}, as the matrix does", name,
                                   type_ == NumberType::float32 ? "floats" : "doubles"));
    }
  }

  void require_stencil_lengths(const Share& share) const {
    for (Index row = 0; is_stencil_ && row < share.entity_count(); ++row) {
      if (const Index links = std::ssize(share.neighbours[row]);
          links != 0 && links != coefficient_count_) {
        throw ShapeError(fmt::format(
            "entity {} has {} neighbour links, but a stencil of {} weights needs as many, or none",
            share.entities[row], links, coefficient_count_));
      }
    }
  }

  /// Returns the position among the caller's coefficients of each one that is kept.
  [[nodiscard]] std::vector<std::int32_t> given_positions() const {
    std::vector<std::int32_t> positions(coefficient_count_);
    std::iota(positions.begin(), positions.end(), 0);
    for (const SparseBand& band : is_stencil_ ? std::span<const SparseBand>() : layout_.bands) {
      for (std::int32_t row = 0; row < band.row_count; ++row) {
        const auto first = positions.begin() + band.first_entry + Index{row} * band.length;
        std::iota(first, first + band.length, layout_.first_links[band.first_row + row]);
      }
    }
    return positions;
  }

  [[nodiscard]] Coefficients in_order(const ConstNumberField& coefficients) {
    const char* const name = "the field of coefficients";
    require_type(name, coefficients);
    require_shape(name, {coefficients.rows, coefficients.cols}, coefficient_count_, 1);
    require_field(name, coefficients, {coefficient_count_, coefficient_count_}, made_for_.device());
    const Index bytes = coefficient_count_ * coefficients.element_size;
    Coefficients ordered;
    if (ResidentKernels* const card = card_of(made_for_.device(), coefficients)) {
      if (card_positions_.size() == 0) {
        card_positions_ = given_positions();
      }
      ordered.on_card = {*card, bytes};
      copy_rows(card, coefficients, &card_positions_,
                packed_like(ordered.on_card.data(), coefficient_count_, coefficients));
      card->wait();
    } else {
      ordered.on_host.resize(bytes);
      gather_rows(made_for_.device(), coefficients, given_positions(), ordered.on_host.data());
    }
    return ordered;
  }

  void compute(std::span<const SparseBand> bands, const AnyField& x, const AnyField& y) const {
    type_ == NumberType::float32 ? compute_as<float>(bands, x, y) : compute_as<double>(bands, x, y);
  }

  template <class T>
  void compute_as(std::span<const SparseBand> bands, const AnyField& x, const AnyField& y) const {
    const SparseRows<T> matrix{layout_.rows.data(), layout_.columns.data(),
                               reinterpret_cast<const T*>(coefficients_.on_host.data()),
                               is_stencil_};
    const Index count = std::ssize(bands);
    workers_.share(
        (count + bands_per_task - 1) / bands_per_task, [&](int /*thread*/, WorkQueue& queue) {
          while (const std::optional<Index> task = queue.take()) {
            const Index first = *task * bands_per_task;
            multiply_bands(matrix, bands.subspan(first, std::min(bands_per_task, count - first)),
                           NumberField(x, type_).as<T>(), NumberField(y, type_).as<T>());
          }
        });
  }

  Snapshot made_for_;
  RowCounts counts_;
  NumberType type_;
  bool is_stencil_;
  Index coefficient_count_;
  HaloRoutes routes_;
  BandedRows layout_;
  Workers workers_;
  Coefficients coefficients_;
  RowList card_positions_;  ///< given_positions(), once coefficients have come from a GPU.
  std::optional<CardSparseProduct> on_card_;
  std::vector<std::byte> sent_;
  std::vector<std::byte> buffer_;  ///< The rows of x that the border rows need.
};

}  // namespace detail

SparseMatrix::SparseMatrix(std::unique_ptr<detail::SparseProduct> product)
    : product_(std::move(product)) {}

SparseMatrix::SparseMatrix(const Distribution& distribution, ConstNumberField coefficients)
    : product_(std::make_unique<detail::SparseProduct>(distribution.data(), coefficients, false)) {}

SparseMatrix SparseMatrix::stencil(const Distribution& distribution, ConstNumberField weights) {
  return SparseMatrix(std::make_unique<detail::SparseProduct>(distribution.data(), weights, true));
}

SparseMatrix::SparseMatrix(SparseMatrix&& other) noexcept = default;
SparseMatrix& SparseMatrix::operator=(SparseMatrix&& other) noexcept = default;
SparseMatrix::~SparseMatrix() = default;

void SparseMatrix::set_coefficients(ConstNumberField coefficients) {
  product_->set_coefficients(coefficients);
}

void SparseMatrix::multiply(ConstNumberField x, NumberField y) {
  product_->multiply(x, y);
}

}  // namespace kinplace
