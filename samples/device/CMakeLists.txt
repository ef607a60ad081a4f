find_package(Threads REQUIRED)
add_executable(device device.c)
target_link_libraries(device PRIVATE gprof::gprof Threads::Threads)
