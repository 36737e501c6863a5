cmake_minimum_required(VERSION 3.20)
project(game C)

if(RUNTIME_SOURCE)
  add_subdirectory("${RUNTIME_SOURCE}" hotpot-runtime)
else()
  find_package(hotpot-runtime 0.1 REQUIRED)
endif()

add_executable(static_game game.c)
target_link_libraries(static_game PRIVATE hotpot::runtime)
add_executable(shared_game game.c)
target_link_libraries(shared_game PRIVATE hotpot::runtime_shared)
