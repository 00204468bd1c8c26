// Runs a launch: each block in turn, and in it each warp in turn from one barrier to the next.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <cxxabi.h>

#include "kernels/emulator/kernel.hpp"

namespace kinplace::emulator {
namespace {

/// Some lanes of a warp, and their next instruction.
struct Path {
  int next = 0;
  Mask lanes = 0;
};

class Warp {
 public:
  Warp(const Kernel& kernel, const WarpState& state, Mask lanes)
      : code_(kernel.instructions.data()), state_(state), all_(lanes), ready_{{0, lanes}} {}

  [[nodiscard]] const WarpState& state() const { return state_; }
  [[nodiscard]] const Instruction& instruction() const { return code_[path_.next]; }

  /// Runs until all lanes exit or reach a block's barrier, or some reach the grid's.
  Flow advance() {
    card_clock.start_warp();
    while (!ready_.empty()) {
      path_ = ready_.back();
      ready_.pop_back();
      const Flow flow = follow_path();
      if (flow == Flow::grid_barrier || (flow != Flow::onward && meet(flow))) {
        return flow;
      }
    }
    require(waiting_.lanes == 0, "only some threads of a warp reach a barrier");
    return Flow::exit;
  }

 private:
  /// Adds lanes to those that are ready, which are sorted so that the furthest behind come last.
  void schedule(Path path) {
    const auto place = std::ranges::lower_bound(ready_, path.next, std::greater{}, &Path::next);
    if (place != ready_.end() && place->next == path.next) {
      place->lanes |= path.lanes;
    } else if (path.lanes != 0) {
      ready_.insert(place, path);
    }
  }

  [[nodiscard]] Mask enabled(const Instruction& in) const {
    if (in.guard < 0) {
      return path_.lanes;
    }
    Mask set = 0;
    for_lanes(path_.lanes,
              [&](int lane) { set |= Mask(state_.registers[in.guard][lane] & 1) << lane; });
    return in.runs_if ? set : path_.lanes & ~set;
  }

  /// Runs the current path until it branches or catches up with another, or else returns the kind
  /// of barrier at which it stops.
  Flow follow_path() {
    const int rejoin = ready_.empty() ? -1 : ready_.back().next;
    for (; path_.next != rejoin; ++path_.next) {
      const Instruction& in = instruction();
      const Mask lanes = enabled(in);
      // A thread stops at a grid barrier once, and passes it when it is resumed.
      if (in.flow == Flow::grid_barrier) {
        is_at_grid_barrier_ = !is_at_grid_barrier_;
      }
      if (in.flow == Flow::onward || (in.flow == Flow::grid_barrier && !is_at_grid_barrier_)) {
        in.action(in, state_, lanes);
      } else if (in.flow == Flow::branch || in.flow == Flow::exit) {
        schedule({path_.next + 1, path_.lanes & ~lanes});
        schedule(in.flow == Flow::branch ? Path{in.operands[0], lanes} : Path{});
        return Flow::onward;
      } else if (in.flow != Flow::grid_barrier) {
        require(lanes == path_.lanes, "only some threads of a warp reach a barrier");
        return in.flow;
      } else {
        schedule(path_);
        return in.flow;
      }
    }
    schedule(path_);
    return Flow::onward;
  }

  /// Holds the current path until all lanes have come. Returns whether they wait for the block.
  bool meet(Flow flow) {
    require(waiting_.lanes == 0 || waiting_.next == path_.next,
            "the threads of a warp wait at different barriers");
    waiting_ = {path_.next, waiting_.lanes | path_.lanes};
    if (waiting_.lanes != all_) {
      return false;
    }
    instruction().action(instruction(), state_, all_);
    schedule({path_.next + 1, all_});
    waiting_ = {};
    return flow == Flow::block_barrier;
  }

  const Instruction* code_;
  WarpState state_;
  Mask all_;
  std::vector<Path> ready_;
  Path path_;
  Path waiting_;
  bool is_at_grid_barrier_ = false;
};

class Block {
 public:
  /// `registers` has the kernel's constants. `workspace` is the counter of the grid's barrier.
  Block(const Launch& launch, unsigned index, Register* registers, Address workspace)
      : launch_(launch), index_(index), workspace_(workspace) {
    const Kernel& kernel = *launch.kernel;
    for (const auto& [space, size, is_per_thread] : kernel.variables) {
      const std::size_t at = variables_.size();
      Region& region = variables_.emplace_back(space, (at + 1) * variable_spacing, size,
                                               is_per_thread, launch.threads);
      if (at < kernel.parameter_count) {
        std::ranges::copy(launch.arguments[at], region.reach(region.start(), size, Use::write));
      }
    }
    for (int first = 0; first < static_cast<int>(launch.threads); first += lane_count) {
      const int absent = std::max(0, first + lane_count - static_cast<int>(launch.threads));
      warps_.emplace_back(kernel, WarpState{registers, variables_, first}, ~Mask{0} >> absent);
      for (const auto& [name, at] : kernel.specials) {
        set_special(name, registers[at], first);
      }
      registers += kernel.register_count;
    }
  }

  /// Runs until the block exits, or waits for the grid. Returns which.
  Flow advance() {
    card_clock.start_block();
    for (;; card_clock.pass_block_barrier()) {
      const Flow first = advance(warps_[0]);
      if (first == Flow::grid_barrier) {
        return first;
      }
      for (Warp& warp : std::span(warps_).subspan(1)) {
        const Flow flow = advance(warp);
        if (flow != first ||
            (flow != Flow::exit && &warp.instruction() != &warps_[0].instruction())) {
          throw located("only some warps of a block reach a barrier", warp);
        }
      }
      if (first == Flow::exit) {
        return first;
      }
    }
  }

 private:
  Flow advance(Warp& warp) {
    try {
      return warp.advance();
    } catch (const Fault& fault) {
      throw located(fault.what(), warp);
    }
  }

  [[nodiscard]] Fault located(const std::string& cause, const Warp& warp) const {
    const std::string& name = launch_.kernel->name;
    const std::unique_ptr<char, void (*)(void*)> plain(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    return Fault(cause + "\n  at " + std::string(warp.instruction().text) + "\n  in warp " +
                 std::to_string(warp.state().first_thread / lane_count) + " of block " +
                 std::to_string(index_) + " of " + (plain ? plain.get() : name));
  }

  /// Launches have one dimension, so every y and z is the first of one.
  void set_special(std::string_view name, Register& lanes, int first_thread) const {
    const std::array<std::pair<std::string_view, std::uint64_t>, 12> values{
        {{"%tid.x", first_thread},
         {"%laneid", 0},
         {"%ntid.x", launch_.threads},
         {"%ctaid.x", index_},
         {"%nctaid.x", launch_.blocks},
         {"%tid.", 0},
         {"%ctaid.", 0},
         {"%ntid.", 1},
         {"%nctaid.", 1},
         {"WARP_SZ", lane_count},
         {"%envreg1", workspace_ >> 32},
         {"%envreg2", workspace_}}};
    const auto found =
        std::ranges::find_if(values, [&](auto& v) { return name.starts_with(v.first); });
    require(found != values.end(), "the emulator lacks a special register; add it to run.cpp");
    const bool counts_lanes = found < values.begin() + 2;
    for_lanes(~Mask{0}, [&](int lane) { lanes[lane] = found->second + (counts_lanes ? lane : 0); });
  }

  const Launch& launch_;
  unsigned index_;
  Address workspace_;
  std::vector<Region> variables_;
  std::vector<Warp> warps_;
};

/// Returns the registers of some warps, with the constants set. The next call reuses them.
Register* registers_for(const Kernel& kernel, std::size_t warps) {
  static auto& file = *new std::vector<Register>;
  file.resize(std::max(file.size(), warps * kernel.register_count));
  for (std::size_t warp = 0; warp < warps; ++warp) {
    for (const auto& [value, at] : kernel.constants) {
      file[warp * kernel.register_count + at].fill(value);
    }
  }
  return file.data();
}

/// Keeps all blocks at once, and runs each in turn to the grid's next barrier.
void run_together(const Launch& launch, std::size_t warps) {
  constexpr std::size_t workspace_bytes = 8;
  void* workspace = memory().allocate(workspace_bytes);
  const Address at = address_of(workspace);
  std::memset(memory().at(at).reach(at, workspace_bytes, Use::write), 0, workspace_bytes);
  Register* registers = registers_for(*launch.kernel, launch.blocks * warps);
  std::vector<Block> blocks;
  blocks.reserve(launch.blocks);
  for (unsigned index = 0; index < launch.blocks; ++index) {
    blocks.emplace_back(launch, index, registers + index * warps * launch.kernel->register_count,
                        at);
  }
  for (std::size_t waiting = blocks.size(); waiting > 0;) {
    card_clock.pass_grid_barrier();
    waiting = std::ranges::count_if(blocks, [](Block& one) { return one.advance() != Flow::exit; });
    require(waiting % blocks.size() == 0, "only some blocks reach the grid's barrier");
  }
  memory().remove(workspace);
}

}  // namespace

void run(const Launch& launch) {
  const std::size_t warps = (launch.threads + lane_count - 1) / lane_count;
  if (launch.is_cooperative) {
    run_together(launch, warps);
    return;
  }
  Register* registers = registers_for(*launch.kernel, warps);
  // Blocks run from the last to the first, which no kernel should be able to tell.
  for (unsigned index = launch.blocks; index-- > 0;) {
    require(Block(launch, index, registers, 0).advance() == Flow::exit,
            "a block waits for the others in a launch that is not cooperative");
  }
}

}  // namespace kinplace::emulator
