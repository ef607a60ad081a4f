#include "support/support.h"

Test(markers, all)
{
    cr_skip_test("GPROF_TEST_PYTHON has no NVTX headers; ./dev test installs them");
}
