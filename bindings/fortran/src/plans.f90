! Machines and plans. A plan is an array that holds the node of each entity.
module kinplace_plans
  use kinplace_hierarchies, only: kinplace_hierarchy
  use kinplace_interop
  implicit none
  private
  public :: kinplace_machine_create, kinplace_read_machine, kinplace_node_count, &
    kinplace_make_plan, kinplace_replan, kinplace_score_plan, kinplace_read_plan, &
    kinplace_read_old_plan, kinplace_write_plan, kinplace_free

  integer, parameter, public :: kinplace_siblings = 0, kinplace_traffic = 1
  integer, parameter, public :: kinplace_fast = 0, kinplace_standard = 1, kinplace_best = 2
  integer, parameter, public :: kinplace_new_entity = -1, kinplace_lost_node = -2

  type, public :: kinplace_machine
    type(c_ptr) :: c = c_null_ptr
  end type

  type, bind(c), public :: kinplace_plan_options
    integer(c_size_t), private :: size = 72
    integer(c_int64_t) :: objective = kinplace_siblings, effort = kinplace_standard
    real(c_double) :: imbalance = 0.03_c_double, max_moved = 1
    integer(c_int64_t) :: seed = 0, threads = 0
    real(c_double) :: min_load = 0
    integer(c_int64_t) :: connected = 0
  end type

  type, bind(c), public :: kinplace_score
    integer(c_size_t), private :: size = 88
    real(c_double) :: splits = 0, strays = 0, traffic = 0, lower_bound = 0, max_load = 0, limit = 0
    integer(c_int64_t) :: balanced = 0, constraints_hold = 0
    real(c_double) :: min_load = 0
    integer(c_int64_t) :: disconnected_nodes = 0
  end type

  interface kinplace_free
    module procedure free_machine
  end interface

  type, bind(c) :: c_nodes
    integer(c_size_t) :: size
    type(c_ptr) :: names = c_null_ptr, speeds = c_null_ptr, memory = c_null_ptr, &
      gpus = c_null_ptr, hosts = c_null_ptr, tags = c_null_ptr
  end type

  abstract interface
    integer(c_int) function c_on_plan_file(path, hierarchy, machine, count, plan) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: hierarchy, machine
      integer(c_int32_t), value :: count
      integer(c_int32_t) :: plan(*)
    end function
  end interface

  procedure(c_free), bind(c, name='kinplace_machine_free') :: c_machine_free
  procedure(c_on_handle), bind(c, name='kinplace_node_count') :: c_node_count
  procedure(c_on_plan_file), bind(c, name='kinplace_read_plan') :: c_read_plan
  procedure(c_on_plan_file), bind(c, name='kinplace_read_old_plan') :: c_read_old_plan
  procedure(c_on_plan_file), bind(c, name='kinplace_write_plan') :: c_write_plan

  interface
    integer(c_int) function c_machine_create(count, nodes, machine) &
        bind(c, name='kinplace_machine_create')
      import
      integer(c_int32_t), value :: count
      type(c_nodes), intent(in) :: nodes
      type(c_ptr), intent(out) :: machine
    end function

    integer(c_int) function c_read_machine(path, machine) bind(c, name='kinplace_read_machine')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: machine
    end function

    integer(c_int) function c_make_plan(hierarchy, machine, options, count, plan) &
        bind(c, name='kinplace_make_plan')
      import
      type(c_ptr), value :: hierarchy, machine
      type(kinplace_plan_options), intent(in) :: options
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(inout) :: plan(*)
    end function

    integer(c_int) function c_replan(hierarchy, machine, options, count, plan, moved) &
        bind(c, name='kinplace_replan')
      import
      type(c_ptr), value :: hierarchy, machine
      type(kinplace_plan_options), intent(in) :: options
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(inout) :: plan(*)
      real(c_double), intent(inout) :: moved
    end function

    integer(c_int) function c_score(hierarchy, machine, options, count, plan, which, score) &
        bind(c, name='kinplace_score_weight')
      import
      type(c_ptr), value :: hierarchy, machine
      type(kinplace_plan_options), intent(in) :: options
      integer(c_int32_t), value :: count, which
      integer(c_int32_t), intent(in) :: plan(*)
      type(kinplace_score), intent(inout) :: score
    end function
  end interface

contains

  subroutine kinplace_machine_create(count, machine, status, names, speeds, memory, gpus, hosts, &
                                     tags)
    integer, intent(in) :: count
    type(kinplace_machine), intent(out) :: machine
    integer, intent(out) :: status
    character(*), intent(in), optional :: names(:), hosts(:), tags(:)
    real(c_double), intent(in), optional, contiguous, target :: speeds(:)
    integer(c_int64_t), intent(in), optional, contiguous, target :: memory(:)
    integer(c_int32_t), intent(in), optional, contiguous, target :: gpus(:)
    type(c_texts), target :: kept(3)
    type(c_nodes) :: nodes
    status = 0
    nodes%size = c_sizeof(nodes)
    call keep_texts(names, count, 'names', kept(1), nodes%names, status)
    call keep_texts(hosts, count, 'hosts', kept(2), nodes%hosts, status)
    call keep_texts(tags, count, 'tags', kept(3), nodes%tags, status)
    if (present(speeds)) call require_length(size(speeds), count, 'speeds', status)
    if (present(memory)) call require_length(size(memory), count, 'memory', status)
    if (present(gpus)) call require_length(size(gpus), count, 'gpus', status)
    if (status /= 0) return
    if (present(speeds) .and. count > 0) nodes%speeds = c_loc(speeds)
    if (present(memory) .and. count > 0) nodes%memory = c_loc(memory)
    if (present(gpus) .and. count > 0) nodes%gpus = c_loc(gpus)
    status = c_machine_create(count, nodes, machine%c)
  end subroutine

  subroutine kinplace_read_machine(path, machine, status)
    character(*), intent(in) :: path
    type(kinplace_machine), intent(out) :: machine
    integer, intent(out) :: status
    status = c_read_machine(c_text(path), machine%c)
  end subroutine

  integer function kinplace_node_count(machine)
    type(kinplace_machine), intent(in) :: machine
    kinplace_node_count = c_node_count(machine%c)
  end function

  subroutine kinplace_make_plan(hierarchy, machine, plan, status, options)
    type(kinplace_hierarchy), intent(in) :: hierarchy
    type(kinplace_machine), intent(in) :: machine
    integer(c_int32_t), intent(inout) :: plan(:)
    integer, intent(out) :: status
    type(kinplace_plan_options), intent(in), optional :: options
    status = c_make_plan(hierarchy%c, machine%c, or_defaults(options), size(plan), plan)
  end subroutine

  subroutine kinplace_replan(hierarchy, machine, plan, moved, status, options)
    type(kinplace_hierarchy), intent(in) :: hierarchy
    type(kinplace_machine), intent(in) :: machine
    integer(c_int32_t), intent(inout) :: plan(:)
    real(c_double), intent(out) :: moved
    integer, intent(out) :: status
    type(kinplace_plan_options), intent(in), optional :: options
    moved = 0
    status = c_replan(hierarchy%c, machine%c, or_defaults(options), size(plan), plan, moved)
  end subroutine

  ! The score has the loads of weight number `weight`, from 1, which is 1 by default.
  subroutine kinplace_score_plan(hierarchy, machine, plan, score, status, options, weight)
    type(kinplace_hierarchy), intent(in) :: hierarchy
    type(kinplace_machine), intent(in) :: machine
    integer(c_int32_t), intent(in) :: plan(:)
    type(kinplace_score), intent(out) :: score
    integer, intent(out) :: status
    type(kinplace_plan_options), intent(in), optional :: options
    integer, intent(in), optional :: weight
    integer(c_int32_t) :: which
    which = 0
    if (present(weight)) which = weight - 1
    status = c_score(hierarchy%c, machine%c, or_defaults(options), size(plan), plan, which, score)
  end subroutine

  subroutine kinplace_read_plan(path, hierarchy, machine, plan, status)
    character(*), intent(in) :: path
    type(kinplace_hierarchy), intent(in) :: hierarchy
    type(kinplace_machine), intent(in) :: machine
    integer(c_int32_t), intent(inout) :: plan(:)
    integer, intent(out) :: status
    status = c_read_plan(c_text(path), hierarchy%c, machine%c, size(plan), plan)
  end subroutine

  subroutine kinplace_read_old_plan(path, hierarchy, machine, plan, status)
    character(*), intent(in) :: path
    type(kinplace_hierarchy), intent(in) :: hierarchy
    type(kinplace_machine), intent(in) :: machine
    integer(c_int32_t), intent(inout) :: plan(:)
    integer, intent(out) :: status
    status = c_read_old_plan(c_text(path), hierarchy%c, machine%c, size(plan), plan)
  end subroutine

  subroutine kinplace_write_plan(path, hierarchy, machine, plan, status)
    character(*), intent(in) :: path
    type(kinplace_hierarchy), intent(in) :: hierarchy
    type(kinplace_machine), intent(in) :: machine
    integer(c_int32_t), intent(in) :: plan(:)
    integer, intent(out) :: status
    status = c_write_plan(c_text(path), hierarchy%c, machine%c, size(plan), plan)
  end subroutine

  type(kinplace_plan_options) function or_defaults(options)
    type(kinplace_plan_options), intent(in), optional :: options
    or_defaults = kinplace_plan_options()
    if (present(options)) or_defaults = options
  end function

  subroutine free_machine(machine)
    type(kinplace_machine), intent(inout) :: machine
    call release(machine%c, c_machine_free)
  end subroutine
end module
