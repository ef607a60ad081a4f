add_executable(sink sink.c)
target_link_libraries(sink PRIVATE gprof::gprof)
