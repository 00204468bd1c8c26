#include <gmock/gmock.h>

#include "scattered.hpp"

namespace kinplace::test {
namespace {

/// Returns a row of up to three copies of each id.
Ragged<EntityId> copies_of(const std::vector<EntityId>& ids) {
  Ragged<EntityId> rows;
  for (const EntityId id : ids) {
    rows.values.insert(rows.values.end(), id & 3, id);
    rows.offsets.push_back(std::ssize(rows.values));
  }
  return rows;
}

void expect_equal(const Ragged<EntityId>& found, const Ragged<EntityId>& expected) {
  EXPECT_EQ(found.offsets, expected.offsets);
  EXPECT_EQ(found.values, expected.values);
}

TEST(SendToOwners, GivesEachEntityItsRecordsInAnOrderThatIgnoresTheSenders) {
  const Scattered all(1, 40);
  const Distribution cells = all.distribute();
  std::vector<EntityId> ids;
  std::vector<std::uint8_t> records;
  for (int record = 255 - world_rank(); record >= 0; record -= world_size()) {
    ids.push_back(all.ids[record * record % 40]);
    records.push_back(record);
  }
  Ragged<std::uint8_t> expected;
  for (const EntityId id : cells.entities()) {
    for (int record = 0; record < 256; ++record) {
      expected.values.insert(expected.values.end(), all.ids[record * record % 40] == id, record);
    }
    expected.offsets.push_back(std::ssize(expected.values));
  }
  const Ragged<std::uint8_t> arrived = send_to_owners(cells, ids, records);
  EXPECT_EQ(arrived.offsets, expected.offsets);
  EXPECT_EQ(arrived.values, expected.values);

  ids[0] = is_last_rank() ? 5 : ids[0];
  EXPECT_THAT([&] { (void)send_to_owners(cells, ids, records); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("entity 5 is sent a record")));
  ids.resize(ids.size() - (is_last_rank() ? 1 : 0));
  EXPECT_THROW((void)send_to_owners(cells, ids, records), ShapeError);
}

TEST(WithGhosts, AppendsTheOwnersRowsAndReplacesOldOnes) {
  const Scattered all = Scattered(2, 200).link(2, 1, 200, 3);
  const Distribution cells = all.distribute();
  std::vector<EntityId> ids = all.own_ids();
  const Ragged<EntityId> once = with_ghosts(cells, copies_of(ids));
  ids.insert(ids.end(), cells.ghosts().begin(), cells.ghosts().end());
  expect_equal(once, copies_of(ids));
  expect_equal(with_ghosts(cells, once), once);
}

TEST(Gather, OrdersRowsByIdOnTheRootAndScatterUndoesIt) {
  const Scattered all = Scattered(3, 200).link(3, 1, 200, 3);
  const Distribution cells = all.distribute();
  const std::vector<EntityId> own = all.own_ids();
  std::vector<EntityId> sorted = is_last_rank() ? all.ids : std::vector<EntityId>();
  std::ranges::sort(sorted);
  const GatherOptions last{.root = world_size() - 1};
  EXPECT_EQ(gather(cells, own, last), sorted);
  EXPECT_EQ(scatter(cells, sorted, last), own);
  expect_equal(gather(cells, copies_of(own), last), copies_of(sorted));
  expect_equal(scatter(cells, copies_of(sorted), last), copies_of(own));

  const Index rows = std::ssize(sorted);
  std::vector<EntityId> whole(2 * rows);
  gather(cells, strided(own, std::ssize(own), 2, 1, 0), column_major(whole, rows, 2), last);
  EXPECT_THAT(std::span(whole).last(rows), testing::ElementsAreArray(sorted));
  std::vector<EntityId> field(2 * cells.row_count(), 7);
  scatter(cells, column_major(whole, rows, 2), row_major(field, cells.row_count(), 2), last);
  for (Index i = 0; i < std::ssize(field); ++i) {
    EXPECT_EQ(field[i], i / 2 < std::ssize(own) ? own[i / 2] : 7);
  }

  sorted.resize(sorted.size() / 2);
  EXPECT_THAT([&] { (void)scatter(cells, sorted, last); },
              testing::ThrowsMessage<ShapeError>(testing::HasSubstr("scatter has 100 values")));
  EXPECT_THROW((void)gather(cells, own, {.root = world_size()}), ShapeError);
}

}  // namespace
}  // namespace kinplace::test
