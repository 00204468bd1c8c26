# The extension module kinplace._core. pip builds it, as pyproject.toml says.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS src/module.cpp)
target_link_libraries(_core PRIVATE kinplace::kernels kinplace::partition)
target_compile_definitions(_core PRIVATE KINPLACE_VERSION="${PROJECT_VERSION}")
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
kinplace_add_folders(_core all src)

# nanobind's own sources, which are not written for our warnings.
target_compile_options(nanobind-static PRIVATE -w -Os)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD ${KINPLACE_UNITY} UNITY_BUILD_BATCH_SIZE 0)

install(TARGETS _core LIBRARY DESTINATION kinplace)
