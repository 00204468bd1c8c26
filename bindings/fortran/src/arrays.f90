! Graphs and hypergraphs from compressed sparse row arrays. Entities and offsets count from 1,
! unless `first` is 0. The offsets may have 32 or 64 bits. `weights` holds all `weight_count`
! weights of the first entity, then those of the second, and so on.
module kinplace_arrays
  use kinplace_hierarchies, only: kinplace_hierarchy
  use kinplace_interop
  implicit none
  private
  public :: kinplace_graph_from_csr, kinplace_hypergraph_from_csr

  interface kinplace_graph_from_csr
    module procedure graph_32, graph_64
  end interface

  interface kinplace_hypergraph_from_csr
    module procedure hypergraph_32, hypergraph_64
  end interface

  type, bind(c) :: c_csr_options
    integer(c_size_t) :: size
    type(c_ptr) :: weights = c_null_ptr
    integer(c_int64_t) :: weight_count = 1
    type(c_ptr) :: family_weights = c_null_ptr
    integer(c_int64_t) :: first = 1
  end type

  interface
    integer(c_int) function c_graph(count, offsets, length, neighbours, options, hierarchy) &
        bind(c, name='kinplace_graph_from_csr')
      import
      integer(c_int32_t), value :: count
      integer(c_int64_t), intent(in) :: offsets(*)
      integer(c_int64_t), value :: length
      integer(c_int32_t), intent(in) :: neighbours(*)
      type(c_csr_options), intent(in) :: options
      type(c_ptr), intent(out) :: hierarchy
    end function

    integer(c_int) function c_hypergraph(count, nets, offsets, length, members, options, &
                                         hierarchy) bind(c, name='kinplace_hypergraph_from_csr')
      import
      integer(c_int32_t), value :: count, nets
      integer(c_int64_t), intent(in) :: offsets(*)
      integer(c_int64_t), value :: length
      integer(c_int32_t), intent(in) :: members(*)
      type(c_csr_options), intent(in) :: options
      type(c_ptr), intent(out) :: hierarchy
    end function
  end interface

contains

  subroutine graph_64(offsets, neighbours, hierarchy, status, weights, weight_count, &
                      family_weights, first)
    integer(c_int64_t), intent(in) :: offsets(:)
    integer(c_int32_t), intent(in) :: neighbours(:)
    type(kinplace_hierarchy), intent(out) :: hierarchy
    integer, intent(out) :: status
    real(c_double), intent(in), optional, contiguous, target :: weights(:), family_weights(:)
    integer, intent(in), optional :: weight_count, first
    type(c_csr_options) :: given
    call gather(size(offsets) - 1, size(neighbours), given, status, weights, weight_count, &
                family_weights, first)
    if (status /= 0) return
    status = c_graph(size(offsets) - 1, offsets, size(neighbours, kind=c_int64_t), &
                     neighbours, given, hierarchy%c)
  end subroutine

  subroutine graph_32(offsets, neighbours, hierarchy, status, weights, weight_count, &
                      family_weights, first)
    integer(c_int32_t), intent(in) :: offsets(:)
    integer(c_int32_t), intent(in) :: neighbours(:)
    type(kinplace_hierarchy), intent(out) :: hierarchy
    integer, intent(out) :: status
    real(c_double), intent(in), optional, contiguous :: weights(:), family_weights(:)
    integer, intent(in), optional :: weight_count, first
    call graph_64(int(offsets, c_int64_t), neighbours, hierarchy, status, weights, &
                  weight_count, family_weights, first)
  end subroutine

  subroutine hypergraph_64(count, offsets, members, hierarchy, status, weights, weight_count, &
                           family_weights, first)
    integer, intent(in) :: count
    integer(c_int64_t), intent(in) :: offsets(:)
    integer(c_int32_t), intent(in) :: members(:)
    type(kinplace_hierarchy), intent(out) :: hierarchy
    integer, intent(out) :: status
    real(c_double), intent(in), optional, contiguous, target :: weights(:), family_weights(:)
    integer, intent(in), optional :: weight_count, first
    type(c_csr_options) :: given
    call gather(count, size(offsets) - 1, given, status, weights, weight_count, &
                family_weights, first)
    if (status /= 0) return
    status = c_hypergraph(count, size(offsets) - 1, offsets, size(members, kind=c_int64_t), &
                          members, given, hierarchy%c)
  end subroutine

  subroutine hypergraph_32(count, offsets, members, hierarchy, status, weights, weight_count, &
                           family_weights, first)
    integer, intent(in) :: count
    integer(c_int32_t), intent(in) :: offsets(:)
    integer(c_int32_t), intent(in) :: members(:)
    type(kinplace_hierarchy), intent(out) :: hierarchy
    integer, intent(out) :: status
    real(c_double), intent(in), optional, contiguous :: weights(:), family_weights(:)
    integer, intent(in), optional :: weight_count, first
    call hypergraph_64(count, int(offsets, c_int64_t), members, hierarchy, status, weights, &
                       weight_count, family_weights, first)
  end subroutine

  ! Checks the lengths of the optional arrays, which must be contiguous targets in the caller.
  subroutine gather(entities, families, given, status, weights, weight_count, family_weights, first)
    integer, intent(in) :: entities, families
    type(c_csr_options), intent(out) :: given
    integer, intent(out) :: status
    real(c_double), intent(in), optional, target :: weights(:), family_weights(:)
    integer, intent(in), optional :: weight_count, first
    status = 0
    given%size = c_sizeof(given)
    if (present(weight_count)) given%weight_count = weight_count
    if (present(first)) given%first = first
    if (present(weights)) then
      status = c_require_length(size(weights, kind=c_int64_t), entities * given%weight_count, &
                                c_text('weights'))
      if (size(weights) > 0) given%weights = c_loc(weights(1))
    end if
    if (present(family_weights)) then
      call require_length(size(family_weights), families, 'family_weights', status)
      if (size(family_weights) > 0) given%family_weights = c_loc(family_weights(1))
    end if
  end subroutine
end module
