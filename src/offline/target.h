/* Decides whether an output may take a path. The only file that it may replace is an earlier output
 * of the same format, which is known by its contents and not by its name. */
#ifndef GPROF_OFFLINE_TARGET_H
#define GPROF_OFFLINE_TARGET_H

typedef enum gprof_outfile_format {
    GPROF_OUTFILE_JSONL,
    GPROF_OUTFILE_CHROME,
    GPROF_OUTFILE_PERFETTO,
    GPROF_OUTFILE_CSV,
    GPROF_OUTFILE_TABLES,
    GPROF_OUTFILE_ATP,
    GPROF_OUTFILE_HTML,
    GPROF_OUTFILE_FOLDED,
    GPROF_OUTFILE_TRACE
} gprof_outfile_format;

/* Why a file of this format must not be put at `path`, or NULL if it may. */
const char *gprof_target_refusal(const char *path, gprof_outfile_format format);

#endif
