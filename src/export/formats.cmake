# Perfetto's messages are generated from our description of them, and the tables are gzipped.
find_package(ZLIB REQUIRED)
find_program(GPROF_PROTOC protoc-c REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/perfetto.pb-c.c ${generated}/perfetto.pb-c.h
  COMMAND ${GPROF_PROTOC} --c_out=${generated} -I${CMAKE_CURRENT_LIST_DIR} perfetto.proto
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/perfetto.proto
  VERBATIM)
target_sources(gprofctl PRIVATE ${generated}/perfetto.pb-c.c)
target_include_directories(gprofctl SYSTEM PRIVATE ${generated})
target_link_libraries(gprofctl PRIVATE ZLIB::ZLIB)
