# Man pages and completions, made from the commands' own tables by a program that is not installed.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "Building without man pages and completions; set CMAKE_CROSSCOMPILING_EMULATOR")
  return()
endif()

add_executable(write_manual main.c man.c bash.c zsh.c fish.c values.c)
target_link_libraries(write_manual PRIVATE command_parts)
# It runs once, so optimizing the whole library again for it would only slow the build.
target_compile_options(write_manual PRIVATE -fno-lto)
target_link_options(write_manual PRIVATE -fno-lto)

add_custom_command(OUTPUT perfmill.fish
  COMMAND ${CMAKE_COMMAND} -E rm -rf man1
  COMMAND ${CMAKE_COMMAND} -E make_directory man1
  COMMAND write_manual
  DEPENDS write_manual)
add_custom_target(manual ALL DEPENDS perfmill.fish)

set(made ${CMAKE_CURRENT_BINARY_DIR})
install(DIRECTORY ${made}/man1 TYPE MAN)
install(FILES ${made}/perfmill.bash RENAME perfmill
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${made}/perfmill.zsh RENAME _perfmill
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES ${made}/perfmill.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
