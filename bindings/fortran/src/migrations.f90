module kinplace_migrations
  use kinplace_distributions, only: kinplace_distribution
  use kinplace_fields
  use kinplace_interop
  implicit none
  private
  public :: kinplace_change, kinplace_migrate_to, kinplace_rebalance, kinplace_moved, &
    kinplace_get_balance, kinplace_migrate, kinplace_migrate_ragged, kinplace_free

  type, public :: kinplace_migration
    type(c_ptr) :: c = c_null_ptr
  end type

  type, bind(c), public :: kinplace_rebalance_options
    integer(c_size_t), private :: size = 48
    real(c_double) :: imbalance = 0.03_c_double, steps = 100, move_cost = -1, speed = 1
    integer(c_int64_t) :: always = 0
  end type

  type, bind(c), public :: kinplace_pin
    integer(c_int64_t) :: entity, rank
  end type

  type, bind(c), public :: kinplace_membership
    integer(c_int64_t) :: entity, group
  end type

  type, public :: kinplace_balance_report
    real(c_double), allocatable :: imbalance(:)
    logical :: balanced = .false.
    character(:), allocatable :: cause
  end type

  type, bind(c) :: c_array
    integer(c_int64_t) :: count = 0
    type(c_ptr) :: first = c_null_ptr
  end type

  type, bind(c) :: c_constraints
    integer(c_size_t) :: size
    type(c_array) :: memory
    integer(c_int64_t) :: memory_cap = -1
    type(c_array) :: pins, together, apart
  end type

  type, bind(c) :: c_balance
    integer(c_size_t) :: size
    type(c_array) :: imbalance
    integer(c_int64_t) :: balanced
    type(c_ptr) :: cause
  end type

  type, bind(c) :: c_cleared
    integer(c_size_t) :: size
    integer(c_int64_t) :: parent_count
    type(c_ptr) :: parents
    integer(c_int64_t) :: neighbour_count
    type(c_ptr) :: neighbours
  end type

  interface kinplace_free
    module procedure free_migration
  end interface

  procedure(c_free), bind(c, name='kinplace_migration_free') :: c_migration_free

  interface
    integer(c_int) function c_change(distribution, removed_count, removed, added, cleared, &
                                     migration) bind(c, name='kinplace_change_and_clear')
      import
      type(c_ptr), value :: distribution, removed
      integer(c_int64_t), value :: removed_count
      type(c_entities), intent(in) :: added
      type(c_cleared), intent(in) :: cleared
      type(c_ptr), intent(out) :: migration
    end function

    integer(c_int) function c_migrate_to(distribution, count, ranks, migration) &
        bind(c, name='kinplace_migrate_to')
      import
      type(c_ptr), value :: distribution
      integer(c_int64_t), value :: count
      integer(c_int32_t), intent(in) :: ranks(*)
      type(c_ptr), intent(out) :: migration
    end function

    integer(c_int) function c_rebalance(distribution, costs, options, constraints, migration) &
        bind(c, name='kinplace_rebalance_constrained')
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: costs
      type(kinplace_rebalance_options), intent(in) :: options
      type(c_constraints), intent(in) :: constraints
      type(c_ptr), intent(out) :: migration
    end function

    integer(c_int) function c_get_balance(migration, report) bind(c, name='kinplace_get_balance')
      import
      type(c_ptr), value :: migration
      type(c_balance), intent(inout) :: report
    end function

    integer(c_int64_t) function c_moved(migration) bind(c, name='kinplace_moved')
      import
      type(c_ptr), value :: migration
    end function

    integer(c_int) function c_migrate(migration, values, out) bind(c, name='kinplace_migrate')
      import
      type(c_ptr), value :: migration
      type(kinplace_field), value :: values, out
    end function

    integer(c_int) function c_migrate_ragged(migration, entity_count, counts, values, out) &
        bind(c, name='kinplace_migrate_ragged')
      import
      type(c_ptr), value :: migration
      integer(c_int64_t), value :: entity_count
      integer(c_int64_t), intent(in) :: counts(*)
      type(kinplace_field), value :: values, out
    end function
  end interface

contains

  subroutine kinplace_change(distribution, migration, status, removed, added, parent_links, &
                             neighbour_links, cleared_parents, cleared_neighbours)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_migration), intent(out) :: migration
    integer, intent(out) :: status
    integer(c_int64_t), intent(in), optional, contiguous, target :: removed(:), added(:), &
      cleared_parents(:), cleared_neighbours(:)
    type(kinplace_link), intent(in), optional, contiguous, target :: parent_links(:), &
      neighbour_links(:)
    type(c_entities) :: gone, orphans, loners
    type(c_cleared) :: cleared
    gone = entities_of(removed)
    orphans = entities_of(cleared_parents)
    loners = entities_of(cleared_neighbours)
    cleared = c_cleared(c_sizeof(cleared), orphans%id_count, orphans%ids, loners%id_count, &
                        loners%ids)
    status = c_change(distribution%c, gone%id_count, gone%ids, &
                      entities_of(added, parent_links, neighbour_links), cleared, migration%c)
  end subroutine

  subroutine kinplace_migrate_to(distribution, ranks, migration, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int32_t), intent(in) :: ranks(:)
    type(kinplace_migration), intent(out) :: migration
    integer, intent(out) :: status
    status = c_migrate_to(distribution%c, size(ranks, kind=c_int64_t), ranks, migration%c)
  end subroutine

  subroutine kinplace_rebalance(distribution, costs, migration, status, options, memory, &
                                memory_cap, pins, together, apart)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: costs
    type(kinplace_migration), intent(out) :: migration
    integer, intent(out) :: status
    type(kinplace_rebalance_options), intent(in), optional :: options
    integer(c_int64_t), intent(in), optional, contiguous, target :: memory(:)
    integer(c_int64_t), intent(in), optional :: memory_cap
    type(kinplace_pin), intent(in), optional, contiguous, target :: pins(:)
    type(kinplace_membership), intent(in), optional, contiguous, target :: together(:), apart(:)
    type(kinplace_rebalance_options) :: given
    type(c_constraints) :: rules
    if (present(options)) given = options
    rules%size = c_sizeof(rules)
    if (present(memory_cap)) rules%memory_cap = memory_cap
    if (present(memory)) rules%memory%count = size(memory)
    if (present(pins)) rules%pins%count = size(pins)
    if (present(together)) rules%together%count = size(together)
    if (present(apart)) rules%apart%count = size(apart)
    if (rules%memory%count > 0) rules%memory%first = c_loc(memory(1))
    if (rules%pins%count > 0) rules%pins%first = c_loc(pins(1))
    if (rules%together%count > 0) rules%together%first = c_loc(together(1))
    if (rules%apart%count > 0) rules%apart%first = c_loc(apart(1))
    status = c_rebalance(distribution%c, costs, given, rules, migration%c)
  end subroutine

  subroutine kinplace_get_balance(migration, report, status)
    type(kinplace_migration), intent(in) :: migration
    type(kinplace_balance_report), intent(out) :: report
    integer, intent(out) :: status
    type(c_balance) :: found
    real(c_double), pointer :: imbalance(:)
    found%size = c_sizeof(found)
    status = c_get_balance(migration%c, found)
    if (status /= 0) return
    report%balanced = found%balanced /= 0
    report%cause = text_at(found%cause, strlen(found%cause))
    allocate (report%imbalance(found%imbalance%count))
    if (found%imbalance%count == 0) return
    call c_f_pointer(found%imbalance%first, imbalance, [found%imbalance%count])
    report%imbalance = imbalance
  end subroutine

  integer(c_int64_t) function kinplace_moved(migration)
    type(kinplace_migration), intent(in) :: migration
    kinplace_moved = c_moved(migration%c)
  end function

  subroutine kinplace_migrate(migration, values, out, status)
    type(kinplace_migration), intent(in) :: migration
    type(kinplace_field), value :: values, out
    integer, intent(out) :: status
    status = c_migrate(migration%c, values, out)
  end subroutine

  subroutine kinplace_migrate_ragged(migration, counts, values, out, status)
    type(kinplace_migration), intent(in) :: migration
    integer(c_int64_t), intent(in) :: counts(:)
    type(kinplace_field), value :: values, out
    integer, intent(out) :: status
    status = c_migrate_ragged(migration%c, size(counts, kind=c_int64_t), counts, values, out)
  end subroutine

  subroutine free_migration(migration)
    type(kinplace_migration), intent(inout) :: migration
    call release(migration%c, c_migration_free)
  end subroutine
end module
