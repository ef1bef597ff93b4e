pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ../src)
  target_compile_definitions(${name} PRIVATE STORED="${PROJECT_SOURCE_DIR}/examples/stored")
  target_link_libraries(${name} PRIVATE perfmill_static PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_options(out_of_memory_test PRIVATE
  -Wl,--wrap=malloc,--wrap=aligned_alloc,--wrap=vasprintf)

add_test(NAME end_to_end COMMAND /usr/bin/python3 -m pytest --numprocesses=auto
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(end_to_end PROPERTIES ENVIRONMENT PERFMILL_BUILD=${PROJECT_BINARY_DIR})

# Compiled in every build, so that it cannot rot; linked only where there is a libFuzzer.
add_library(fuzz_target OBJECT fuzz/target.c)
target_include_directories(fuzz_target PRIVATE ../include)
if(PERFMILL_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer $<TARGET_OBJECTS:fuzz_target>)
  target_link_libraries(fuzzer PRIVATE perfmill_static -fsanitize=fuzzer)
endif()
