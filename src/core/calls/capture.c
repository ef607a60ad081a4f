#include "core/calls/capture.h"

_Atomic gprof_call_prologue gprof_the_call_prologue;
