// Operations run at every step, so ranks spend no round of messages on agreeing that their
// arguments are good. A rank with a bad one passes a field that the runtime refuses on all ranks,
// and only then do they exchange the true cause.
#include <exception>
#include <functional>

#include <kinplace/kernels/errors.hpp>

#include "mpi/fields.hpp"
#include "mpi/handles.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

namespace {

struct Results {
  double* value = nullptr;
  std::int64_t* entity = nullptr;
};

using Finish = std::function<void(Results)>;

/// The state of one collective operation on this rank, including any error in its arguments.
class Call {
 public:
  explicit Call(const kinplace_distribution* distribution)
      : shared_(checked(distribution, "distribution").shared) {}

  /// Runs `convert`, which validates the arguments, and saves any error for run().
  template <class Convert>
  void check(const Convert& convert) noexcept {
    try {
      convert();
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  /// Returns `view`, or after a failed check an invalid view that the runtime refuses on all ranks.
  template <class View>
  [[nodiscard]] View first(const View& view) const {
    return error_ ? View(refused()) : view;
  }

  /// Runs one step. On a ShapeError, all ranks throw any rank's saved error instead. Collective.
  template <class Step>
  auto run(const Step& step) const {
    try {
      return step(shared_->distribution);
    } catch (const ShapeError&) {
      collectively(shared_->comm(), [&] {
        if (error_) {
          std::rethrow_exception(error_);
        }
      });
      throw;
    }
  }

 private:
  static MatrixView<const double> refused() { return {{}, nullptr, -1, 1, 1, 1}; }

  std::shared_ptr<Shared> shared_;
  std::exception_ptr error_;
};

void deliver(const ReduceReport& /*report*/, Results /*results*/) {}

void deliver(double value, Results results) {
  give(results.value, value);
}

void deliver(const Extremum& extremum, Results results) {
  give(results.value, extremum.value);
  if (extremum.entity) {
    give(results.entity, *extremum.entity);
  }
}

template <class Result>
Finish to_finish(Pending<Result> begun) {
  return [pending = std::make_shared<Pending<Result>>(std::move(begun))](Results results) {
    if constexpr (std::is_void_v<Result>) {
      pending->wait();
    } else {
      deliver(pending->wait(), results);
    }
  };
}

struct Reduction {
  Reduction(Call& call, const kinplace_field& from, const kinplace_field& to, int choice) {
    call.check([&] {
      values = double_input(from, "values");
      out = double_output(to);
      op = operation(choice);
    });
    values = call.first(values);
  }

  MatrixView<const double> values;
  MatrixView<double> out;
  Op op = Op::sum;
};

Finish start_reduction(Call& call, kinplace_field values, kinplace_field out, int op) {
  const Reduction given(call, values, out, op);
  return call.run([&](Distribution& self) {
    return to_finish(self.begin_reduce_to_parents(given.values, given.out, given.op));
  });
}

Finish start_broadcast(Call& call, kinplace_field values, kinplace_field out) {
  AnyConstField from(nullptr, 0, 1);
  AnyField to(nullptr, 0, 1);
  call.check([&] {
    from = any_input(values, "values");
    to = any_output(out);
  });
  return call.run([&](Distribution& self) {
    return to_finish(self.begin_broadcast_to_children(call.first(from), to));
  });
}

Finish start_total(Call& call, kinplace_field values, int op, int root) {
  MatrixView<const double> view;
  Op choice = Op::sum;
  call.check([&] {
    view = double_input(values, "values");
    choice = operation(op);
  });
  return call.run([&](Distribution& self) {
    return to_finish(self.begin_total(call.first(view), choice, {chosen_root(root)}));
  });
}

Finish start_dot(Call& call, kinplace_field x, kinplace_field y, int root) {
  MatrixView<const double> left;
  MatrixView<const double> right;
  call.check([&] {
    left = double_input(x, "x");
    right = double_input(y, "y");
  });
  return call.run([&](Distribution& self) {
    return to_finish(self.begin_dot(call.first(left), right, {chosen_root(root)}));
  });
}

Finish start_extremum(Call& call, kinplace_field values, int op, int root) {
  MatrixView<const double> view;
  call.check([&] {
    view = double_input(values, "values");
    require_range(op, KINPLACE_MIN, KINPLACE_MAX, "op");
  });
  return call.run([&](Distribution& self) {
    return to_finish(op == KINPLACE_MIN ? self.begin_argmin(call.first(view), {chosen_root(root)})
                                        : self.begin_argmax(call.first(view), {chosen_root(root)}));
  });
}

}  // namespace

struct kinplace_pending {
  void wait(Results results) const {
    call.run([&](Distribution& /*self*/) { finish(results); });
  }

  Call call;
  Finish finish;
};

namespace {

template <class... Arguments>
kinplace_status run_whole(kinplace_distribution* distribution, Results results,
                          Finish (*start)(Call&, Arguments...), Arguments... arguments) {
  return guarded([&] {
    kinplace_pending pending{Call(distribution), {}};
    pending.finish = start(pending.call, arguments...);
    pending.wait(results);
  });
}

template <class... Arguments>
kinplace_status run_first_step(kinplace_distribution* distribution, kinplace_pending** pending,
                               Finish (*start)(Call&, Arguments...), Arguments... arguments) {
  return guarded(pending, [&] {
    auto made = std::make_unique<kinplace_pending>(Call(distribution), Finish{});
    made->call.check([&] { require_pointer(pending, "pending"); });
    made->finish = start(made->call, arguments...);
    if (pending == nullptr) {
      made->wait({});  // this throws, once the other ranks wait too
    }
    return made;
  });
}

}  // namespace

kinplace_status kinplace_reduce_to_parents(kinplace_distribution* distribution,
                                           kinplace_field values, kinplace_field out, int op) {
  return run_whole(distribution, {}, start_reduction, values, out, op);
}

kinplace_status kinplace_reduce_subtrees(kinplace_distribution* distribution, kinplace_field values,
                                         kinplace_field out, int op) {
  return guarded([&] {
    Call call(distribution);
    const Reduction given(call, values, out, op);
    call.run([&](Distribution& self) { self.reduce_subtrees(given.values, given.out, given.op); });
  });
}

kinplace_status kinplace_broadcast_to_children(kinplace_distribution* distribution,
                                               kinplace_field values, kinplace_field out) {
  return run_whole(distribution, {}, start_broadcast, values, out);
}

kinplace_status kinplace_total(kinplace_distribution* distribution, kinplace_field values, int op,
                               int root, double* value) {
  return run_whole(distribution, {value}, start_total, values, op, root);
}

kinplace_status kinplace_dot(kinplace_distribution* distribution, kinplace_field x,
                             kinplace_field y, int root, double* value) {
  return run_whole(distribution, {value}, start_dot, x, y, root);
}

kinplace_status kinplace_extremum(kinplace_distribution* distribution, kinplace_field values,
                                  int op, int root, double* value, int64_t* entity) {
  return run_whole(distribution, {value, entity}, start_extremum, values, op, root);
}

kinplace_status kinplace_begin_reduce_to_parents(kinplace_distribution* distribution,
                                                 kinplace_field values, kinplace_field out, int op,
                                                 kinplace_pending** pending) {
  return run_first_step(distribution, pending, start_reduction, values, out, op);
}

kinplace_status kinplace_begin_broadcast_to_children(kinplace_distribution* distribution,
                                                     kinplace_field values, kinplace_field out,
                                                     kinplace_pending** pending) {
  return run_first_step(distribution, pending, start_broadcast, values, out);
}

kinplace_status kinplace_begin_total(kinplace_distribution* distribution, kinplace_field values,
                                     int op, int root, kinplace_pending** pending) {
  return run_first_step(distribution, pending, start_total, values, op, root);
}

kinplace_status kinplace_begin_dot(kinplace_distribution* distribution, kinplace_field x,
                                   kinplace_field y, int root, kinplace_pending** pending) {
  return run_first_step(distribution, pending, start_dot, x, y, root);
}

kinplace_status kinplace_begin_extremum(kinplace_distribution* distribution, kinplace_field values,
                                        int op, int root, kinplace_pending** pending) {
  return run_first_step(distribution, pending, start_extremum, values, op, root);
}

kinplace_status kinplace_wait(kinplace_pending** pending, double* value, int64_t* entity) {
  return guarded([&] {
    const std::unique_ptr<kinplace_pending> self(
        std::exchange(checked(pending, "pending"), nullptr));
    checked(self.get(), "pending").wait({value, entity});
  });
}
