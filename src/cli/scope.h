/* --steps, --from and --to: the part of its traces that a verb is about. */
#ifndef GPROF_CLI_SCOPE_H
#define GPROF_CLI_SCOPE_H

#include "cli/lead_in.h"
#include "offline/source.h"
#include "switch/config/keys.h"

#include <argp.h>
#include <gprof/sink.h>

typedef struct gprof_scope_edge {
    bool given;
    bool absolute; /* on the first trace's clock; else since that trace began */
    uint64_t ns;
} gprof_scope_edge;

/* Zeroed, it holds everything. */
typedef struct gprof_scope {
    gprof_step_set steps;
    gprof_scope_edge from;
    gprof_scope_edge to;
    struct gprof_samples *samples; /* for a report to fill, or NULL */
} gprof_scope;

/* A child parser, whose input is the gprof_scope to fill. */
extern const struct argp gprof_scope_parser;

GPROF_INLINE bool gprof_scope_is_narrow(const gprof_scope *scope)
{
    return scope && (scope->steps.count != 0 || scope->from.given || scope->to.given);
}

/* It serves for one trace. Zero it, then set the first four. */
typedef struct gprof_scope_filter {
    const gprof_scope *scope;
    const gprof_source *source;
    const gprof_sink *sink;
    uint64_t origin_ns; /* when the first trace began */
    uint64_t kept;      /* records that lay within the scope */

    uint64_t from_ns; /* on the clock of the trace being read */
    uint64_t to_ns;
    gprof_lead_ins lead_ins;
    gprof_record left_out; /* the note for the commands since the last one that was kept */
} gprof_scope_filter;

/* Passes on what lies within the scope. A command does if it was submitted there, and a step if all
 * of it does; a range, span, call or stall is trimmed to it. What describes the trace always comes.
 * So does memory until the scope's last time, with GPROF_FLAG_CUT where it is outside. */
gprof_sink gprof_scope_sink(gprof_scope_filter *filter);

#endif
