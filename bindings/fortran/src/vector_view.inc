! Makes `field` a view of u(:), of any type.
integer(c_int64_t) :: top, last
top = lbound(u, 1, c_int64_t)
last = ubound(u, 1, c_int64_t)
field%rows = size(u, 1, c_int64_t)
field%element_size = storage_size(u) / 8
if (field%rows > 0) then
  field%data = c_loc(u(top))
  if (field%rows > 1) field%row_stride = distance(field%data, c_loc(u(top + 1)))
  call refuse_component(field, c_loc(u(last)), c_loc(u(last:last)))
end if
