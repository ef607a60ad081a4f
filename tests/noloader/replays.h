/* A program that records two launches and replays them, and what a trace of it must hold. */
#ifndef GPROF_TESTS_NOLOADER_REPLAYS_H
#define GPROF_TESTS_NOLOADER_REPLAYS_H

#include "noloader/qcom.h"
#include "opencl/fixture.h"

enum {
    REPLAYS = 5,
    UPDATED_REPLAY = 2
};

typedef struct qcom_functions {
    new_recording_function *begin;
    recording_function *end;
    recording_function *release;
    replay_function *replay;
    replay_svm_function *replay_svm; /* optional */
} qcom_functions;

/* Records add{64} and spin{32}, calls `between` unless it is NULL, and replays them. One replay
 * changes the amount and gives `add` the offset 8, 16 items and groups of 4; one more is refused.
 * Aborts unless the buffer ends as it should. */
void record_and_replay(const cl_fixture *cl, const qcom_functions *qcom, void (*between)(void));

#endif
