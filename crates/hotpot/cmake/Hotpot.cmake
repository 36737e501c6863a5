#[=======================================================================[.rst:
Hotpot
------

.. command:: hotpot_add_assets

  Cooks assets whenever ``<target>`` is built, puts them beside it, and installs them::

    hotpot_add_assets(<target> MANIFEST <path>
                      [PLATFORM <name>] [DESTINATION <folder>]
                      [INSTALL_DIR <folder>] [COMPONENT <name>] [OPTIONS <argument>...])

  ``MANIFEST``
    A ``hotpot.toml``, a ``Resources.xml`` or a folder, relative to the current source folder.
  ``PLATFORM``
    A platform in the manifest, or a preset. The default is ``desktop``.
  ``DESTINATION``
    The folder beside the executable that holds the assets. The default is ``assets``.
  ``INSTALL_DIR``
    Where the executable is installed. The default is ``CMAKE_INSTALL_BINDIR``, or ``bin``.
  ``COMPONENT``
    The component that installs the assets.
  ``OPTIONS``
    Further arguments for ``hotpot build``.

  A platform with ``pack = true`` also has its ``<platform>.hpak`` put beside the target, and installed.
  The target can include the generated ``<platform>.h``, ``<platform>.hpp`` or ``Resource.h``.
  ``HOTPOT_EXECUTABLE`` names the program; by default it is found on the path.
#]=======================================================================]

include_guard(GLOBAL)
cmake_policy(VERSION 3.20...3.31)

# Run as a script, this file keeps COPY equal to PACK. The copy gets its name only when it is whole, since a
# running game may have the old one mapped.
# PACK.copied describes the last copy, so that no one else's file of that name is replaced or removed.
if(CMAKE_SCRIPT_MODE_FILE)
  macro(describe_copy)
    file(SIZE "${COPY}" size)
    file(TIMESTAMP "${COPY}" time UTC)
    set(description "${size} ${time}")
  endmacro()
  if(EXISTS "${PACK}" AND EXISTS "${COPY}" AND NOT EXISTS "${PACK}.copied")
    execute_process(COMMAND "${CMAKE_COMMAND}" -E compare_files "${PACK}" "${COPY}" RESULT_VARIABLE differs)
    if(differs)
      message(FATAL_ERROR "${COPY}: hotpot did not write this file: move it away")
    endif()
  endif()
  if(EXISTS "${PACK}" AND "${PACK}" IS_NEWER_THAN "${COPY}")
    file(TOUCH "${PACK}.copied")
    execute_process(COMMAND "${CMAKE_COMMAND}" -E copy "${PACK}" "${COPY}.tmp" COMMAND_ERROR_IS_FATAL ANY)
    file(RENAME "${COPY}.tmp" "${COPY}")
    describe_copy()
    file(WRITE "${PACK}.copied" "${description}")
  elseif(NOT EXISTS "${PACK}" AND EXISTS "${PACK}.copied")
    file(READ "${PACK}.copied" recorded)
    if(EXISTS "${COPY}")
      describe_copy()
      if(recorded STREQUAL "" OR recorded STREQUAL description)
        file(REMOVE "${COPY}")
      endif()
    endif()
    file(REMOVE "${PACK}.copied")
  endif()
  return()
endif()

find_program(HOTPOT_EXECUTABLE hotpot DOC "The hotpot asset compiler" NO_CMAKE_FIND_ROOT_PATH)

function(hotpot_add_assets target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MANIFEST;PLATFORM;DESTINATION;INSTALL_DIR;COMPONENT" "OPTIONS")
  if(NOT HOTPOT_EXECUTABLE)
    message(FATAL_ERROR "hotpot was not found: put it on the path, or set HOTPOT_EXECUTABLE")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hotpot_add_assets: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_MANIFEST)
    message(FATAL_ERROR "hotpot_add_assets: MANIFEST is required")
  endif()
  if(NOT DEFINED arg_PLATFORM)
    set(arg_PLATFORM desktop)
  endif()
  if(NOT DEFINED arg_DESTINATION)
    set(arg_DESTINATION assets)
  endif()
  if(NOT DEFINED arg_INSTALL_DIR AND CMAKE_INSTALL_BINDIR)
    set(arg_INSTALL_DIR "${CMAKE_INSTALL_BINDIR}")
  elseif(NOT DEFINED arg_INSTALL_DIR)
    set(arg_INSTALL_DIR bin)
  endif()
  set(component "")
  if(DEFINED arg_COMPONENT)
    set(component COMPONENT "${arg_COMPONENT}")
  endif()

  cmake_path(ABSOLUTE_PATH arg_MANIFEST NORMALIZE)
  cmake_path(NORMAL_PATH arg_DESTINATION)
  if(arg_DESTINATION MATCHES "^[./]*$" OR IS_ABSOLUTE "${arg_DESTINATION}")
    message(FATAL_ERROR "hotpot_add_assets: DESTINATION is installed whole, so it must name a folder of its own")
  endif()
  string(MAKE_C_IDENTIFIER "${target}_${arg_DESTINATION}" cook)
  set(out "${CMAKE_CURRENT_BINARY_DIR}/hotpot/${cook}")
  set(assets "$<TARGET_FILE_DIR:${target}>/${arg_DESTINATION}")
  set(pack "$<TARGET_FILE_DIR:${target}>/${arg_PLATFORM}.hpak")

  # The command always runs: hotpot finds what is out of date, new files included, sooner than the build
  # tool could. It leaves an unchanged header alone, so nothing is compiled again without need.
  add_custom_target("${cook}"
    COMMAND "${HOTPOT_EXECUTABLE}" build "${arg_MANIFEST}" --platform "${arg_PLATFORM}"
            --out "${out}" --platform-dir "${assets}" ${arg_OPTIONS}
    COMMAND "${CMAKE_COMMAND}" "-DPACK=${out}/${arg_PLATFORM}.hpak" "-DCOPY=${pack}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    BYPRODUCTS "${out}/${arg_PLATFORM}.h" "${out}/${arg_PLATFORM}.hpp" "${out}/${arg_PLATFORM}/Resource.h"
    COMMENT "Cooking the assets of ${target}"
    VERBATIM)
  add_dependencies("${target}" "${cook}")
  target_include_directories("${target}" PRIVATE "${out}" "${out}/${arg_PLATFORM}")
  install(DIRECTORY "${assets}/" DESTINATION "${arg_INSTALL_DIR}/${arg_DESTINATION}" ${component})
  install(FILES "${pack}" DESTINATION "${arg_INSTALL_DIR}" OPTIONAL ${component})
endfunction()
