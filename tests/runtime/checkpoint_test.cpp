#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <kinplace/runtime.hpp>

#include "checkpoint/format.hpp"
#include "kernels/support/gpus.hpp"
#include "world.hpp"

namespace kinplace::test::checkpoints {
namespace {

namespace fs = std::filesystem;
namespace format = detail::checkpoint;
using testing::AllOf;
using testing::HasSubstr;

template <class T>
constexpr bool is_savable =
    requires(CheckpointWriter writer, T value) { writer.write_value("", value); };
static_assert(is_savable<std::array<double, 3>> && !is_savable<const char*> &&
              !is_savable<std::string_view> && !is_savable<std::span<double>>);

// The saved problem. Entity i of n has the parent i / 2, and the neighbours i + 1 and i + 3.

EntityId id_of(Index i) {
  return (i - 2) * 3'000'000'019;
}

struct Part {
  /// Builds the entities [first, end) of n, with their links.
  Part(Index first, Index end, Index n) {
    for (Index i = first; i < end; ++i) {
      ids.push_back(id_of(i));
      if (i > 0) {
        parents.push_back({id_of(i), id_of(i / 2)});
      }
      neighbours.insert(neighbours.end(),
                        {{id_of(i), id_of((i + 3) % n)}, {id_of(i), id_of((i + 1) % n)}});
      flow.insert(flow.end(), {i + 0.5, -1.0 * i});
      dust.values.insert(dust.values.end(), i % 3, static_cast<std::int16_t>(i));
      dust.offsets.push_back(std::ssize(dust.values));
    }
  }

  /// Returns a share that grows with the rank, so that the first ones are small or empty.
  static Part uneven(MPI_Comm comm, Index n) {
    const Index rank = detail::rank_in(comm);
    const Index size = detail::size_of(comm);
    return {n * rank * rank / (size * size), n * (rank + 1) * (rank + 1) / (size * size), n};
  }

  [[nodiscard]] Distribution distribute(MPI_Comm comm) const {
    return {comm, ids, parents, neighbours};
  }

  std::vector<EntityId> ids;
  std::vector<Link> parents;
  std::vector<Link> neighbours;
  std::vector<double> flow;
  Ragged<std::int16_t> dust;
};

void save(MPI_Comm comm, const fs::path& path, Index n) {
  const Part part = Part::uneven(comm, n);
  const Distribution cells = part.distribute(comm);
  CheckpointWriter writer(cells, path);
  writer.write_field("flow", row_major(part.flow, std::ssize(part.ids), 2));
  writer.write_value("step", std::int32_t{41} + detail::rank_in(comm));
  writer.write_ragged("dust", part.dust);
  writer.commit();
}

void expect_restart(MPI_Comm comm, const fs::path& path, Index n) {
  const CheckpointReader reader(comm, path);
  const Distribution cells = reader.read_distribution();
  const Index count = std::ssize(cells.entities());
  Index end = 0;
  MPI_Scan(&count, &end, 1, MPI_INT64_T, MPI_SUM, comm);
  const Index size = detail::size_of(comm);
  EXPECT_TRUE(count == n / size || count == n / size + 1);
  EXPECT_TRUE(detail::rank_in(comm) < size - 1 || end == n);

  const Part expected(end - count, end, n);
  EXPECT_TRUE(std::ranges::equal(cells.entities(), expected.ids));
  EXPECT_TRUE(cells.parent_links() == expected.parents);
  EXPECT_TRUE(cells.neighbour_links() == expected.neighbours);
  std::vector<double> flow(2 * count);
  reader.read_field("flow", cells, row_major(flow, count, 2));
  EXPECT_TRUE(flow == expected.flow);
  const auto dust = reader.read_ragged<std::int16_t>("dust", cells);
  EXPECT_TRUE(dust.offsets == expected.dust.offsets && dust.values == expected.dust.values);
  EXPECT_EQ(reader.read_value<std::int32_t>("step"), 41);
}

void on_first(int ranks, const std::function<void(MPI_Comm)>& work) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() < ranks ? 0 : 1, 0, &part);
  if (world_rank() < ranks) {
    work(part);
  }
  MPI_Comm_free(&part);
  MPI_Barrier(MPI_COMM_WORLD);
}

std::string bytes_of(const fs::path& path) {
  std::string bytes(fs::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

template <class Error>
std::string message_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

constexpr Index sample_count = 5;
constexpr const char* sample = KINPLACE_CHECKPOINT_SAMPLE;

class Checkpoint : public testing::Test {
 protected:
  Checkpoint() {
    int process = getpid();
    MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
    folder = fs::temp_directory_path() / ("kinplace-checkpoint-" + std::to_string(process));
    path = folder / "run.ckpt";
    on_first(1, [&](MPI_Comm) { fs::create_directories(folder); });
  }

  ~Checkpoint() override {
    MPI_Barrier(MPI_COMM_WORLD);
    on_first(1, [&](MPI_Comm) { fs::remove_all(folder); });
  }

  /// Returns the error for a file of these bytes, after checking that the message names the file.
  [[nodiscard]] std::string refusal(const std::string& bytes,
                                    MPI_Comm comm = MPI_COMM_WORLD) const {
    const fs::path name = folder / std::to_string(comm == MPI_COMM_SELF ? world_rank() : -1);
    if (detail::rank_in(comm) == 0) {
      fs::remove(name);
      std::ofstream(name, std::ios::binary) << bytes;
    }
    MPI_Barrier(comm);
    std::string message =
        message_of<InputError>([&] { const CheckpointReader reader(comm, name); });
    EXPECT_THAT(message, HasSubstr(name.string()));
    MPI_Barrier(comm);
    return message;
  }

  [[nodiscard]] Index file_count() const {
    MPI_Barrier(MPI_COMM_WORLD);
    const Index count = std::distance(fs::directory_iterator(folder), {});
    MPI_Barrier(MPI_COMM_WORLD);
    return count;
  }

  fs::path folder;
  fs::path path;
};

TEST_F(Checkpoint, RestartsOnAnyNumberOfRanks) {
  for (const Index n : {0, 4, 101}) {
    save(MPI_COMM_WORLD, path, n);
    on_first(world_size() / 2, [&](MPI_Comm comm) { expect_restart(comm, path, n); });
    on_first((world_size() + 1) / 2, [&](MPI_Comm comm) { save(comm, path, n); });
    expect_restart(MPI_COMM_WORLD, path, n);
  }
}

TEST_F(Checkpoint, VersionOneIsReadAndIsWhatEveryRankCountWrites) {
  expect_restart(MPI_COMM_WORLD, sample, sample_count);
  save(MPI_COMM_WORLD, path, sample_count);
  EXPECT_TRUE(bytes_of(path) == bytes_of(sample));
}

TEST_F(Checkpoint, CarriesRowsLongerThanAChunkBetweenAnyLayoutsAndSkipsGhosts) {
  constexpr Index width = 100'000;
  const Index n = 3 * world_size() + 1;
  const Distribution before = Part::uneven(MPI_COMM_WORLD, n).distribute(MPI_COMM_WORLD);
  std::vector<EntityId> wide(before.row_count() * width);
  const auto columns = column_major(wide, before.row_count(), width);
  Ragged<EntityId> ragged;
  for (Index row = 0; row < std::ssize(before.entities()); ++row) {
    columns(row, width - 2) = before.entities()[row];
    ragged.values.insert(ragged.values.end(), row == 1 ? 2 * width : 1, before.entities()[row]);
    ragged.offsets.push_back(std::ssize(ragged.values));
  }
  CheckpointWriter writer(before, path);
  writer.write_field("wide", columns);
  writer.write_ragged("ragged", ragged);
  writer.commit();

  const CheckpointReader reader(MPI_COMM_WORLD, path);
  const Distribution after = reader.read_distribution();
  wide.assign(after.row_count() * width, 7);
  reader.read_field("wide", after, row_major(wide, after.row_count(), width));
  ragged = reader.read_ragged<EntityId>("ragged", after);
  for (Index row = 0; row < after.row_count(); ++row) {
    const bool is_ghost = row >= std::ssize(after.entities());
    EXPECT_EQ(wide[(row + 1) * width - 2], is_ghost ? 7 : after.entities()[row]);
    EXPECT_TRUE(is_ghost || ragged.values[ragged.offsets[row + 1] - 1] == after.entities()[row]);
  }
}

TEST_F(Checkpoint, TakesFieldsOnTheDistributionsGpu) {
  SKIP_WITHOUT_GPU();
  const Device gpu = Device::cuda();
  const CheckpointReader reader(MPI_COMM_WORLD, sample);
  Distribution cells = reader.read_distribution();
  cells.set_device(gpu);
  Buffer<double> flow(gpu, 2 * cells.row_count());
  reader.read_field("flow", cells, column_major(flow.view(), cells.row_count(), 2));
  CheckpointWriter writer(cells, path);
  writer.write_field("flow", column_major(flow.view(), cells.row_count(), 2));
  writer.write_value("step", 41);
  writer.write_ragged("dust", reader.read_ragged<std::int16_t>("dust", cells));
  writer.commit();
  EXPECT_TRUE(bytes_of(path) == bytes_of(sample));
}

TEST_F(Checkpoint, EveryFlippedByteAndEveryCutIsRefusedByName) {
  const std::string whole = bytes_of(sample);
  const auto expect_refused = [&](std::size_t at, MPI_Comm comm) {
    std::string flipped = whole;
    flipped[at] ^= static_cast<char>(1 << at % 8);
    EXPECT_THAT(refusal(flipped, comm), HasSubstr(at < 8 ? "no Kinplace" : "damaged")) << at;
    EXPECT_THAT(refusal(whole.substr(0, at), comm), HasSubstr(at == 0  ? "empty"
                                                              : at < 8 ? "no Kinplace"
                                                                       : "cut short"));
  };
  for (std::size_t at = world_rank(); at < whole.size(); at += world_size()) {
    expect_refused(at, MPI_COMM_SELF);
  }
  for (std::size_t at = 0; at < whole.size(); at += 37) {
    expect_refused(at, MPI_COMM_WORLD);
  }
  EXPECT_THAT(refusal(whole + "x"), HasSubstr("damaged"));
}

TEST_F(Checkpoint, SizesAreNotTrustedForHavingTheirChecksums) {
  const std::string whole = bytes_of(sample);
  format::Header header;
  std::memcpy(static_cast<void*>(&header), whole.data(), sizeof header);
  const auto resealed = [&](Index entities, std::size_t at, Index value) {
    std::string directory = whole.substr(header.directory_start);
    std::memcpy(&directory[at], &value, sizeof value);
    const format::Header made = format::make_header(entities, header.directory_start, directory);
    return std::string(reinterpret_cast<const char*>(&made), sizeof made) +
           whole.substr(sizeof made, header.directory_start - sizeof made) + directory;
  };
  for (const Index value : {Index{-1}, Index{0}, Index{1} << 40, INT64_MAX}) {
    EXPECT_THAT(refusal(resealed(value, 0, 1), MPI_COMM_SELF), HasSubstr("damaged"));
    // These are the offsets of kind, element size, width and size, for the parents and "flow".
    for (const std::size_t at : {49, 57, 65, 73, 147, 155, 163, 171}) {
      EXPECT_THAT(refusal(resealed(sample_count, at, value), MPI_COMM_SELF), HasSubstr("damaged"));
    }
  }
}

TEST_F(Checkpoint, RefusesNewerVersionsAndWhatIsNoFile) {
  std::array<std::int64_t, 7> header{0, 2};
  std::memcpy(header.data(), bytes_of(sample).data(), 8);
  header[6] = format::fingerprint(std::span(header).first(6));
  EXPECT_THAT(refusal({reinterpret_cast<const char*>(header.data()), sizeof header}),
              HasSubstr("format version 2"));
  const auto open = [](const fs::path& name) {
    return message_of<InputError>([&] { const CheckpointReader reader(MPI_COMM_WORLD, name); });
  };
  EXPECT_THAT(open(folder), HasSubstr("no regular file"));
  EXPECT_THAT(open(is_last_rank() ? path : fs::path(sample)), HasSubstr("run.ckpt: No such file"));
}

TEST_F(Checkpoint, AWrongRequestListsWhatIsThere) {
  const CheckpointReader reader(MPI_COMM_WORLD, sample);
  Distribution cells = reader.read_distribution();
  const Index count = std::ssize(cells.entities());
  std::vector<float> floats(4 * count);
  const auto lists = AllOf(HasSubstr("'flow' (a field of 2 x 8 bytes)"), HasSubstr("'step'"));
  for (const char* name : {"flow", "flo", ""}) {
    EXPECT_THAT(message_of<InputError>(
                    [&] { reader.read_field(name, cells, row_major(floats, count, 4)); }),
                lists);
  }
  EXPECT_THAT(message_of<InputError>([&] { (void)reader.read_ragged<int>("dust", cells); }), lists);
  EXPECT_THAT(message_of<InputError>([&] { (void)reader.read_value<double>("step"); }), lists);
  EXPECT_TRUE(reader.contains("dust") && !reader.contains("") && !reader.contains("time"));

  std::vector<double> flow(2 * count + 198);
  const Index rows = is_last_rank() ? count + 99 : count;
  EXPECT_THROW(reader.read_field("flow", cells, strided(flow, rows, 2, 2, 1)), ShapeError);
  const std::vector<EntityId> added(is_last_rank() ? 1 : 0, 99);
  (void)cells.change({.added = added});
  EXPECT_THAT(message_of<ShapeError>([&] { (void)reader.read_offsets("dust", cells); }),
              HasSubstr("before any change"));
}

TEST_F(Checkpoint, ABadArgumentOnOneRankReachesAllAndAddsNothing) {
  const Part part = Part::uneven(MPI_COMM_WORLD, sample_count);
  const Distribution cells = part.distribute(MPI_COMM_WORLD);
  EXPECT_THROW(CheckpointWriter(cells, folder), InputError);
  EXPECT_THROW(CheckpointWriter(cells, folder / "none" / "x"), InputError);
  CheckpointWriter writer(cells, path);
  writer.write_field("flow", row_major(part.flow, std::ssize(part.ids), 2));
  const std::vector<int> numbers(is_last_rank() ? 99 : part.ids.size());
  EXPECT_THROW(writer.write_field("numbers", numbers), ShapeError);
  Ragged<std::int16_t> dust = part.dust;
  dust.offsets.back() += is_last_rank() ? 1 : 0;
  EXPECT_THROW(writer.write_ragged("dust", dust), ShapeError);
  EXPECT_THROW(writer.write_value("flow", 1), InputError);
  EXPECT_THROW(writer.write_value("", 1), InputError);
  EXPECT_THROW(writer.write_value("large", std::array<char, 65537>{}), ShapeError);
  if (world_size() > 1) {
    EXPECT_THROW(writer.write_value(is_last_rank() ? "a" : "b", 1), ShapeError);
  }
  writer.write_value("step", 41);
  writer.write_ragged("dust", part.dust);
  writer.commit();
  EXPECT_THROW(writer.commit(), InputError);
  EXPECT_TRUE(bytes_of(path) == bytes_of(sample));
}

TEST_F(Checkpoint, AFailedOrKilledWriteLeavesTheLastOneAndNothingPilesUp) {
  save(MPI_COMM_WORLD, path, sample_count);
  on_first(1, [&](MPI_Comm) {
    std::ofstream(folder / ".run.ckpt.0123abcd.tmp") << "left by a killed job";
    std::ofstream(folder / ".run.ckpt.notes.tmp") << "the user's";
  });
  const Part part = Part::uneven(MPI_COMM_WORLD, 50);
  const Distribution cells = part.distribute(MPI_COMM_WORLD);
  CheckpointWriter writer(cells, path);
  expect_restart(MPI_COMM_WORLD, path, sample_count);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{is_last_rank() ? 100 : usual.rlim_cur, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const std::string message = message_of<OutputError>([&] { writer.write_field("ids", part.ids); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);

  EXPECT_THAT(message, HasSubstr("run.ckpt failed"));
  EXPECT_THROW(writer.commit(), InputError);
  EXPECT_TRUE(bytes_of(path) == bytes_of(sample));
  EXPECT_EQ(file_count(), 2);
}

TEST_F(Checkpoint, TakesPathsThatMpiWouldNot) {
  const fs::path deep = folder / std::string(200, 'd') / std::string(200, 'e');
  on_first(1, [&](MPI_Comm) { fs::create_directories(deep); });
  save(MPI_COMM_WORLD, deep / "12:30", 9);
  expect_restart(MPI_COMM_WORLD, deep / "12:30", 9);
}

}  // namespace
}  // namespace kinplace::test::checkpoints
