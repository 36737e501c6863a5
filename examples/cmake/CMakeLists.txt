cmake_minimum_required(VERSION 3.20)
project(greeter C)

find_program(HOTPOT_EXECUTABLE hotpot REQUIRED)
execute_process(COMMAND "${HOTPOT_EXECUTABLE}" cmake -o "${PROJECT_BINARY_DIR}/Hotpot.cmake" COMMAND_ERROR_IS_FATAL ANY)
include("${PROJECT_BINARY_DIR}/Hotpot.cmake")

add_executable(greeter main.c)
hotpot_add_assets(greeter MANIFEST hotpot.toml PLATFORM desktop)
install(TARGETS greeter)
