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
add_library(gprof_perfetto_messages STATIC ${generated}/perfetto.pb-c.c)
target_include_directories(gprof_perfetto_messages SYSTEM PUBLIC ${generated})
target_link_libraries(gprof_perfetto_messages PUBLIC PkgConfig::GPROF_CLI_NEEDS)
target_link_libraries(gprof_offline PUBLIC gprof_perfetto_messages ZLIB::ZLIB)
