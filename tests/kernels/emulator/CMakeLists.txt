# One library answers to the names of the driver, the runtime and cuBLAS. scripts/gpu-emulate puts
# its folder first on the library path, so that programs and the CUDA module run on it unchanged.
set(folder ${PROJECT_BINARY_DIR}/tests/emulator)
set(runtime_name libcudart.so.${CUDAToolkit_VERSION_MAJOR})
set(cublas_name libcublas.so.${CUDAToolkit_VERSION_MAJOR})
if(CUDAToolkit_VERSION_MAJOR EQUAL 11)
  set(runtime_name libcudart.so.11.0)
endif()
file(CONFIGURE OUTPUT symbols.map CONTENT
     "${runtime_name} { global: cuda*; __cuda*; kinplace_*; local: *; };\n${cublas_name} { global: cublas*; };\n")

add_library(gpu_emulator MODULE)
kinplace_add_folders(gpu_emulator emulator .)
set_property(SOURCE instructions.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(gpu_emulator PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(gpu_emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(gpu_emulator PRIVATE -O2 -fvisibility-inlines-hidden)
target_link_libraries(gpu_emulator PRIVATE OpenBLAS::OpenBLAS)
target_link_options(gpu_emulator PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/symbols.map)
set_target_properties(gpu_emulator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
file(MAKE_DIRECTORY ${folder})
foreach(name libcuda.so.1 ${runtime_name} ${cublas_name})
  file(CREATE_LINK libgpu_emulator.so ${folder}/${name} SYMBOLIC)
endforeach()

add_subdirectory(test)
