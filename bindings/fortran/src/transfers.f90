! Finding entities, and sending data to them.
module kinplace_transfers
  use kinplace_distributions, only: kinplace_distribution
  use kinplace_fields
  use kinplace_interop
  implicit none
  private
  public :: kinplace_global_count, kinplace_row_of, kinplace_owner_of, kinplace_request_ghosts, &
    kinplace_send_to_owners, kinplace_record_count, kinplace_get_records, kinplace_gather, &
    kinplace_scatter, kinplace_gather_ragged, kinplace_scatter_ragged, kinplace_exchange_ragged, &
    kinplace_free

  type, public :: kinplace_records
    type(c_ptr) :: c = c_null_ptr
  end type

  interface kinplace_free
    module procedure free_records
  end interface

  abstract interface
    integer(c_int64_t) function c_count(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_look_up(distribution, count, ids, found) bind(c)
      import
      type(c_ptr), value :: distribution
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(in) :: ids(*)
      integer(c_int32_t), intent(inout) :: found(*)
    end function

    integer(c_int) function c_copy(distribution, values, out, root) bind(c)
      import
      type(c_ptr), value :: distribution
      type(kinplace_field), value :: values, out
      integer(c_int), value :: root
    end function

    integer(c_int) function c_copy_ragged(distribution, entity_count, counts, values, out, root) &
        bind(c)
      import
      type(c_ptr), value :: distribution
      integer(c_int64_t), value :: entity_count
      integer(c_int64_t), intent(in) :: counts(*)
      type(kinplace_field), value :: values, out
      integer(c_int), value :: root
    end function
  end interface

  procedure(c_count), bind(c, name='kinplace_global_count') :: c_global_count
  procedure(c_count), bind(c, name='kinplace_record_count') :: c_record_count
  procedure(c_look_up), bind(c, name='kinplace_row_of') :: c_row_of
  procedure(c_look_up), bind(c, name='kinplace_owner_of') :: c_owner_of
  procedure(c_look_up), bind(c, name='kinplace_request_ghosts') :: c_request_ghosts
  procedure(c_copy), bind(c, name='kinplace_gather') :: c_gather
  procedure(c_copy), bind(c, name='kinplace_scatter') :: c_scatter
  procedure(c_copy_ragged), bind(c, name='kinplace_gather_ragged') :: c_gather_ragged
  procedure(c_copy_ragged), bind(c, name='kinplace_scatter_ragged') :: c_scatter_ragged
  procedure(c_free), bind(c, name='kinplace_records_free') :: c_records_free

  interface
    integer(c_int) function c_send_to_owners(distribution, count, ids, values, records) &
        bind(c, name='kinplace_send_to_owners')
      import
      type(c_ptr), value :: distribution
      integer(c_int64_t), value :: count
      integer(c_int64_t), intent(in) :: ids(*)
      type(kinplace_field), value :: values
      type(c_ptr), intent(out) :: records
    end function

    integer(c_int) function c_get_records(records, entity_count, counts, out) &
        bind(c, name='kinplace_get_records')
      import
      type(c_ptr), value :: records
      integer(c_int64_t), value :: entity_count
      integer(c_int64_t), intent(inout) :: counts(*)
      type(kinplace_field), value :: out
    end function

    integer(c_int) function c_exchange_ragged(distribution, entity_count, counts, values, out) &
        bind(c, name='kinplace_exchange_ragged')
      import
      type(c_ptr), value :: distribution
      integer(c_int64_t), value :: entity_count
      integer(c_int64_t), intent(in) :: counts(*)
      type(kinplace_field), value :: values, out
    end function
  end interface

contains

  integer(c_int64_t) function kinplace_global_count(distribution)
    type(kinplace_distribution), intent(in) :: distribution
    kinplace_global_count = c_global_count(distribution%c)
  end function

  ! An id that is neither an entity nor a ghost of this rank gets the row 0.
  subroutine kinplace_row_of(distribution, ids, rows, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in) :: ids(:)
    integer(c_int32_t), allocatable, intent(out) :: rows(:)
    integer, intent(out) :: status
    allocate (rows(size(ids)), source=-1)
    status = c_row_of(distribution%c, size(ids, kind=c_int64_t), ids, rows)
    rows(:) = rows + 1
  end subroutine

  subroutine kinplace_owner_of(distribution, ids, ranks, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in) :: ids(:)
    integer(c_int32_t), allocatable, intent(out) :: ranks(:)
    integer, intent(out) :: status
    allocate (ranks(size(ids)), source=-1)
    status = c_owner_of(distribution%c, size(ids, kind=c_int64_t), ids, ranks)
  end subroutine

  subroutine kinplace_request_ghosts(distribution, ids, status, rows)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in) :: ids(:)
    integer, intent(out) :: status
    integer(c_int32_t), allocatable, intent(out), optional :: rows(:)
    integer(c_int32_t), allocatable :: found(:)
    allocate (found(size(ids)), source=-1)
    status = c_request_ghosts(distribution%c, size(ids, kind=c_int64_t), ids, found)
    if (present(rows)) rows = found + 1
  end subroutine

  subroutine kinplace_send_to_owners(distribution, ids, values, records, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in) :: ids(:)
    type(kinplace_field), value :: values
    type(kinplace_records), intent(out) :: records
    integer, intent(out) :: status
    status = c_send_to_owners(distribution%c, size(ids, kind=c_int64_t), ids, values, records%c)
  end subroutine

  integer(c_int64_t) function kinplace_record_count(records)
    type(kinplace_records), intent(in) :: records
    kinplace_record_count = c_record_count(records%c)
  end function

  subroutine kinplace_get_records(records, counts, out, status)
    type(kinplace_records), intent(in) :: records
    integer(c_int64_t), intent(inout) :: counts(:)
    type(kinplace_field), value :: out
    integer, intent(out) :: status
    status = c_get_records(records%c, size(counts, kind=c_int64_t), counts, out)
  end subroutine

  subroutine kinplace_gather(distribution, values, out, root, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values, out
    integer, intent(in) :: root
    integer, intent(out) :: status
    status = c_gather(distribution%c, values, out, root)
  end subroutine

  subroutine kinplace_scatter(distribution, values, out, root, status)
    type(kinplace_distribution), intent(in) :: distribution
    type(kinplace_field), value :: values, out
    integer, intent(in) :: root
    integer, intent(out) :: status
    status = c_scatter(distribution%c, values, out, root)
  end subroutine

  subroutine kinplace_gather_ragged(distribution, counts, values, out, root, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in) :: counts(:)
    type(kinplace_field), value :: values, out
    integer, intent(in) :: root
    integer, intent(out) :: status
    status = c_gather_ragged(distribution%c, size(counts, kind=c_int64_t), counts, values, out, &
                             root)
  end subroutine

  subroutine kinplace_scatter_ragged(distribution, counts, values, out, root, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in) :: counts(:)
    type(kinplace_field), value :: values, out
    integer, intent(in) :: root
    integer, intent(out) :: status
    status = c_scatter_ragged(distribution%c, size(counts, kind=c_int64_t), counts, values, out, &
                              root)
  end subroutine

  subroutine kinplace_exchange_ragged(distribution, counts, values, out, status)
    type(kinplace_distribution), intent(in) :: distribution
    integer(c_int64_t), intent(in) :: counts(:)
    type(kinplace_field), value :: values, out
    integer, intent(out) :: status
    status = c_exchange_ragged(distribution%c, size(counts, kind=c_int64_t), counts, values, out)
  end subroutine

  subroutine free_records(records)
    type(kinplace_records), intent(inout) :: records
    call release(records%c, c_records_free)
  end subroutine
end module
