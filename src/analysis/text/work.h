/* What the tables of kernels, ops and ranges share. */
#ifndef GPROF_ANALYSIS_TEXT_WORK_H
#define GPROF_ANALYSIS_TEXT_WORK_H

#include "analysis/text/page.h"

#define MINOR(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A view of the rows with their `steady` figures in place of the whole run's, and without those
 * that only start-up has. If no row has steady work, all stay as they are. `*remark` says which,
 * for the end of a heading. Delete the view before the rows. */
cJSON *gprof_text_steady(const cJSON *rows, const char **remark);

/* Whether any row has different numbers at the two paths. One that leads nowhere gives 0. */
bool gprof_text_differ(const cJSON *rows, const char *path, const char *other);

/* Whether any row of the tree lies in another. */
bool gprof_text_has_nesting(const cJSON *tree);

#endif
