#include <functional>

#include "mpi/call.hpp"
#include "mpi/fields.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

namespace {

struct Results {
  void* value = nullptr;
  std::int64_t* entity = nullptr;
};

using Finish = std::function<void(Results)>;

void deliver(const ReduceReport& /*report*/, Results /*results*/) {}

template <class T>
void deliver(T value, Results results) {
  give_number(results.value, value);
}

template <class T>
void deliver(const BasicExtremum<T>& extremum, Results results) {
  give_number(results.value, extremum.value);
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
      values = number_input(from, "values");
      out = number_output(to);
      op = operation(choice);
    });
    values = call.first(values);
  }

  ConstNumberField values = Call::refused();
  NumberField out = Call::refused();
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

/// Returns what finishes a total, which the blocking form has already computed.
template <class T>
Finish to_finish(T found) {
  return [found](Results results) { deliver(found, results); };
}

// The blocking form of a total is not built from the other, because it is several times as fast.
enum class Form { blocking, nonblocking };

Finish start_total(Call& call, Form form, kinplace_field values, int op, int root) {
  ConstNumberField field = Call::refused();
  Op choice = Op::sum;
  call.check([&] {
    field = number_input(values, "values");
    choice = operation(op);
  });
  const TotalOptions options{chosen_root(root)};
  return call.run([&](Distribution& self) {
    return call.first(field).visit([&](auto view) {
      return form == Form::blocking ? to_finish(self.total(view, choice, options))
                                    : to_finish(self.begin_total(view, choice, options));
    });
  });
}

Finish start_dot(Call& call, Form form, kinplace_field x, kinplace_field y, int root) {
  ConstNumberField left = Call::refused();
  ConstNumberField right = Call::refused();
  call.check([&] {
    left = number_input(x, "x");
    right = number_input(y, "y");
    if (left.type != right.type) {
      throw ShapeError("x and y must hold the same type of number");
    }
  });
  const TotalOptions options{chosen_root(root)};
  return call.run([&](Distribution& self) {
    return call.first(left).visit([&]<class T>(MatrixView<const T> view) {
      return form == Form::blocking ? to_finish(self.dot(view, right.as<T>(), options))
                                    : to_finish(self.begin_dot(view, right.as<T>(), options));
    });
  });
}

Finish start_extremum(Call& call, Form form, kinplace_field values, int op, int root) {
  ConstNumberField field = Call::refused();
  call.check([&] {
    field = number_input(values, "values");
    require_range(op, KINPLACE_MIN, KINPLACE_MAX, "op");
  });
  const TotalOptions options{chosen_root(root)};
  const bool is_min = op == KINPLACE_MIN;
  return call.run([&](Distribution& self) {
    return call.first(field).visit([&](auto view) {
      if (form == Form::blocking) {
        return to_finish(is_min ? self.argmin(view, options) : self.argmax(view, options));
      }
      return to_finish(is_min ? self.begin_argmin(view, options)
                              : self.begin_argmax(view, options));
    });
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
                               int root, void* value) {
  return run_whole(distribution, {value}, start_total, Form::blocking, values, op, root);
}

kinplace_status kinplace_dot(kinplace_distribution* distribution, kinplace_field x,
                             kinplace_field y, int root, void* value) {
  return run_whole(distribution, {value}, start_dot, Form::blocking, x, y, root);
}

kinplace_status kinplace_extremum(kinplace_distribution* distribution, kinplace_field values,
                                  int op, int root, void* value, int64_t* entity) {
  return run_whole(distribution, {value, entity}, start_extremum, Form::blocking, values, op, root);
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
  return run_first_step(distribution, pending, start_total, Form::nonblocking, values, op, root);
}

kinplace_status kinplace_begin_dot(kinplace_distribution* distribution, kinplace_field x,
                                   kinplace_field y, int root, kinplace_pending** pending) {
  return run_first_step(distribution, pending, start_dot, Form::nonblocking, x, y, root);
}

kinplace_status kinplace_begin_extremum(kinplace_distribution* distribution, kinplace_field values,
                                        int op, int root, kinplace_pending** pending) {
  return run_first_step(distribution, pending, start_extremum, Form::nonblocking, values, op, root);
}

kinplace_status kinplace_wait(kinplace_pending** pending, void* value, int64_t* entity) {
  return guarded([&] {
    const std::unique_ptr<kinplace_pending> self(
        std::exchange(checked(pending, "pending"), nullptr));
    checked(self.get(), "pending").wait({value, entity});
  });
}
