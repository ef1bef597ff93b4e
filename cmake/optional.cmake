# The libraries that are loaded on first use (src/base/library.h). Building needs at most a header.
# optional_packages gets the Debian packages that this build would load.

function(optional_library name header source package loss)
  string(TOUPPER ${name} id)
  option(PERFMILL_${id} "Use lib${name} if its header is there; otherwise ${loss}" ON)
  find_path(${id}_INCLUDE_DIR ${header})
  if(PERFMILL_${id} AND ${id}_INCLUDE_DIR)
    set_source_files_properties(${source} PROPERTIES
      COMPILE_DEFINITIONS PM_WITH_${id} INCLUDE_DIRECTORIES ${${id}_INCLUDE_DIR})
    set(optional_packages ${optional_packages} ${package} PARENT_SCOPE)
  elseif(PERFMILL_${id})
    message(WARNING "Building without lib${name}, so ${loss}; install lib${name}-dev")
  else()
    message(STATUS "Building without lib${name}, so ${loss}; PERFMILL_${id} is off")
  endif()
endfunction()

pkg_check_modules(CAPSTONE QUIET capstone)
string(REGEX MATCH "^[0-9]+" capstone_major "${CAPSTONE_VERSION}")
optional_library(capstone capstone/capstone.h src/object/disassembler.c libcapstone${capstone_major}
  "annotate and view show no instructions")
optional_library(traceevent traceevent/event-parse.h src/perfdata/tracepoints.c libtraceevent1
  "SQL has no tracepoint fields")

find_library(DEBUGINFOD libdebuginfod.so.1)
if(NOT DEBUGINFOD)
  message(WARNING "There is no libdebuginfod, so DEBUGINFOD_URLS will not be used; "
    "install libdebuginfod1, which needs no new build")
endif()
