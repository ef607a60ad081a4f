#ifndef GPROF_TESTS_SAMPLES_SAMPLES_H
#define GPROF_TESTS_SAMPLES_SAMPLES_H

#include "run/run.h"

#include <stdlib.h>

/* The packaging tests point this at samples that they built against an installation. */
static inline const char *samples(void)
{
    const char *folder = getenv("GPROF_TEST_SAMPLES");
    return folder ? folder : GPROF_BUILD_DIR "/samples";
}

#endif
