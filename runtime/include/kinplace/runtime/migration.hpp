// A Migration moves the caller's arrays along with the entities after a move or a change:
//
//   Migration move = cells.rebalance(measured_cost);
//   mass = move.migrate(mass);
//   velocity = move.migrate(velocity, 3);  // three values for each entity
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <kinplace/kernels/memory.hpp>
#include <kinplace/runtime/field.hpp>

namespace kinplace {

namespace detail {
struct MigrationData;
}

/// Rows of different lengths: row i is `values` from offsets[i] up to offsets[i + 1].
template <class T>
struct Ragged {
  std::vector<Index> offsets{0};
  std::vector<T> values{};

  [[nodiscard]] std::span<const T> operator[](Index row) const {
    return {values.data() + offsets[row], values.data() + offsets[row + 1]};
  }
  [[nodiscard]] std::span<T> operator[](Index row) {
    return {values.data() + offsets[row], values.data() + offsets[row + 1]};
  }
};

/// The same with the values on the distribution's device. The offsets stay in host memory.
template <class T>
struct RaggedBuffer {
  std::vector<Index> offsets;
  Buffer<T> values;
};

/// How even the ranks' loads are after Distribution::rebalance. It is the same on all ranks.
struct BalanceReport {
  /// For each cost, the fraction by which the slowest rank's load exceeds its share.
  std::vector<double> imbalance{};
  /// Whether every cost is within RebalanceOptions::imbalance.
  bool balanced = true;
  /// A sentence for the user on why a limit was missed. It is empty if none was.
  std::string cause{};
};

/// Maps fields from a Distribution's old rows to its new ones. Entities that stay come first, in
/// their old order. Rows of ghosts are not migrated. Added entities get zero bytes, or an empty
/// ragged row. Every migrate call is collective and may throw ShapeError.
class Migration {
 public:
  /// For the library's own use.
  explicit Migration(std::shared_ptr<const detail::MigrationData> data);

  /// Returns how many entities moved to another rank, summed over all ranks.
  [[nodiscard]] Index moved() const;
  /// Returns the balance that a rebalance reached. After any other call it lists no cost.
  [[nodiscard]] const BalanceReport& balance() const;
  /// Returns how many entities this rank owns after the migration.
  [[nodiscard]] Index new_count() const;

  /// Fills `to`, which must not overlap `from`. It has new_count() rows, and may add the ghosts'.
  void migrate(AnyConstField from, AnyField to) const;

  /// Returns the migrated copy of a vector that has `width` values for each entity.
  template <class T>
  [[nodiscard]] std::vector<T> migrate(const std::vector<T>& from, Index width = 1) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> to;
    migrate_flat(std::as_bytes(std::span(from)), width, sizeof(T), Room::in(to));
    return to;
  }

  template <class T>
  [[nodiscard]] Ragged<T> migrate(const Ragged<T>& from) const {
    static_assert(std::is_trivially_copyable_v<T>);
    Ragged<T> to;
    to.offsets = migrate_ragged(from.offsets, std::as_bytes(std::span(from.values)), sizeof(T),
                                Room::in(to.values));
    return to;
  }

  template <class T>
  [[nodiscard]] RaggedBuffer<T> migrate(const RaggedBuffer<T>& from) const {
    RaggedBuffer<T> to{{}, Buffer<T>(from.values.device(), 0)};
    to.offsets = migrate_ragged(from.offsets, std::as_bytes(from.values.view()), sizeof(T),
                                Room::in(to.values));
    return to;
  }

  /// A callback that allocates a result once its size is known: `make` returns `count` elements.
  struct Room {
    void* context;
    void* (*make)(void* context, Index count);

    /// Returns a callback that resizes `values`.
    template <class T>
    [[nodiscard]] static Room in(std::vector<T>& values) {
      return {&values, [](void* vector, Index count) -> void* {
                static_cast<std::vector<T>*>(vector)->resize(count);
                return static_cast<std::vector<T>*>(vector)->data();
              }};
    }

    /// Returns a callback that replaces `values` by a new buffer on the same device.
    template <class T>
    [[nodiscard]] static Room in(Buffer<T>& values) {
      return {&values, [](void* own, Index count) -> void* {
                Buffer<T>& buffer = *static_cast<Buffer<T>*>(own);
                buffer = Buffer<T>(buffer.device(), count);
                return buffer.view().data();
              }};
    }
  };

  /// Migrates ragged rows of a type known only at run time into `room`. Returns the new offsets.
  [[nodiscard]] std::vector<Index> migrate_ragged(std::span<const Index> offsets,
                                                  std::span<const std::byte> values,
                                                  Index element_size, Room room) const;

 private:
  void migrate_flat(std::span<const std::byte> from, Index width, Index element_size,
                    Room room) const;

  std::shared_ptr<const detail::MigrationData> data_;
};

}  // namespace kinplace
