# Enables CUDA as KINPLACE_CUDA asks, and sets KINPLACE_HAS_CUDA. enable_language() cannot fail
# softly, so the toolkit is tried first.

set(KINPLACE_HAS_CUDA OFF)
string(TOUPPER "${KINPLACE_CUDA}" cuda_choice)
if(NOT cuda_choice STREQUAL "AUTO" AND NOT KINPLACE_CUDA)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(chooses_architectures ON)
  set(cuda_trial_flags -arch=compute_90)
endif()

# Sets `obstacle` to the reason why the back end cannot be built, or to nothing.
function(kinplace_find_cuda_obstacle obstacle)
  set(${obstacle} "" PARENT_SCOPE)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)  # a toolkit may have been installed since the last look
    include(CheckLanguage)
    check_language(CUDA)
  endif()
  if(NOT CMAKE_CUDA_COMPILER)
    set(${obstacle} "no working nvcc was found (put it on PATH, or set CUDACXX)" PARENT_SCOPE)
    return()
  endif()

  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND cuda_trial_flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  # An empty kernel behind the module's headers, compiled and linked as the module will be.
  set(trial ${PROJECT_BINARY_DIR}/CMakeFiles/cuda_trial)
  file(WRITE ${trial}.cu "#include <cublas_v2.h>\n#include <cuda/launches.hpp>\n__global__ void trial() {}\n")
  execute_process(
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++17 ${cuda_trial_flags} -I${PROJECT_SOURCE_DIR}/kernels/src
            -I${PROJECT_SOURCE_DIR}/kernels/interface
            -shared -Xcompiler=-fPIC ${trial}.cu -lcublas -o ${trial}.so
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    string(REGEX MATCH "[^\n]*(error|fatal|cannot)[^\n]*" first_error "${output}")
    set(${obstacle} "${CMAKE_CUDA_COMPILER} cannot build it; it needs CUDA 11.8 or later with cuBLAS (${first_error})"
        PARENT_SCOPE)
  endif()
endfunction()

if(NOT CMAKE_CUDA_COMPILER OR NOT KINPLACE_PROVEN_NVCC STREQUAL CMAKE_CUDA_COMPILER)
  kinplace_find_cuda_obstacle(cuda_obstacle)
  if(cuda_obstacle AND cuda_choice STREQUAL "AUTO")
    message(STATUS "Building without the CUDA back end: ${cuda_obstacle}")
    return()
  elseif(cuda_obstacle)
    message(FATAL_ERROR "KINPLACE_CUDA is ${KINPLACE_CUDA}, but ${cuda_obstacle}")
  endif()
endif()

# Machine code for V100, A100, H100 and B200, as far as the toolkit knows them, and PTX from which
# the driver compiles for other cards. CUDA 13 has dropped V100, and 12.8 was the first with B200.
if(chooses_architectures)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE known_architectures)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90)
  if(known_architectures MATCHES compute_70)
    set(CMAKE_CUDA_ARCHITECTURES 70 80-real 90)
  endif()
  if(known_architectures MATCHES compute_100)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real)
  endif()
endif()

enable_language(CUDA)
set(KINPLACE_PROVEN_NVCC ${CMAKE_CUDA_COMPILER} CACHE INTERNAL "The nvcc that passed the trial")
find_package(CUDAToolkit)
if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cudart)
  if(NOT cuda_choice STREQUAL "AUTO")
    message(FATAL_ERROR "KINPLACE_CUDA is ${KINPLACE_CUDA}, but CMake cannot find cuBLAS")
  endif()
  message(STATUS "Building without the CUDA back end: CMake cannot find cuBLAS")
  return()
endif()

set(KINPLACE_HAS_CUDA ON)
message(STATUS "Building the CUDA back end with CUDA ${CUDAToolkit_VERSION}")
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)  # it lies beside cuBLAS, which is shared in any case
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)

# As on the CPU, the compiler may fuse nothing. A spilled register is a warning. The PTX stays plain
# text, which scripts/gpu-emulate reads.
set(cuda_flags -fmad=false -Xptxas=--warn-on-spills -Xfatbin=--compress=false
               -Wno-deprecated-gpu-targets)
if(KINPLACE_WERROR)
  list(APPEND cuda_flags -Werror=all-warnings)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
