# The .deb that cpack makes.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "perfmill maintainers <perfmill@example.org>"
  CACHE STRING "The Maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "turn Linux perf recordings into profiles")
set(CPACK_PACKAGE_DESCRIPTION "\
perfmill converts perf.data to pprof profiles, flame graphs, call trees, SQLite
databases and profiles for GCC, Clang and BOLT. It unwinds DWARF stacks itself,
names inlined frames, and says how far the stacks can be trusted.

This package has the command, the C library and its header.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/policy.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# What is loaded or run on demand, which dpkg-shlibdeps cannot see.
set(recommends ${optional_packages} libdebuginfod1 linux-perf)
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
# What linking the static library needs.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS libbz2-dev libdeflate-dev libdw-dev libiberty-dev
  liblzma-dev libpcre2-dev libsqlite3-dev libxxhash-dev libzstd-dev zlib1g-dev)

include(CPack)
