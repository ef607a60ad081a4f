/* The formats that are tables. Each sink's `close` frees it; failures are as in offline/failure.h.
 */
#ifndef GPROF_EXPORT_TABLES_H
#define GPROF_EXPORT_TABLES_H

#include "offline/source.h"
#include "reader/fields.h"

#include <gprof/sink.h>

/* One CSV table, with the columns of all these kinds. `out` stays the caller's. */
gprof_sink gprof_csv_sink(FILE *out, gprof_kind_set kinds);

/* FOLDER/KIND.csv for each of these kinds. */
gprof_sink gprof_csv_folder_sink(const char *folder, gprof_kind_set kinds);

/* FOLDER/KIND/rank=RANK/part-*.json.gz. It refuses a rank that an earlier export wrote there.
 * `folder` and `source` must outlast the sink. */
gprof_sink gprof_fleet_sink(const char *folder, const gprof_source *source);

#endif
