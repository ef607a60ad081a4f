/* Which records of no step go with the chosen steps. A step's period includes the gap before it, so
 * what the program does there, such as fetching and uploading the batch, is chosen with it. */
#ifndef GPROF_CLI_LEAD_IN_H
#define GPROF_CLI_LEAD_IN_H

#include "switch/config/keys.h"

#include <gprof/record.h>

/* Commands come after the steps that the host has run meanwhile, so this remembers the last few
 * stretches of chosen steps. Zero it for each trace. */
typedef struct gprof_lead_ins {
    struct {
        uint64_t from_ns;
        uint64_t to_ns;
    } stretches[16];
    uint64_t count;
    bool is_open;
} gprof_lead_ins;

/* Takes each step's record, chosen or not. */
void gprof_lead_ins_take(gprof_lead_ins *self, const gprof_step_set *chosen,
                         const gprof_record *step);

bool gprof_lead_ins_have(const gprof_lead_ins *self, const gprof_record *record);

#endif
