/* Decides whether an output may take a path. The only file that it may replace is an earlier output
 * of the same format, which is known by its contents and not by its name. */
#ifndef GPROF_EXPORT_TARGET_H
#define GPROF_EXPORT_TARGET_H

typedef enum gprof_output_format {
    GPROF_OUTPUT_JSONL,
    GPROF_OUTPUT_CHROME,
    GPROF_OUTPUT_PERFETTO,
    GPROF_OUTPUT_CSV,
    GPROF_OUTPUT_TABLES,
    GPROF_OUTPUT_ATP,
    GPROF_OUTPUT_HTML
} gprof_output_format;

/* Why a file of this format must not be put at `path`, or NULL if it may. */
const char *gprof_target_refusal(const char *path, gprof_output_format format);

#endif
