# The report's page, style and scripts become two byte arrays: what goes before its data, and after.
set(page ${CMAKE_CURRENT_LIST_DIR}/html/page)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/page.c)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -D PAGE=${page} -D OUTPUT=${embedded} -P ${page}/embed.cmake
  DEPENDS ${page_files}
  VERBATIM)
target_sources(gprof_offline PRIVATE ${embedded})
