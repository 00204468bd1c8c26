module kinplace_checkpoints
  use mpi_f08, only: MPI_Comm
  use kinplace_distributions, only: kinplace_distribution
  use kinplace_fields
  use kinplace_interop
  implicit none
  private
  public :: kinplace_writer_create, kinplace_write_field, kinplace_write_ragged, &
    kinplace_write_value, kinplace_commit, kinplace_reader_create, kinplace_read_field, &
    kinplace_read_counts, kinplace_read_ragged, kinplace_read_value, kinplace_free

  type, public :: kinplace_writer
    type(c_ptr) :: c = c_null_ptr
  end type

  type, public :: kinplace_reader
    type(c_ptr) :: c = c_null_ptr
  end type

  interface kinplace_write_value
    module procedure write_real64, write_int64, write_int32
  end interface

  interface kinplace_reader_create
    module procedure create_reader, create_reader_f08
  end interface

  interface kinplace_read_value
    module procedure read_real64, read_int64, read_int32
  end interface

  interface kinplace_free
    module procedure free_writer, free_reader
  end interface

  abstract interface
    integer(c_int) function c_on_field(handle, name, field) bind(c)
      import
      type(c_ptr), value :: handle
      character(kind=c_char), intent(in) :: name(*)
      type(kinplace_field), value :: field
    end function
  end interface

  procedure(c_on_field), bind(c, name='kinplace_write_field') :: c_write_field
  procedure(c_on_field), bind(c, name='kinplace_read_field') :: c_read_field
  procedure(c_on_field), bind(c, name='kinplace_read_ragged') :: c_read_ragged
  procedure(c_on_handle), bind(c, name='kinplace_commit') :: c_commit
  procedure(c_free), bind(c, name='kinplace_writer_free') :: c_writer_free
  procedure(c_free), bind(c, name='kinplace_reader_free') :: c_reader_free

  interface
    integer(c_int) function c_writer_create(distribution, path, writer) &
        bind(c, name='kinplace_writer_create')
      import
      type(c_ptr), value :: distribution
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: writer
    end function

    integer(c_int) function c_write_ragged(writer, name, entity_count, counts, values) &
        bind(c, name='kinplace_write_ragged')
      import
      type(c_ptr), value :: writer
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: entity_count
      integer(c_int64_t), intent(in) :: counts(*)
      type(kinplace_field), value :: values
    end function

    integer(c_int) function c_reader_create(comm, path, reader, distribution) &
        bind(c, name='kinplace_fortran_reader_create')
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: reader, distribution
    end function

    integer(c_int) function c_read_counts(reader, name, entity_count, counts) &
        bind(c, name='kinplace_read_counts')
      import
      type(c_ptr), value :: reader
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: entity_count
      integer(c_int64_t), intent(inout) :: counts(*)
    end function

    integer(c_int) function c_write_value(handle, name, value, size) &
        bind(c, name='kinplace_write_value')
      import
      type(c_ptr), value :: handle, value
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
    end function

    integer(c_int) function c_read_value(handle, name, value, size) &
        bind(c, name='kinplace_read_value')
      import
      type(c_ptr), value :: handle, value
      character(kind=c_char), intent(in) :: name(*)
      integer(c_size_t), value :: size
    end function
  end interface

contains

  subroutine kinplace_writer_create(distribution, path, writer, status)
    type(kinplace_distribution), intent(in) :: distribution
    character(*), intent(in) :: path
    type(kinplace_writer), intent(out) :: writer
    integer, intent(out) :: status
    status = c_writer_create(distribution%c, c_text(path), writer%c)
  end subroutine

  subroutine kinplace_write_field(writer, name, values, status)
    type(kinplace_writer), intent(in) :: writer
    character(*), intent(in) :: name
    type(kinplace_field), value :: values
    integer, intent(out) :: status
    status = c_write_field(writer%c, c_text(name), values)
  end subroutine

  subroutine kinplace_write_ragged(writer, name, counts, values, status)
    type(kinplace_writer), intent(in) :: writer
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: counts(:)
    type(kinplace_field), value :: values
    integer, intent(out) :: status
    status = c_write_ragged(writer%c, c_text(name), size(counts, kind=c_int64_t), counts, values)
  end subroutine

  subroutine write_real64(writer, name, value, status)
    type(kinplace_writer), intent(in) :: writer
    character(*), intent(in) :: name
    real(c_double), intent(in), target :: value
    integer, intent(out) :: status
    status = c_write_value(writer%c, c_text(name), c_loc(value), c_sizeof(value))
  end subroutine

  subroutine write_int64(writer, name, value, status)
    type(kinplace_writer), intent(in) :: writer
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in), target :: value
    integer, intent(out) :: status
    status = c_write_value(writer%c, c_text(name), c_loc(value), c_sizeof(value))
  end subroutine

  subroutine write_int32(writer, name, value, status)
    type(kinplace_writer), intent(in) :: writer
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in), target :: value
    integer, intent(out) :: status
    status = c_write_value(writer%c, c_text(name), c_loc(value), c_sizeof(value))
  end subroutine

  subroutine kinplace_commit(writer, status)
    type(kinplace_writer), intent(in) :: writer
    integer, intent(out) :: status
    status = c_commit(writer%c)
  end subroutine

  subroutine create_reader(comm, path, reader, distribution, status)
    integer, intent(in) :: comm
    character(*), intent(in) :: path
    type(kinplace_reader), intent(out) :: reader
    type(kinplace_distribution), intent(out) :: distribution
    integer, intent(out) :: status
    status = c_reader_create(comm, c_text(path), reader%c, distribution%c)
  end subroutine

  subroutine create_reader_f08(comm, path, reader, distribution, status)
    type(MPI_Comm), intent(in) :: comm
    character(*), intent(in) :: path
    type(kinplace_reader), intent(out) :: reader
    type(kinplace_distribution), intent(out) :: distribution
    integer, intent(out) :: status
    call create_reader(comm%MPI_VAL, path, reader, distribution, status)
  end subroutine

  subroutine kinplace_read_field(reader, name, out, status)
    type(kinplace_reader), intent(in) :: reader
    character(*), intent(in) :: name
    type(kinplace_field), value :: out
    integer, intent(out) :: status
    status = c_read_field(reader%c, c_text(name), out)
  end subroutine

  subroutine kinplace_read_counts(reader, name, counts, status)
    type(kinplace_reader), intent(in) :: reader
    character(*), intent(in) :: name
    integer(c_int64_t), intent(inout) :: counts(:)
    integer, intent(out) :: status
    status = c_read_counts(reader%c, c_text(name), size(counts, kind=c_int64_t), counts)
  end subroutine

  subroutine kinplace_read_ragged(reader, name, out, status)
    type(kinplace_reader), intent(in) :: reader
    character(*), intent(in) :: name
    type(kinplace_field), value :: out
    integer, intent(out) :: status
    status = c_read_ragged(reader%c, c_text(name), out)
  end subroutine

  subroutine read_real64(reader, name, value, status)
    type(kinplace_reader), intent(in) :: reader
    character(*), intent(in) :: name
    real(c_double), intent(inout), target :: value
    integer, intent(out) :: status
    status = c_read_value(reader%c, c_text(name), c_loc(value), c_sizeof(value))
  end subroutine

  subroutine read_int64(reader, name, value, status)
    type(kinplace_reader), intent(in) :: reader
    character(*), intent(in) :: name
    integer(c_int64_t), intent(inout), target :: value
    integer, intent(out) :: status
    status = c_read_value(reader%c, c_text(name), c_loc(value), c_sizeof(value))
  end subroutine

  subroutine read_int32(reader, name, value, status)
    type(kinplace_reader), intent(in) :: reader
    character(*), intent(in) :: name
    integer(c_int32_t), intent(inout), target :: value
    integer, intent(out) :: status
    status = c_read_value(reader%c, c_text(name), c_loc(value), c_sizeof(value))
  end subroutine

  subroutine free_writer(writer)
    type(kinplace_writer), intent(inout) :: writer
    call release(writer%c, c_writer_free)
  end subroutine

  subroutine free_reader(reader)
    type(kinplace_reader), intent(inout) :: reader
    call release(reader%c, c_reader_free)
  end subroutine
end module
