cmake_minimum_required(VERSION 3.20)
project(greeter C)

include(../../cmake/Hotpot.cmake)

add_executable(greeter main.c)
hotpot_add_assets(greeter MANIFEST hotpot.toml PLATFORM desktop)
install(TARGETS greeter)
