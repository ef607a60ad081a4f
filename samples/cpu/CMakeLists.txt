find_package(Threads REQUIRED)
add_executable(cpu cpu.c)
target_link_libraries(cpu PRIVATE gprof::gprof Threads::Threads)
