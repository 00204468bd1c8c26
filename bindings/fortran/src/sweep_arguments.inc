! Declares the arguments of a sweep in either direction.
type(kinplace_sweep), intent(in) :: sweep
type(kinplace_field), value :: out
integer, intent(out) :: status
real(c_double), intent(in), optional, contiguous, target :: matrices(:, :, :), scalars(:)
integer, intent(in), optional :: matrix_choice, choices(:), op
procedure(kinplace_on_ready), optional :: on_ready
