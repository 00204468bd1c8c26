// An interpreter of PTX. A kernel's text is decoded once, into instructions that each work on the
// 32 lanes of a warp. Where lanes branch apart, those that are furthest behind run first, so that
// they meet again. It takes a nanosecond or two for an instruction of a thread.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/emulator/memory.hpp"

namespace kinplace::emulator {

inline constexpr int lane_count = 32;
/// A set of lanes.
using Mask = std::uint32_t;
/// A register holds any type, extended to 64 bits, for each lane.
using Register = std::array<std::uint64_t, lane_count>;

template <class Visit>
void for_lanes(Mask lanes, Visit visit) {
  if (lanes == ~Mask{0}) {
    for (int lane = 0; lane < lane_count; ++lane) {
      visit(lane);
    }
    return;
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    visit(std::countr_zero(lanes));
  }
}

/// Variable i of a kernel lies at (i + 1) times this, in its own space and in the generic one.
inline constexpr Address variable_spacing = 1 << 20;

/// What the instructions of a warp work on.
struct WarpState {
  Register* registers = nullptr;
  std::span<Region> variables{};
  int first_thread = 0;
};

enum class Flow {
  onward,
  branch,
  exit,
  /// An instruction that all lanes of a warp must run together.
  collective,
  block_barrier,
  /// The acquiring load with which a block of a cooperative launch waits for all others.
  grid_barrier,
};

struct Instruction;
using Action = void (*)(const Instruction&, const WarpState&, Mask);

struct Instruction {
  Action action = nullptr;
  Flow flow = Flow::onward;
  /// The register of the predicate, or -1, and the value with which it lets the instruction run.
  int guard = -1;
  bool runs_if = true;
  /// The registers in the order of the text, with vectors spread out, or a branch's target.
  std::vector<int> operands{};
  /// An address is (register + offset) & address_mask.
  std::int64_t offset = 0;
  Address address_mask = ~Address{0};
  std::string_view text{};
};

/// The register that holds the carry of extended additions.
inline constexpr int carry_register = 0;

struct Variable {
  Space space = Space::unshared;
  std::size_t size = 0;
  bool is_per_thread = false;
};

struct Kernel {
  std::string name{};
  std::vector<Instruction> instructions{};
  /// The parameters come first.
  std::vector<Variable> variables{};
  std::size_t parameter_count = 0;
  int register_count = carry_register + 1;
  /// Constants and special registers, such as %tid.x, are held in registers too.
  std::map<std::uint64_t, int> constants{};
  std::map<std::string_view, int> specials{};
};

/// Decodes a kernel of a module, whose text must outlive it.
[[nodiscard]] Kernel read_kernel(std::string_view ptx, const std::string& name);

/// Sets the action and the flow of an instruction. An opcode that is not known is a fault.
void decode(std::string_view opcode, Instruction& instruction);

struct Launch {
  const Kernel* kernel = nullptr;
  unsigned blocks = 0;
  unsigned threads = 0;
  std::vector<std::vector<std::byte>> arguments{};
  bool is_cooperative = false;
};

void run(const Launch& launch);

/// Returns the parts of `text` between any of the separators, without the empty ones.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, const char* separators);

}  // namespace kinplace::emulator
