# cpack makes a tarball and a .deb. The package is not called gprof, which is binutils' program.

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME gprofctl)
set(CPACK_PACKAGE_VENDOR gprof)
set(CPACK_PACKAGE_CONTACT "gprof" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "libgprof, its headers and gprofctl: kernel times, steps, memory and dumps for programs that
use OpenCL, HSA or CUDA. Unrelated to GNU gprof.")
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcjson-dev, libzstd-dev")

include(CPack)
