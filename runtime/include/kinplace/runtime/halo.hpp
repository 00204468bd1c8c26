// Halo exchange: each rank gets copies of the rows of its ghosts, which are the neighbours of its
// entities that other ranks own.
//
//   std::vector<double> heat(cells.row_count());  // the entities, then the ghosts
//   Halo halo(cells, heat);
//   halo.exchange();  // in every step
#pragma once

#include <memory>

#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

namespace detail {
class HaloExchange;
}

/// Updates the ghosts' rows of one field, whose memory must not move. Arguments are checked only on
/// construction, so an exchange waits only for neighbouring ranks, unless some rank's field is on a
/// GPU. Make a new Halo after the distribution has changed.
class Halo {
 public:
  /// Collective. `field` has rows for the entities and the ghosts. Throws ShapeError.
  Halo(const Distribution& distribution, AnyField field);
  Halo(Halo&& other) noexcept;
  Halo& operator=(Halo&& other) noexcept;
  ~Halo();

  /// Collective. Copies each ghost's row from the rank that owns it. Throws ShapeError if the
  /// distribution has changed.
  void exchange() {
    begin();
    wait();
  }

  /// These split exchange() in two, to overlap it with work. Between them the entities' rows may be
  /// read and written, but the ghosts' rows must not be touched.
  void begin();
  void wait();

 private:
  std::unique_ptr<detail::HaloExchange> exchange_;
};

}  // namespace kinplace
