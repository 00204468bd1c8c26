# cmake -DNM=PROGRAM -DNAMES=LIST -DARCHIVES=LIST -DHEADERS=LIST -DPUBLIC=VERSION -DPRIVATE=VERSION
#       -DOUTPUT=FOLDER -P list_exports.cmake
#
# Writes the version script NAME.map for each archive. What the headers declare gets the version
# PUBLIC. The internal functions that another of the archives calls get PRIVATE, which names one
# release, so that libraries of two releases refuse to load together. All else is hidden.
cmake_minimum_required(VERSION 3.22)

# Sets `result` to the symbols of the archive whose type, as nm prints it, is one of these letters.
function(list_symbols result archive types)
  execute_process(COMMAND ${NM} --extern-only --portability ${archive} OUTPUT_VARIABLE table
                  ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" symbols "${table}")
  list(FILTER symbols INCLUDE REGEX "^[^ ]*kinplace[^ ]* [${types}]")
  list(TRANSFORM symbols REPLACE " .*" "")
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

# Sets `result` to the functions and the defined classes of this code. Only the declarations of a
# namespace start in the first column.
function(list_declared result code)
  string(REGEX MATCHALL "\n(class|struct) [^\n]*{|\n[A-Za-z][^\n(=]*\\(" names "${code}")
  list(TRANSFORM names REPLACE "^\n(class|struct) (nodiscard )?([A-Za-z0-9]+).*{$" "\\3")
  list(TRANSFORM names REPLACE "^.*[^A-Za-z0-9_]([A-Za-z0-9_]+)\\($" "\\1")
  list(FILTER names INCLUDE REGEX "^[A-Za-z0-9_]+$")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Sets `result` to a pattern for these names as C++ symbols spell them, each after its length.
function(mangled_pattern result)
  foreach(name ${ARGN})
    string(LENGTH ${name} length)
    list(APPEND spellings ${length}${name})
  endforeach()
  list(JOIN spellings "|" pattern)
  set(${result} "(${pattern})" PARENT_SCOPE)
endfunction()

function(format_version result version symbols rest)
  list(REMOVE_DUPLICATES symbols)
  list(REMOVE_ITEM symbols "")
  list(JOIN symbols ";\n    " lines)
  if(symbols)
    set(lines "  global:\n    ${lines};\n")
  endif()
  set(${result} "${version} {\n${lines}${rest}};\n" PARENT_SCOPE)
endfunction()

# The headers' inline code calls some functions in the namespace detail, which they declare too.
foreach(header ${HEADERS})
  file(READ ${header} code)
  string(REGEX REPLACE "[][;@]" "" code "${code}")  # lists use three of these, and the next step one
  string(REGEX REPLACE "(\nnamespace detail {\n[^\n]*\n)}|}  // namespace detail" "@" code "${code}")
  string(REGEX MATCHALL "\nnamespace detail {[^@]*" details "${code}")
  string(REGEX REPLACE "\nnamespace detail {[^@]*" "" code "${code}")
  list_declared(names "${code}")
  list(APPEND outer_names ${names})
  list_declared(names "${details}")
  list(APPEND detail_names ${names})
endforeach()
set(c_names ${outer_names})
list(FILTER c_names INCLUDE REGEX "^kinplace_")
list(FILTER outer_names EXCLUDE REGEX "^kinplace_")
mangled_pattern(outer ${outer_names})
mangled_pattern(detail ${detail_names})
list(JOIN c_names "|" c_pattern)
set(declared "^(${c_pattern})$|^_ZN[KOR]*8kinplace(${outer}|6detail${detail})")
# Weak symbols are inline code, of which a consumer has its own. The exceptions are the types that it
# catches, and the class templates in detail, which only the libraries instantiate.
set(declared_weak "^_ZT[IS]N8kinplace${outer}E$|^_ZNK?8kinplace6detail${detail}I")

# An archive calls only those before it.
list(REVERSE NAMES)
list(REVERSE ARCHIVES)
set(called "")
foreach(name archive IN ZIP_LISTS NAMES ARCHIVES)
  list_symbols(strong ${archive} BDRT)
  list_symbols(weak ${archive} VW)
  set(defined_elsewhere ${called})
  list(REMOVE_ITEM defined_elsewhere ${strong} ${weak})

  if(name STREQUAL fortran)
    # The compiler hides what a module keeps private, unless it is bound to a name of C.
    list(FILTER strong EXCLUDE REGEX "^kinplace_fortran_")
  else()
    list(FILTER strong INCLUDE REGEX "${declared}")
  endif()
  list(FILTER weak INCLUDE REGEX "${declared_weak}")
  set(private ${called})
  list(REMOVE_ITEM private ${defined_elsewhere} ${strong} ${weak})
  format_version(public_part ${PUBLIC} "${strong};${weak}" "  local: *;\n")
  format_version(private_part ${PRIVATE} "${private}" "")
  file(WRITE ${OUTPUT}/${name}.map "${public_part}${private_part}")

  list_symbols(undefined ${archive} U)
  list(APPEND called ${undefined})
endforeach()
