/* Leaks are errors, except in programs that link MPI, which leaves much of its own behind. */

extern int MPI_Init(int*, char***) __attribute__((weak));

int __lsan_is_turned_off(void) {
  return MPI_Init != 0;
}
