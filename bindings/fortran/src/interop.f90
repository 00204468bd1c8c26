! Private helpers that the other modules use to call the C API.
module kinplace_interop
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: all_ranks = -1

  ! An array of NUL-terminated strings for C, with the address of each.
  type :: c_texts
    character(kind=c_char), allocatable :: bytes(:)
    type(c_ptr), allocatable :: starts(:)
  end type

  type, bind(c) :: c_entities
    integer(c_size_t) :: size
    integer(c_int64_t) :: id_count = 0
    type(c_ptr) :: ids = c_null_ptr
    integer(c_int64_t) :: parent_link_count = 0
    type(c_ptr) :: parent_links = c_null_ptr
    integer(c_int64_t) :: neighbour_link_count = 0
    type(c_ptr) :: neighbour_links = c_null_ptr
  end type

  type, bind(c) :: kinplace_link
    integer(c_int64_t) :: from, to
  end type

  ! Call a procedure that is declared by an abstract interface in one place only: in the second,
  ! gfortran 12 forgets the value attributes.
  abstract interface
    subroutine c_free(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine

    integer(c_int) function c_on_handle(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
  end interface

  interface
    integer(c_int) function c_require_length(length, expected, name) &
        bind(c, name='kinplace_fortran_require_length')
      import
      integer(c_int64_t), value :: length, expected
      character(kind=c_char), intent(in) :: name(*)
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Converts to a C string without trailing blanks. An absent argument gives an empty string.
  pure function c_text(text)
    character(*), intent(in), optional :: text
    character(kind=c_char), allocatable :: c_text(:)
    integer :: i
    c_text = [c_null_char]
    if (present(text)) c_text = [(text(i:i), i=1, len_trim(text)), c_null_char]
  end function

  function text_at(first, length) result(text)
    type(c_ptr), intent(in) :: first
    integer(c_size_t), intent(in) :: length
    character(:), allocatable :: text
    character(kind=c_char), pointer :: bytes(:)
    allocate (character(length) :: text)
    if (length == 0) return
    call c_f_pointer(first, bytes, [length])
    text = transfer(bytes, text)
  end function

  ! Checks an array's length. It does nothing if `status` is set, so checks can be chained.
  subroutine require_length(length, expected, name, status)
    integer, intent(in) :: length, expected
    character(*), intent(in) :: name
    integer, intent(inout) :: status
    if (status /= 0) return
    status = c_require_length(int(length, c_int64_t), int(expected, c_int64_t), c_text(name))
  end subroutine

  ! Converts `count` optional strings to a C array, whose `address` is valid while `kept` lives.
  subroutine keep_texts(texts, count, name, kept, address, status)
    character(*), intent(in), optional :: texts(:)
    integer, intent(in) :: count
    character(*), intent(in) :: name
    type(c_texts), intent(out), target :: kept
    type(c_ptr), intent(out) :: address
    integer, intent(inout) :: status
    integer(c_int64_t) :: i, at
    address = c_null_ptr
    if (.not. present(texts)) return
    call require_length(size(texts), count, name, status)
    if (status /= 0 .or. count == 0) return
    allocate (kept%bytes(sum(len_trim(texts, c_int64_t) + 1)), kept%starts(count))
    at = 1
    do i = 1, count
      kept%bytes(at:at + len_trim(texts(i))) = c_text(texts(i))
      kept%starts(i) = c_loc(kept%bytes(at))
      at = at + len_trim(texts(i)) + 1
    end do
    address = c_loc(kept%starts)
  end subroutine

  ! Returns the C view of these arrays. They must be targets in the caller, so the addresses last.
  function entities_of(ids, parent_links, neighbour_links) result(entities)
    integer(c_int64_t), intent(in), target, optional :: ids(:)
    type(kinplace_link), intent(in), target, optional :: parent_links(:), neighbour_links(:)
    type(c_entities) :: entities
    entities%size = c_sizeof(entities)
    if (present(ids)) entities%id_count = size(ids)
    if (present(parent_links)) entities%parent_link_count = size(parent_links)
    if (present(neighbour_links)) entities%neighbour_link_count = size(neighbour_links)
    if (entities%id_count > 0) entities%ids = c_loc(ids(1))
    if (entities%parent_link_count > 0) entities%parent_links = c_loc(parent_links(1))
    if (entities%neighbour_link_count > 0) entities%neighbour_links = c_loc(neighbour_links(1))
  end function

  pure integer(c_int) function root_or_all(root)
    integer, intent(in), optional :: root
    root_or_all = all_ranks
    if (present(root)) root_or_all = root
  end function

  subroutine release(handle, free)
    type(c_ptr), intent(inout) :: handle
    procedure(c_free) :: free
    call free(handle)
    handle = c_null_ptr
  end subroutine
end module
