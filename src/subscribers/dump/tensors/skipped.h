/* The launches that are missing from the dumps of `data`. */
#ifndef GPROF_DUMP_SKIPPED_H
#define GPROF_DUMP_SKIPPED_H

#include "subscribers/dump/format/subject.h"

/* Records in the dumps' directory that a launch was left out, if `data` would have dumped it. */
void gprof_data_skipped(const gprof_subject *subject, const char *cause);

#endif
