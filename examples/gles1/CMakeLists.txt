# cmake -S examples/gles1 -B build && cmake --build build && build/chain
cmake_minimum_required(VERSION 3.20)
project(chain C)

include(../../crates/hotpot/cmake/Hotpot.cmake)
find_package(hotpot-runtime QUIET)
if(NOT hotpot-runtime_FOUND)
  add_subdirectory(../../crates/hotpot-capi hotpot-runtime)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(graphics REQUIRED IMPORTED_TARGET egl glesv1_cm x11)

add_executable(chain main.c screen.c)
target_compile_features(chain PRIVATE c_std_99)
target_link_libraries(chain PRIVATE hotpot::runtime PkgConfig::graphics)
hotpot_add_assets(chain MANIFEST hotpot.toml PLATFORM handheld)
