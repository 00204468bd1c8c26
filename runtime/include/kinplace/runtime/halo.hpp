#pragma once

#include <memory>

#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

namespace detail {
class HaloExchange;
}

/// Keeps the ghosts' rows of one field up to date. All is checked once, here, so an exchange waits
/// for neighbouring ranks only. The field's memory must stay where it is. Make a new Halo after the
/// distribution has changed.
class Halo {
 public:
  /// Collective. `field` has rows for the entities and the ghosts. Throws ShapeError.
  Halo(const Distribution& distribution, AnyField field);
  Halo(Halo&& other) noexcept;
  Halo& operator=(Halo&& other) noexcept;
  ~Halo();

  /// Collective. Each ghost's row becomes a copy of its row on its own rank. Throws ShapeError if
  /// the distribution has changed.
  void exchange() {
    begin();
    wait();
  }

  /// The same in two steps. Between them the entities' rows are free to read and write, and the
  /// ghosts' rows must be left alone.
  void begin();
  void wait();

 private:
  std::unique_ptr<detail::HaloExchange> exchange_;
};

}  // namespace kinplace
