add_executable(configured configured.c)
target_link_libraries(configured PRIVATE gprof::gprof)
