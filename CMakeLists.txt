cmake_minimum_required(VERSION 3.25)
project(perfmill VERSION 0.1.0 DESCRIPTION "Linux perf recordings to profiles" LANGUAGES C)

option(PERFMILL_TESTS "Build the unit tests, and add all tests to CTest" OFF)
option(PERFMILL_WERROR "Treat warnings as errors" OFF)
set(PERFMILL_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PERFMILL_WERROR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla)
if(PERFMILL_SANITIZE)
  add_compile_options(-fsanitize=${PERFMILL_SANITIZE} -fno-sanitize-recover=all
    "$<IF:$<CONFIG:Debug>,-g1,-O1;-g>")
  add_link_options(-fsanitize=${PERFMILL_SANITIZE})
elseif(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
  # The per-sample path crosses files. Fat objects keep the static library usable without LTO.
  add_compile_options(-O2 -flto=auto -ffat-lto-objects -fno-semantic-interposition)
  # Each link with it takes as long as compiling, so only the command and the shared library get it.
  add_link_options($<IF:$<BOOL:$<TARGET_PROPERTY:WHOLE_PROGRAM>>,-flto=auto,-fno-lto>)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
  libelf libdw>=0.188 libzstd libdeflate liblzma zlib libxxhash libpcre2-8 sqlite3)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET ncursesw)
find_library(IBERTY iberty REQUIRED)
set(dependencies PkgConfig::LIBS ${IBERTY} Threads::Threads ${CMAKE_DL_LIBS} m)
include(cmake/optional.cmake)
include(GNUInstallDirs)

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.c)
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c src/tui/*.c)
list(REMOVE_ITEM library_sources ${command_sources})

add_library(perfmill_objects OBJECT ${library_sources})
target_include_directories(perfmill_objects PRIVATE include src)
target_compile_definitions(perfmill_objects PRIVATE PM_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfmill_objects PRIVATE ${dependencies})

# src/export/assets.h embeds these. The assembler reads them, so the compiler reports no dependency.
file(GLOB web_assets CONFIGURE_DEPENDS web/*.js web/*.css web/*.html)
set_source_files_properties(src/export/html.c src/export/svg.c PROPERTIES
  OBJECT_DEPENDS "${web_assets}" COMPILE_OPTIONS -fno-lto
  COMPILE_DEFINITIONS PM_WEB="${PROJECT_SOURCE_DIR}/web")

foreach(kind STATIC SHARED)
  string(TOLOWER perfmill_${kind} library)
  add_library(${library} ${kind} $<TARGET_OBJECTS:perfmill_objects>)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
  set_target_properties(${library} PROPERTIES OUTPUT_NAME perfmill)
endforeach()
set_target_properties(perfmill_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(perfmill_shared PRIVATE -Wl,--exclude-libs,ALL)
add_library(perfmill::perfmill ALIAS perfmill_shared)

list(FILTER command_sources EXCLUDE REGEX /main.c$)
add_library(command_parts STATIC ${command_sources})
target_include_directories(command_parts PUBLIC src)
target_link_libraries(command_parts PUBLIC perfmill_static PkgConfig::CURSES m)
add_executable(perfmill src/cli/main.c)
target_link_libraries(perfmill PRIVATE command_parts)
set_target_properties(perfmill perfmill_shared PROPERTIES WHOLE_PROGRAM ON)

# In a directory of their own, so that they hide the originals only when put on PATH.
file(GLOB drop_ins CONFIGURE_DEPENDS compat/*.c)
list(TRANSFORM drop_ins REPLACE ".*/(.*)\\.c$" "\\1")
foreach(name ${drop_ins})
  add_executable(${name} compat/${name}.c)
  target_link_libraries(${name} PRIVATE command_parts)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY compat)
endforeach()

add_subdirectory(examples)
add_subdirectory(manual)
add_subdirectory(fleet EXCLUDE_FROM_ALL)
include(cmake/install.cmake)
include(cmake/package.cmake)

if(PERFMILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
