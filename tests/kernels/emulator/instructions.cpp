// The meaning of each opcode, after NVIDIA's "Parallel Thread Execution ISA". The table holds whole
// opcodes, so a rounding mode or any other modifier that it lacks is refused, and never ignored.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <type_traits>
#include <unordered_map>
#include <utility>

#include "kernels/emulator/kernel.hpp"

namespace kinplace::emulator {
namespace {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

template <class T>
T from_register(uint64_t bits) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
uint64_t to_register(T value) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else if constexpr (std::is_same_v<T, float>) {
    return std::isnan(value) ? 0x7fff'ffff : std::bit_cast<uint32_t>(value);  // a GPU's only NaN
  } else {
    return static_cast<uint64_t>(value);
  }
}

Register& operand(const Instruction& in, const WarpState& warp, std::size_t at) {
  return warp.registers[in.operands[at]];
}

/// Sets the first operand to Function of the others, which are read as its parameters' types.
template <class Function, class... Inputs>
void compute(const Instruction& in, const WarpState& warp, Mask lanes) {
  require(in.operands.size() == 1 + sizeof...(Inputs), "the emulator lacks this form");
  [&]<std::size_t... At>(std::index_sequence<At...>) {
    uint64_t* out = operand(in, warp, 0).data();
    const std::array inputs{operand(in, warp, At + 1).data()...};
    for_lanes(lanes, [=](int lane) {
      out[lane] = to_register(Function{}(from_register<Inputs>(inputs[At][lane])...));
    });
  }(std::index_sequence_for<Inputs...>{});
}

template <class Function, class Result, class... Inputs>
Action computing(Result (Function::* /*call*/)(Inputs...) const) {
  return compute<Function, Inputs...>;
}

/// Calls visit(lane, bytes) for each lane, with the checked memory at the address in operand `at`.
template <class Visit>
void for_places(const Instruction& in, const WarpState& warp, Mask lanes, std::size_t at,
                std::size_t bytes, Use use, Visit visit) {
  const Register& bases = operand(in, warp, at);
  Region* region = nullptr;
  for_lanes(lanes, [&](int lane) {
    const Address address = (bases[lane] + in.offset) & in.address_mask;
    require((address & (bytes - 1)) == 0, "an access is misaligned");
    if (region == nullptr || !region->holds(address, bytes)) {
      const std::size_t variable = address / variable_spacing - 1;
      region = variable < warp.variables.size() ? &warp.variables[variable] : &memory().at(address);
    }
    visit(lane, region->reach(address, bytes, use, warp.first_thread + lane));
  });
}

template <class T>
void load(const Instruction& in, const WarpState& warp, Mask lanes) {
  const std::size_t count = in.operands.size() - 1;
  for_places(in, warp, lanes, count, count * sizeof(T), Use::read, [&](int lane, std::byte* from) {
    for (std::size_t i = 0; i < count; ++i) {
      T value;
      std::memcpy(&value, from + i * sizeof(T), sizeof(T));
      operand(in, warp, i)[lane] = to_register(value);
    }
  });
}

template <class T>
void store(const Instruction& in, const WarpState& warp, Mask lanes) {
  const std::size_t count = in.operands.size() - 1;
  for_places(in, warp, lanes, 0, count * sizeof(T), Use::write, [&](int lane, std::byte* to) {
    for (std::size_t i = 0; i < count; ++i) {
      const T value = from_register<T>(operand(in, warp, i + 1)[lane]);
      std::memcpy(to + i * sizeof(T), &value, sizeof(T));
    }
  });
}

template <class T, class Function>
void update_atomically(const Instruction& in, const WarpState& warp, Mask lanes) {
  for_places(in, warp, lanes, 1, sizeof(T), Use::atomic, [&](int lane, std::byte* place) {
    T old;
    std::memcpy(&old, place, sizeof(T));
    const T updated = Function{}(old, from_register<T>(operand(in, warp, 2)[lane]));
    std::memcpy(place, &updated, sizeof(T));
    operand(in, warp, 0)[lane] = to_register(old);
  });
}

/// Adds or subtracts 64 bits of a longer number.
template <class Function, bool TakesCarry, bool GivesCarry>
void extend(const Instruction& in, const WarpState& warp, Mask lanes) {
  Register& carry = warp.registers[carry_register];
  for_lanes(lanes, [&](int lane) {
    const Unsigned128 right =
        Unsigned128{operand(in, warp, 2)[lane]} + (TakesCarry ? carry[lane] : 0);
    const Unsigned128 all = Function{}(Unsigned128{operand(in, warp, 1)[lane]}, right);
    operand(in, warp, 0)[lane] = static_cast<uint64_t>(all);
    carry[lane] = GivesCarry ? static_cast<uint64_t>(all >> 64) & 1 : carry[lane];
  });
}

/// Moves 64 bits whole, or to or from a pair of halves in braces.
void move_halves(const Instruction& in, const WarpState& warp, Mask lanes) {
  const bool splits = in.text.find('{') < in.text.find(',');
  for_lanes(lanes, [&](int lane) {
    const auto at = [&](std::size_t i) -> uint64_t& { return operand(in, warp, i)[lane]; };
    if (in.operands.size() == 2) {
      at(0) = at(1);
    } else if (splits) {
      at(0) = at(2);
      at(1) = at(2) >> 32;
    } else {
      at(0) = at(2) << 32 | static_cast<uint32_t>(at(1));
    }
  });
}

/// Gives each lane the value of the lane a distance above it, if that lies within its segment.
void shuffle_down(const Instruction& in, const WarpState& warp, Mask lanes) {
  const std::size_t first = in.operands.size() - 4;
  const Register values = operand(in, warp, first);
  for_lanes(lanes, [&](int lane) {
    const uint64_t limits = operand(in, warp, first + 2)[lane];
    const uint64_t segment = limits >> 8 & 31;
    const uint64_t source = lane + (operand(in, warp, first + 1)[lane] & 31);
    const bool is_inside = source <= ((lane & segment) | (limits & 31 & ~segment));
    operand(in, warp, first - 1)[lane] = is_inside ? 1 : 0;  // the predicate, if there is one
    operand(in, warp, 0)[lane] = values[is_inside ? source : lane];
  });
}

/// Computes d = a * b + c for an a of (8 Halves) x 4 and a b of 4 x 8, by fused steps in ascending
/// k. Lane 4 g + t holds a(8 h + g, t), b(t, g), and c(8 h + g, 2 t + e) for each half h and e < 2.
template <int Halves>
void multiply_matrices(const Instruction& in, const WarpState& warp, Mask lanes) {
  const auto value = [&](int at, int lane) {
    return from_register<double>(operand(in, warp, at)[lane]);
  };
  std::array<Register, std::size_t{2} * Halves> results{};
  for (int i = 0; i < 2 * Halves; ++i) {
    for_lanes(lanes, [&](int lane) {
      double sum = value(3 * Halves + 1 + i, lane);
      for (int k = 0; k < 4; ++k) {
        sum = std::fma(value(2 * Halves + i / 2, lane / 4 * 4 + k),
                       value(3 * Halves, (lane % 4 * 2 + i % 2) * 4 + k), sum);
      }
      results[i][lane] = to_register(sum);
    });
  }
  for (int i = 0; i < 2 * Halves; ++i) {
    operand(in, warp, i) = results[i];
  }
}

template <class T>
T divisor(T value) {
  require(value != 0, "an integer is divided by zero");
  return value;
}

class Opcodes {
 public:
  struct Meaning {
    Action action = nullptr;
    Flow flow = Flow::onward;
  };

  Opcodes() {
    add_control();
    add_predicates();
    add_accesses<int8_t>({"s8"});
    add_accesses<uint8_t>({"u8", "b8"});
    add_integers<int16_t, int32_t>("16");
    add_integers<int32_t, int64_t>("32");
    add_integers<int64_t, Int128>("64");
    add_floats<float>("f32");
    add_floats<double>("f64");
    add_conversions();
    add_extended();
  }

  [[nodiscard]] const Meaning* find(const std::string& opcode) const {
    const auto found = table_.find(opcode);
    return found == table_.end() ? nullptr : &found->second;
  }

 private:
  using Name = const std::string&;
  using Names = std::initializer_list<std::string>;

  [[gnu::noinline]] void add(const char* stem, Name type, Action action, Flow flow = Flow::onward) {
    table_[stem + type] = {action, flow};
  }

  template <class Function>
  void define(const char* stem, Name type, Function /*function*/) {
    add(stem, type, computing(&Function::operator()));
  }

  void add_control() {
    const Action nothing = [](const Instruction&, const WarpState&, Mask) {};
    add("bra", "", nothing, Flow::branch);
    add("ret", "", nothing, Flow::exit);
    add("bar.sync", "", nothing, Flow::block_barrier);
    add("barrier.sync", "", nothing, Flow::block_barrier);
    add("ld.acquire.u32", "", load<uint32_t>, Flow::grid_barrier);
    add("trap", "", [](auto&, auto&, Mask lanes) { require(lanes == 0, "the kernel traps"); });
    add(
        "bar.warp.sync", "", [](auto&, auto&, Mask) { card_clock.pass_warp_barrier(); },
        Flow::collective);
    add("shfl.sync.down.b32", "", shuffle_down, Flow::collective);
    const std::string doubles = ".row.col.f64.f64.f64.f64";
    add("mma.sync.aligned.m8n8k4", doubles, multiply_matrices<1>, Flow::collective);
    add("mma.sync.aligned.m16n8k4", doubles, multiply_matrices<2>, Flow::collective);
  }

  void add_predicates() {
    define("mov.pred", "", [](uint64_t a) { return a & 1; });
    define("not.pred", "", [](uint64_t a) { return ~a & 1; });
    define("and.pred", "", [](uint64_t a, uint64_t b) { return a & b & 1; });
    define("or.pred", "", [](uint64_t a, uint64_t b) { return (a | b) & 1; });
    define("xor.pred", "", [](uint64_t a, uint64_t b) { return (a ^ b) & 1; });
  }

  template <class T>
  void add_accesses(Names types) {
    for (Name type : types) {
      add("ld.", type, load<T>);
      add("st.", type, store<T>);
      define("mov.", type, [](uint64_t a) { return a; });
      define("selp.", type, [](uint64_t a, uint64_t b, uint64_t p) { return p != 0 ? a : b; });
    }
  }

  template <class T>
  void add_comparisons(Name type) {
    define("setp.eq.", type, [](T a, T b) { return a == b; });
    define("setp.ne.", type, [](T a, T b) { return a < b || a > b; });
    define("setp.lt.", type, [](T a, T b) { return a < b; });
    define("setp.le.", type, [](T a, T b) { return a <= b; });
    define("setp.gt.", type, [](T a, T b) { return a > b; });
    define("setp.ge.", type, [](T a, T b) { return a >= b; });
  }

  /// A register is cut to its type when it is read, so only the source's type matters.
  template <class T>
  void add_resizing(Name type) {
    for (const char* to :
         {"cvt.s64.", "cvt.u64.", "cvt.s32.", "cvt.u32.", "cvt.s16.", "cvt.u16."}) {
      define(to, type, [](T a) { return a; });
    }
  }

  /// Adds what depends on the sign. Results that wrap are computed in 64 unsigned bits.
  template <class T, class Wide>
  void add_integer(Name type) {
    static constexpr uint32_t width = 8 * sizeof(T);
    add_comparisons<T>(type);
    define("add.", type, [](uint64_t a, uint64_t b) { return a + b; });
    define("sub.", type, [](uint64_t a, uint64_t b) { return a - b; });
    define("mul.lo.", type, [](uint64_t a, uint64_t b) { return a * b; });
    define("mad.lo.", type, [](uint64_t a, uint64_t b, uint64_t c) { return a * b + c; });
    define("mul.hi.", type, [](T a, T b) { return static_cast<T>(Wide{a} * b >> width); });
    define("mul.wide.", type, [](T a, T b) { return Wide{a} * b; });
    define("div.", type, [](T a, T b) { return a / divisor(b); });
    define("rem.", type, [](T a, T b) { return a % divisor(b); });
    define("min.", type, [](T a, T b) { return std::min(a, b); });
    define("max.", type, [](T a, T b) { return std::max(a, b); });
    define("shr.", type, [](T a, uint32_t by) { return Wide{a} >> std::min(by, width); });
    add("atom.add.", type, update_atomically<std::make_unsigned_t<T>, std::plus<>>);
    add("atom.min.", type, update_atomically<T, std::decay_t<decltype(std::ranges::min)>>);
    add("atom.max.", type, update_atomically<T, std::decay_t<decltype(std::ranges::max)>>);
    add_resizing<T>(type);
    define("cvt.rn.f32.", type, [](T a) { return static_cast<float>(a); });
    define("cvt.rn.f64.", type, [](T a) { return static_cast<double>(a); });
  }

  template <class Signed, class Wide>
  void add_integers(Name width) {
    using T = std::make_unsigned_t<Signed>;
    const std::string bits = "b" + width;
    add_accesses<Signed>({"s" + width});
    add_accesses<T>({"u" + width, bits, "f" + width});
    add_integer<Signed, Wide>("s" + width);
    add_integer<T, std::conditional_t<sizeof(T) == 8, Unsigned128, uint64_t>>("u" + width);
    add_comparisons<T>(bits);
    define("neg.s", width, [](uint64_t a) { return -a; });
    define("abs.s", width, [](Signed a) { return a < 0 ? -Wide{a} : a; });
    define("not.", bits, [](uint64_t a) { return ~a; });
    define("and.", bits, [](uint64_t a, uint64_t b) { return a & b; });
    define("or.", bits, [](uint64_t a, uint64_t b) { return a | b; });
    define("xor.", bits, [](uint64_t a, uint64_t b) { return a ^ b; });
    define("shl.", bits, [](uint64_t a, uint32_t by) { return by < 64 ? a << by : 0; });
    define("shr.", bits, [](T a, uint32_t by) { return by < 64 ? uint64_t{a} >> by : 0; });
    define("clz.", bits, [](T a) { return std::countl_zero(a); });
    define("popc.", bits, [](T a) { return std::popcount(a); });
    define("bfe.u", width,
           [](T a, uint8_t at, uint8_t length) { return (a & field(at, length)) >> at % 64; });
    define("bfi.", bits, [](uint64_t part, uint64_t a, uint8_t at, uint8_t length) {
      return (a & ~field(at, length)) | (part << at % 64 & field(at, length));
    });
    add("atom.or.", bits, update_atomically<T, std::bit_or<>>);
  }

  static uint64_t field(int at, int length) {
    return at >= 64 ? 0 : static_cast<uint64_t>((Unsigned128{1} << std::min(length, 64)) - 1) << at;
  }

  template <class T>
  void add_floats(Name type) {
    add_comparisons<T>(type);
    define("setp.equ.", type, [](T a, T b) { return !(a < b || a > b); });
    define("setp.neu.", type, [](T a, T b) { return a != b; });
    define("setp.ltu.", type, [](T a, T b) { return !(a >= b); });
    define("setp.leu.", type, [](T a, T b) { return !(a > b); });
    define("setp.gtu.", type, [](T a, T b) { return !(a <= b); });
    define("setp.geu.", type, [](T a, T b) { return !(a < b); });
    define("setp.nan.", type, [](T a, T b) { return std::isunordered(a, b); });
    define("setp.num.", type, [](T a, T b) { return !std::isunordered(a, b); });
    // ptxas may fuse a product that has no ".rn" with a sum, so that form is left out.
    for (Name form : Names{type, "rn." + type}) {
      define("add.", form, [](T a, T b) { return a + b; });
      define("sub.", form, [](T a, T b) { return a - b; });
    }
    define("mul.rn.", type, [](T a, T b) { return a * b; });
    define("div.rn.", type, [](T a, T b) { return a / b; });
    define("fma.rn.", type, [](T a, T b, T c) { return std::fma(a, b, c); });
    define("sqrt.rn.", type, [](T a) { return std::sqrt(a); });
    define("abs.", type, [](T a) { return std::abs(a); });
    define("neg.", type, [](T a) { return -a; });
  }

  void add_conversions() {
    define("cvt.f64.f32", "", [](float a) { return double{a}; });
    define("cvt.rn.f32.f64", "", [](double a) { return static_cast<float>(a); });
    define("cvt.rzi.s64.f64", "", [](double a) {
      return std::abs(a) < 0x1p63 ? static_cast<int64_t>(a) : (a > 0 ? INT64_MAX : INT64_MIN);
    });
    add_resizing<int8_t>("s8");
    add_resizing<uint8_t>("u8");
    define("cvta.u64", "", [](uint64_t address) { return address; });
    add("mov.b64", "", move_halves);
  }

  void add_extended() {
    for (Name type : Names{"s64", "u64"}) {
      add("add.cc.", type, extend<std::plus<>, false, true>);
      add("addc.cc.", type, extend<std::plus<>, true, true>);
      add("addc.", type, extend<std::plus<>, true, false>);
      add("sub.cc.", type, extend<std::minus<>, false, true>);
      add("subc.cc.", type, extend<std::minus<>, true, true>);
      add("subc.", type, extend<std::minus<>, true, false>);
    }
  }

  std::unordered_map<std::string, Meaning> table_;
};

}  // namespace

void decode(std::string_view opcode, Instruction& instruction) {
  // Addresses tell their own space, the operands tell a vector's length, and nothing is cached.
  constexpr std::array<std::string_view, 12> needless{"global",   "shared", "local", "param",
                                                      "to",       "v2",     "v4",    "nc",
                                                      "volatile", "uni",    "gpu",   "release"};
  std::string bare;
  for (const std::string_view part : split(opcode, ".")) {
    if (std::ranges::count(needless, part) == 0) {
      bare.append(bare.empty() ? "" : ".").append(part);
    } else if (part == "shared") {
      instruction.address_mask = 0xffff'ffff;
    }
  }
  static const auto* const opcodes = new Opcodes;
  const Opcodes::Meaning* meaning = opcodes->find(bare);
  if (meaning == nullptr) {
    throw Fault("the emulator lacks " + std::string(opcode) + "; add it to instructions.cpp");
  }
  instruction.action = meaning->action;
  instruction.flow = meaning->flow;
}

}  // namespace kinplace::emulator
