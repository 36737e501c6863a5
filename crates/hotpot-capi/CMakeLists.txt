# Builds hotpot's runtime with Cargo. Install it, or add this folder to a project: either way you get the
# targets hotpot::runtime (static) and hotpot::runtime_shared.

cmake_minimum_required(VERSION 3.20)

# A packaged crate has its own version, and one in a checkout has the workspace's.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/Cargo.toml" version_line REGEX "^version = " LIMIT_COUNT 1)
if(NOT version_line)
  file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../Cargo.toml" version_line REGEX "^version = " LIMIT_COUNT 1)
endif()
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(hotpot-runtime VERSION "${version}" DESCRIPTION "Loads the assets that hotpot cooks" LANGUAGES C)

find_program(HOTPOT_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(HOTPOT_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
set(HOTPOT_RUST_TARGET "" CACHE STRING "The Rust target to cross-compile for; empty for this machine")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(HOTPOT_RUNTIME_INSTALL "Install the header, the libraries and their packages" "${is_top_level}")

set(cargo_flags --release --locked --package hotpot-capi --target-dir "${HOTPOT_CARGO_TARGET_DIR}")
if(HOTPOT_RUST_TARGET)
  list(APPEND cargo_flags --target "${HOTPOT_RUST_TARGET}")
endif()
get_filename_component(built "${HOTPOT_CARGO_TARGET_DIR}/${HOTPOT_RUST_TARGET}/release" ABSOLUTE)

include(cmake/hotpot-runtime-targets.cmake)
hotpot_import_runtime("${CMAKE_CURRENT_LIST_DIR}/include" "${built}" "${built}")

add_custom_target(hotpot_runtime_cargo ALL
  COMMAND "${HOTPOT_CARGO}" build ${cargo_flags}
  BYPRODUCTS ${hotpot_archives} "${hotpot_shared}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}"
  USES_TERMINAL VERBATIM)
add_dependencies(hotpot::runtime hotpot_runtime_cargo)
add_dependencies(hotpot::runtime_shared hotpot_runtime_cargo)

if(HOTPOT_RUNTIME_INSTALL)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(hotpot-runtime-config-version.cmake COMPATIBILITY SameMinorVersion)
  list(TRANSFORM hotpot_system_libraries PREPEND "-l")
  list(JOIN hotpot_system_libraries " " private_libraries)
  configure_file(cmake/hotpot.pc.in hotpot.pc @ONLY)

  install(FILES include/hotpot.h DESTINATION include)
  install(FILES ${hotpot_archives} DESTINATION lib)
  install(PROGRAMS "${hotpot_shared}" DESTINATION "$<IF:$<BOOL:${WIN32}>,bin,lib>")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/hotpot.pc" DESTINATION lib/pkgconfig)
  install(FILES cmake/hotpot-runtime-config.cmake cmake/hotpot-runtime-targets.cmake
    "${CMAKE_CURRENT_BINARY_DIR}/hotpot-runtime-config-version.cmake"
    DESTINATION lib/cmake/hotpot-runtime)
endif()
