! Makes `field` a view of u(:, :), of any type.
integer(c_int64_t) :: left, top, right, last
left = lbound(u, 1, c_int64_t)
top = lbound(u, 2, c_int64_t)
right = ubound(u, 1, c_int64_t)
last = ubound(u, 2, c_int64_t)
field%cols = size(u, 1, c_int64_t)
field%rows = size(u, 2, c_int64_t)
field%element_size = storage_size(u) / 8
field%col_stride = field%element_size
if (field%rows > 0 .and. field%cols > 0) then
  field%data = c_loc(u(left, top))
  if (field%cols > 1) field%col_stride = distance(field%data, c_loc(u(left + 1, top)))
  if (field%rows > 1) field%row_stride = distance(field%data, c_loc(u(left, top + 1)))
  call refuse_component(field, c_loc(u(right, last)), c_loc(u(right:right, last:last)))
end if
