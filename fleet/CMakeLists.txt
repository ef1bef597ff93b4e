# The command as one file that needs no libraries, for executors. fleet/bundle builds it.
add_executable(perfmill_standalone ../src/cli/main.c no_dlopen.c)
set_target_properties(perfmill_standalone PROPERTIES OUTPUT_NAME perfmill)
target_include_directories(perfmill_standalone PRIVATE ../include ../src)
add_dependencies(perfmill_standalone command_parts)
# As files, since the targets would bring their shared libraries along.
target_link_libraries(perfmill_standalone PRIVATE
  $<TARGET_FILE:command_parts> $<TARGET_FILE:perfmill_static> ${IBERTY}
  -Wl,--start-group ${LIBS_STATIC_LIBRARIES} ${CURSES_STATIC_LIBRARIES} m -Wl,--end-group)
target_link_options(perfmill_standalone PRIVATE -static -s -Wl,--wrap=dlopen)
