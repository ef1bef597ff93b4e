# find_package(perfmill) defines perfmill::perfmill, the shared library, and perfmill::static.
include("${CMAKE_CURRENT_LIST_DIR}/perfmill-targets.cmake")
