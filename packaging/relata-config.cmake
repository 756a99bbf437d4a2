# Defines relata::relata for C, and relata::cpp for C++17. Paths are relative to this file, so that
# the installation can be moved.
if(TARGET relata::relata)
  return()
endif()

get_filename_component(_relata_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(relata::relata SHARED IMPORTED)
set_target_properties(relata::relata PROPERTIES
  IMPORTED_LOCATION "${_relata_prefix}/lib/librelata.so.1"
  IMPORTED_SONAME librelata.so.1
  INTERFACE_INCLUDE_DIRECTORIES "${_relata_prefix}/include")

add_library(relata::cpp INTERFACE IMPORTED)
set_target_properties(relata::cpp PROPERTIES
  INTERFACE_LINK_LIBRARIES relata::relata
  INTERFACE_COMPILE_FEATURES cxx_std_17)

unset(_relata_prefix)
