# Defines hotpot::runtime and hotpot::runtime_shared for libraries that Cargo built, and sets
# hotpot_archives, hotpot_shared and hotpot_system_libraries to what they consist of.
function(hotpot_import_runtime include_dir library_dir dll_dir)
  set(static "${library_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}hotpot_capi${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(shared "${library_dir}/libhotpot_capi${CMAKE_SHARED_LIBRARY_SUFFIX}")
  set(import "")
  # What Rust's standard library needs.
  if(WIN32)
    set(shared "${dll_dir}/hotpot_capi.dll")
    set(import "${library_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}hotpot_capi.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
    set(system kernel32 ntdll userenv ws2_32 dbghelp)
  elseif(APPLE)
    set(system iconv m)
  elseif(ANDROID)
    set(system dl log m)
  else()
    set(system pthread ${CMAKE_DL_LIBS} m)
  endif()

  add_library(hotpot::runtime STATIC IMPORTED GLOBAL)
  set_target_properties(hotpot::runtime PROPERTIES
    IMPORTED_LOCATION "${static}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
    INTERFACE_LINK_LIBRARIES "${system}")
  add_library(hotpot::runtime_shared SHARED IMPORTED GLOBAL)
  set_target_properties(hotpot::runtime_shared PROPERTIES
    IMPORTED_LOCATION "${shared}"
    IMPORTED_IMPLIB "${import}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")

  set(hotpot_archives "${static}" ${import} PARENT_SCOPE)
  set(hotpot_shared "${shared}" PARENT_SCOPE)
  set(hotpot_system_libraries ${system} PARENT_SCOPE)
endfunction()
