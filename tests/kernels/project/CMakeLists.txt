# A user's project, which knows nothing of the toolkit.
cmake_minimum_required(VERSION 3.25)
project(Features CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)

add_library(library STATIC ../library.cu)
add_executable(features ../features.cu)
target_compile_features(features PRIVATE cuda_std_17)
target_link_libraries(features PRIVATE library CUDA::cudart_static CUDA::cuda_driver)
set_target_properties(library features PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
