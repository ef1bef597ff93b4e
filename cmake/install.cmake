# What cmake --install installs, apart from the man pages and completions of manual/.
include(CMakePackageConfigHelpers)

install(TARGETS perfmill)
install(TARGETS ${drop_ins} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/perfmill/compat)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md ARCHITECTURE.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN stored EXCLUDE)

set_target_properties(perfmill_shared PROPERTIES EXPORT_NAME perfmill)
set_target_properties(perfmill_static PROPERTIES EXPORT_NAME static)
install(TARGETS perfmill_shared perfmill_static EXPORT perfmill
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# GCC would prefer the archive's LTO bytecode to its code, and fail on that of another release.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY "\${CMAKE_INSTALL_PREFIX}"
  OUTPUT_VARIABLE installed_libraries)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_OBJCOPY}\"
  -R .gnu.lto_* -R .gnu.debuglto_* \"\$ENV{DESTDIR}${installed_libraries}/libperfmill.a\")")

# As flags rather than as packages to find, which users of the shared library would then need too.
set(static_flags -liberty ${LIBS_STATIC_LDFLAGS} -pthread -ldl -lm)
list(TRANSFORM CMAKE_C_IMPLICIT_LINK_DIRECTORIES PREPEND -L OUTPUT_VARIABLE implicit_flags)
list(REMOVE_ITEM static_flags ${implicit_flags})
target_link_libraries(perfmill_static INTERFACE "$<INSTALL_INTERFACE:${static_flags}>")

set(cmake_files ${CMAKE_INSTALL_LIBDIR}/cmake/perfmill)
install(EXPORT perfmill NAMESPACE perfmill:: FILE perfmill-targets.cmake DESTINATION ${cmake_files})
write_basic_package_version_file(perfmill-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/perfmill-config.cmake ${PROJECT_BINARY_DIR}/perfmill-config-version.cmake
  DESTINATION ${cmake_files})

# Its paths start from where it lies, so that cmake --install --prefix may put it anywhere.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE /$ "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_flags " " pc_private)
configure_file(cmake/perfmill.pc.in perfmill.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/perfmill.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
