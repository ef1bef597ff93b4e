# Part of perfmill's build, and also a project of its own that finds an installed perfmill.
cmake_minimum_required(VERSION 3.16)
project(perfmill-examples LANGUAGES C)

if(NOT TARGET perfmill::perfmill)
  find_package(perfmill 0.1 REQUIRED)
endif()

foreach(name top tree slice sql diff)
  add_executable(example-${name} ${name}.c)
  target_link_libraries(example-${name} PRIVATE perfmill::perfmill)
endforeach()
