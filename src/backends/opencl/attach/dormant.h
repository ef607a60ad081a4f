/* A vendor's library that is left for the host to start.
 *
 * NVIDIA's driver starts when it is first asked for its platforms. That takes a third of a second,
 * and no child that is forked afterwards can use it. Its table does not exist before. But every
 * loader begins by looking up one function in the library, so that symbol is pointed at a function
 * of ours until then. This serves whichever loader comes, also one that is loaded later. */
#ifndef GPROF_OPENCL_ATTACH_DORMANT_H
#define GPROF_OPENCL_ATTACH_DORMANT_H

#include <stdbool.h>

/* `library` is the vendor's, and `inside_loader` an address in the loader that is starting it. */
typedef void gprof_cl_waker(const char *library, const void *inside_loader);

/* Whether this vendor's library, as an .icd file names it, is one that should be left so. */
bool gprof_cl_should_stay_dormant(const char *library);

/* Loads the library, and has `wake` called once, before a loader gets any of its functions. False
 * if that cannot be arranged. It serves one library in a process. */
bool gprof_cl_leave_dormant(const char *library, gprof_cl_waker *wake);

/* Whether a library was left so, and no loader has come yet. */
bool gprof_cl_has_dormant(void);

#endif
