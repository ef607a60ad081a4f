/* gprof: an embeddable profiler for ML runtimes on OpenCL and HSA. This header includes the rest.
 *
 * Unless a declaration says otherwise, a function may be called from any thread, copies what it
 * keeps of its arguments, leaves errno alone and is not async-signal-safe. */
#ifndef GPROF_GPROF_H
#define GPROF_GPROF_H

#include "annotate.h"
#include "base.h"
#include "call.h"
#include "context.h"
#include "counter.h"
#include "lifecycle.h"
#include "opencl.h"
#include "pool.h"
#include "record.h"
#include "sink.h"
#include "subscriber.h"
#include "switches.h"
#include "tensor.h"
#include "trace.h"

#endif
