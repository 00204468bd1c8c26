// The bytes that a hierarchy is pickled as. They are its own arrays, which hold more than the
// public calls show, such as labels and the exact weights. Numbers are little-endian, and a list or
// a text follows its length, which has 64 bits. _pickles.py adds the version and a checksum.
#pragma once

#include "bindings.hpp"

namespace kinplace::python {

void bind_stored_form(nb::module_& module);

}  // namespace kinplace::python
