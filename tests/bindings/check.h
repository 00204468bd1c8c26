#ifndef KINPLACE_TESTS_CHECK_H
#define KINPLACE_TESTS_CHECK_H

#include <stdio.h>
#include <string.h>

#include <kinplace/kinplace.h>

static int failures = 0;

static void check_at(int holds, const char* what, int line) {
  if (!holds) {
    fprintf(stderr, "line %d: %s fails; last error: %s\n", line, what, kinplace_last_error());
    ++failures;
  }
}

#define CHECK(condition) check_at((condition) != 0, #condition, __LINE__)
#define OK(call) CHECK((call) == KINPLACE_OK && *kinplace_last_error() == '\0')
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(kinplace_last_error(), words))

#endif
