/* Contexts: an op, a phase and a step that a host carries to another thread or coroutine. */
#ifndef GPROF_ANNOTATIONS_CONTEXT_H
#define GPROF_ANNOTATIONS_CONTEXT_H

#include "core/base/common.h"

#include <gprof/context.h>

/* Copies a host's context, without an op or a phase that does not exist. False if `theirs` is NULL
 * or has no size. In the copy, `capture` is the id of its capture record, or 0. */
bool gprof_context_read(gprof_context *ours, const gprof_context *theirs);

#endif
