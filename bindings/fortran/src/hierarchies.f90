module kinplace_hierarchies
  use kinplace_interop
  implicit none
  private
  public :: kinplace_builder_create, kinplace_add_links, kinplace_add_family, &
    kinplace_set_family_weight, kinplace_constrain, kinplace_build, kinplace_read_hierarchy, &
    kinplace_read_constraints, kinplace_entity_count, kinplace_entity_name, kinplace_free, &
    kinplace_add_weights, kinplace_weight_count

  ! Each handle exposes its C pointer, for programs that mix Fortran and C.
  type, public :: kinplace_builder
    type(c_ptr) :: c = c_null_ptr
  end type

  type, public :: kinplace_hierarchy
    type(c_ptr) :: c = c_null_ptr
  end type

  interface kinplace_free
    module procedure free_builder, free_hierarchy
  end interface

  type, bind(c) :: c_constraints
    integer(c_size_t) :: size
    integer(c_int64_t) :: memory
    type(c_ptr) :: pin, together, apart, needs
  end type

  type, bind(c) :: c_read_options
    integer(c_size_t) :: size
    type(c_ptr) :: format, id_column, parent_column, weight_column
    type(c_ptr) :: encoding, decimal, parent_separator
    integer(c_int64_t) :: literal = 0, further_weight_count = 0
    type(c_ptr) :: further_weight_columns = c_null_ptr
  end type

  procedure(c_free), bind(c, name='kinplace_builder_free') :: c_builder_free
  procedure(c_free), bind(c, name='kinplace_hierarchy_free') :: c_hierarchy_free
  procedure(c_on_handle), bind(c, name='kinplace_entity_count') :: c_entity_count
  procedure(c_on_handle), bind(c, name='kinplace_weight_count') :: c_weight_count

  interface
    integer(c_int) function c_builder_create(count, first, names, weights, builder) &
        bind(c, name='kinplace_builder_create')
      import
      integer(c_int32_t), value :: count, first
      type(c_ptr), value :: names, weights
      type(c_ptr), intent(out) :: builder
    end function

    integer(c_int) function c_add_weights(builder, name, count, weights) &
        bind(c, name='kinplace_add_weights')
      import
      type(c_ptr), value :: builder
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), value :: count
      real(c_double), intent(in) :: weights(*)
    end function

    integer(c_int) function c_add_links(builder, count, children, parents) &
        bind(c, name='kinplace_add_links')
      import
      type(c_ptr), value :: builder
      integer(c_int64_t), value :: count
      integer(c_int32_t), intent(in) :: children(*), parents(*)
    end function

    integer(c_int) function c_add_family(builder, count, members, weight) &
        bind(c, name='kinplace_add_family')
      import
      type(c_ptr), value :: builder
      integer(c_int64_t), value :: count
      integer(c_int32_t), intent(in) :: members(*)
      real(c_double), value :: weight
    end function

    integer(c_int) function c_set_family_weight(builder, parent, weight) &
        bind(c, name='kinplace_set_family_weight')
      import
      type(c_ptr), value :: builder
      integer(c_int32_t), value :: parent
      real(c_double), value :: weight
    end function

    integer(c_int) function c_constrain(builder, entity, constraints) &
        bind(c, name='kinplace_constrain')
      import
      type(c_ptr), value :: builder
      integer(c_int32_t), value :: entity
      type(c_constraints), intent(in) :: constraints
    end function

    integer(c_int) function c_build(builder, hierarchy) bind(c, name='kinplace_build')
      import
      type(c_ptr), value :: builder
      type(c_ptr), intent(out) :: hierarchy
    end function

    integer(c_int) function c_read_hierarchy(path, options, hierarchy) &
        bind(c, name='kinplace_read_hierarchy')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_read_options), intent(in) :: options
      type(c_ptr), intent(out) :: hierarchy
    end function

    integer(c_int) function c_read_constraints(path, hierarchy) &
        bind(c, name='kinplace_read_constraints')
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: hierarchy
    end function

    integer(c_int) function c_entity_name(hierarchy, entity, name, length) &
        bind(c, name='kinplace_entity_name')
      import
      type(c_ptr), value :: hierarchy
      integer(c_int32_t), value :: entity
      type(c_ptr), intent(inout) :: name
      integer(c_size_t), intent(inout) :: length
    end function
  end interface

contains

  subroutine kinplace_builder_create(count, builder, status, names, weights)
    integer, intent(in) :: count
    type(kinplace_builder), intent(out) :: builder
    integer, intent(out) :: status
    character(*), intent(in), optional :: names(:)
    real(c_double), intent(in), optional, contiguous, target :: weights(:)
    type(c_texts), target :: kept
    type(c_ptr) :: names_at, weights_at
    status = 0
    call keep_texts(names, count, 'names', kept, names_at, status)
    weights_at = c_null_ptr
    if (present(weights)) then
      call require_length(size(weights), count, 'weights', status)
      if (size(weights) > 0) weights_at = c_loc(weights)
    end if
    if (status == 0) status = c_builder_create(count, 1, names_at, weights_at, builder%c)
  end subroutine

  subroutine kinplace_add_weights(builder, weights, status, name)
    type(kinplace_builder), intent(in) :: builder
    real(c_double), intent(in) :: weights(:)
    integer, intent(out) :: status
    character(*), intent(in), optional :: name
    status = c_add_weights(builder%c, c_text(name), size(weights), weights)
  end subroutine

  subroutine kinplace_add_links(builder, children, parents, status)
    type(kinplace_builder), intent(in) :: builder
    integer(c_int32_t), intent(in) :: children(:), parents(:)
    integer, intent(out) :: status
    status = 0
    call require_length(size(parents), size(children), 'parents', status)
    if (status /= 0) return
    status = c_add_links(builder%c, size(children, kind=c_int64_t), children, parents)
  end subroutine

  subroutine kinplace_add_family(builder, members, weight, status)
    type(kinplace_builder), intent(in) :: builder
    integer(c_int32_t), intent(in) :: members(:)
    real(c_double), intent(in) :: weight
    integer, intent(out) :: status
    status = c_add_family(builder%c, size(members, kind=c_int64_t), members, weight)
  end subroutine

  subroutine kinplace_set_family_weight(builder, parent, weight, status)
    type(kinplace_builder), intent(in) :: builder
    integer, intent(in) :: parent
    real(c_double), intent(in) :: weight
    integer, intent(out) :: status
    status = c_set_family_weight(builder%c, parent, weight)
  end subroutine

  subroutine kinplace_constrain(builder, entity, status, memory, pin, together, apart, needs)
    type(kinplace_builder), intent(in) :: builder
    integer, intent(in) :: entity
    integer, intent(out) :: status
    integer(c_int64_t), intent(in), optional :: memory
    character(*), intent(in), optional :: pin, together, apart, needs
    character(kind=c_char), allocatable, target :: c_pin(:), c_together(:), c_apart(:), c_needs(:)
    type(c_constraints) :: given
    allocate (c_pin, source=c_text(pin))
    allocate (c_together, source=c_text(together))
    allocate (c_apart, source=c_text(apart))
    allocate (c_needs, source=c_text(needs))
    given = c_constraints(c_sizeof(given), 0, c_loc(c_pin), c_loc(c_together), c_loc(c_apart), &
                          c_loc(c_needs))
    if (present(memory)) given%memory = memory
    status = c_constrain(builder%c, entity, given)
  end subroutine

  subroutine kinplace_build(builder, hierarchy, status)
    type(kinplace_builder), intent(in) :: builder
    type(kinplace_hierarchy), intent(out) :: hierarchy
    integer, intent(out) :: status
    status = c_build(builder%c, hierarchy%c)
  end subroutine

  subroutine kinplace_read_hierarchy(path, hierarchy, status, format, id_column, parent_column, &
                                     weight_column, encoding, decimal, parent_separator, literal, &
                                     further_weight_columns)
    character(*), intent(in) :: path
    type(kinplace_hierarchy), intent(out) :: hierarchy
    integer, intent(out) :: status
    character(*), intent(in), optional :: format, id_column, parent_column, weight_column
    character(*), intent(in), optional :: encoding, decimal, parent_separator
    character(*), intent(in), optional :: further_weight_columns(:)
    logical, intent(in), optional :: literal
    character(kind=c_char), allocatable, target :: c_format(:), c_id(:), c_parent(:), c_weight(:)
    character(kind=c_char), allocatable, target :: c_encoding(:), c_decimal(:), c_separator(:)
    type(c_texts), target :: kept
    type(c_read_options) :: given
    allocate (c_format, source=c_text(format))
    allocate (c_id, source=c_text(id_column))
    allocate (c_parent, source=c_text(parent_column))
    allocate (c_weight, source=c_text(weight_column))
    allocate (c_encoding, source=c_text(encoding))
    allocate (c_decimal, source=c_text(decimal))
    allocate (c_separator, source=c_text(parent_separator))
    given = c_read_options(c_sizeof(given), c_loc(c_format), c_loc(c_id), c_loc(c_parent), &
                           c_loc(c_weight), c_loc(c_encoding), c_loc(c_decimal), &
                           c_loc(c_separator))
    if (present(literal)) given%literal = merge(1, 0, literal)
    if (present(further_weight_columns)) given%further_weight_count = size(further_weight_columns)
    status = 0
    call keep_texts(further_weight_columns, int(given%further_weight_count), &
                    'further_weight_columns', kept, given%further_weight_columns, status)
    status = c_read_hierarchy(c_text(path), given, hierarchy%c)
  end subroutine

  subroutine kinplace_read_constraints(path, hierarchy, status)
    character(*), intent(in) :: path
    type(kinplace_hierarchy), intent(in) :: hierarchy
    integer, intent(out) :: status
    status = c_read_constraints(c_text(path), hierarchy%c)
  end subroutine

  integer function kinplace_entity_count(hierarchy)
    type(kinplace_hierarchy), intent(in) :: hierarchy
    kinplace_entity_count = c_entity_count(hierarchy%c)
  end function

  integer function kinplace_weight_count(hierarchy)
    type(kinplace_hierarchy), intent(in) :: hierarchy
    kinplace_weight_count = c_weight_count(hierarchy%c)
  end function

  subroutine kinplace_entity_name(hierarchy, entity, name, status)
    type(kinplace_hierarchy), intent(in) :: hierarchy
    integer, intent(in) :: entity
    character(:), allocatable, intent(out) :: name
    integer, intent(out) :: status
    type(c_ptr) :: first
    integer(c_size_t) :: length
    first = c_null_ptr
    length = 0
    status = c_entity_name(hierarchy%c, entity - 1, first, length)
    name = text_at(first, length)
  end subroutine

  subroutine free_builder(builder)
    type(kinplace_builder), intent(inout) :: builder
    call release(builder%c, c_builder_free)
  end subroutine

  subroutine free_hierarchy(hierarchy)
    type(kinplace_hierarchy), intent(inout) :: hierarchy
    call release(hierarchy%c, c_hierarchy_free)
  end subroutine
end module
