#pragma once

#include <memory>
#include <span>
#include <vector>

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
};

/// Carries fields from a Distribution's rows before a rebalance or change to its rows after it.
/// The entities that stay come first, in their old order. Rows of ghosts are left behind, and added
/// entities get zero bytes, or no values. Each migrate is collective and throws ShapeError.
class Migration {
 public:
  /// For the library's own use.
  explicit Migration(std::shared_ptr<const detail::MigrationData> data);

  /// How many entities changed their rank, on all ranks together.
  [[nodiscard]] Index moved() const;
  /// This rank's count of entities afterwards.
  [[nodiscard]] Index new_count() const;

  /// `to` has new_count() rows, or those and the new ghosts', and shares no memory with `from`.
  void migrate(AnyConstField from, AnyField to) const;

  /// For `width` values in each row.
  template <class T>
  [[nodiscard]] std::vector<T> migrate(const std::vector<T>& from, Index width = 1) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> to;
    migrate_flat(std::as_bytes(std::span(from)), width, sizeof(T), {&to, resize<T>});
    return to;
  }

  template <class T>
  [[nodiscard]] Ragged<T> migrate(const Ragged<T>& from) const {
    static_assert(std::is_trivially_copyable_v<T>);
    Ragged<T> to;
    to.offsets = migrate_ragged(from.offsets, std::as_bytes(std::span(from.values)), sizeof(T),
                                {&to.values, resize<T>});
    return to;
  }

  /// Where a result goes whose size is not known yet: `make` returns room for `count` elements.
  struct Room {
    void* context;
    void* (*make)(void* context, Index count);
  };

  /// The form above, for a type that is known only at run time. Returns the new offsets.
  [[nodiscard]] std::vector<Index> migrate_ragged(std::span<const Index> offsets,
                                                  std::span<const std::byte> values,
                                                  Index element_size, Room room) const;

 private:
  template <class T>
  static void* resize(void* context, Index count) {
    auto& values = *static_cast<std::vector<T>*>(context);
    values.resize(count);
    return values.data();
  }

  void migrate_flat(std::span<const std::byte> from, Index width, Index element_size,
                    Room room) const;

  std::shared_ptr<const detail::MigrationData> data_;
};

}  // namespace kinplace
