# Tests that call CUDA themselves: of the emulator, and of Kinplace beside a caller's own CUDA code.
add_executable(cuda_test planted.cu)
kinplace_add_folders(cuda_test cuda_test .)
target_compile_options(cuda_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
target_link_libraries(cuda_test PRIVATE kernels_test_support GTest::gtest_main CUDA::cudart)
set_target_properties(cuda_test PROPERTIES CUDA_ARCHITECTURES ${oldest_ptx}-virtual)
add_test(NAME emulated/cuda_test COMMAND ${emulate} $<TARGET_FILE:cuda_test> --gtest_brief=1)
