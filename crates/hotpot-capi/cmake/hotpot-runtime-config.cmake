# What find_package(hotpot-runtime) reads. The installed tree may be moved.
if(NOT TARGET hotpot::runtime)
  include("${CMAKE_CURRENT_LIST_DIR}/hotpot-runtime-targets.cmake")
  get_filename_component(hotpot_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  hotpot_import_runtime("${hotpot_prefix}/include" "${hotpot_prefix}/lib" "${hotpot_prefix}/bin")
endif()
