add_executable(minimal minimal.c)
target_link_libraries(minimal PRIVATE gprof::gprof)
