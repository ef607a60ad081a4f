/* What the sections of the text report share. */
#ifndef GPROF_ANALYSIS_TEXT_PAGE_H
#define GPROF_ANALYSIS_TEXT_PAGE_H

#include "analysis/format.h"

#define TEXT(title, path)                  \
    {                                      \
        title, path, GPROF_UNIT_TEXT, NULL \
    }
#define ID(title, path)                  \
    {                                    \
        title, path, GPROF_UNIT_ID, NULL \
    }
#define COUNT(title, path)                  \
    {                                       \
        title, path, GPROF_UNIT_COUNT, NULL \
    }
#define TIME(title, path)                \
    {                                    \
        title, path, GPROF_UNIT_NS, NULL \
    }
#define ESTIMATE(title, path)                   \
    {                                           \
        title, path, GPROF_UNIT_NS, "estimated" \
    }
#define BYTES(title, path)                  \
    {                                       \
        title, path, GPROF_UNIT_BYTES, NULL \
    }
#define SHARE(title, path)                  \
    {                                       \
        title, path, GPROF_UNIT_SHARE, NULL \
    }
#define FLOPS                                                              \
    {                                                                      \
        "FLOP/s", "flops_per_s", GPROF_UNIT_FLOPS_PER_S, "rates_estimated" \
    }
#define SPEED(title)                                                    \
    {                                                                   \
        title, "bytes_per_s", GPROF_UNIT_BYTES_PER_S, "rates_estimated" \
    }
#define SPREAD TIME("p50", "p50_ns"), TIME("p99", "p99_ns"), TIME("max", "max_ns")
#define COLUMNS(...) ((const gprof_column[]){__VA_ARGS__, {NULL, NULL, GPROF_UNIT_TEXT, NULL}})

typedef struct gprof_text_page {
    FILE *out;
    cJSON *document;
    bool detailed;
    size_t rows;
    size_t kernel_rows;
    const char *rank; /* the path of a row's rank: one that leads nowhere, for a single trace */
} gprof_text_page;

#define HEADING(self, ...) \
    (fputc('\n', (self)->out), gprof_print_wrapped((self)->out, "", __VA_ARGS__))

double gprof_text_number(const gprof_text_page *self, const char *path);
cJSON *gprof_text_rows(const gprof_text_page *self, const char *path);
void gprof_text_table(const gprof_text_page *self, const char *path, const gprof_column *columns);
void gprof_text_titled(const gprof_text_page *self, const char *title, const char *path,
                       const gprof_column *columns);

/* X(name for --show, function, whether the short report has it), in the order of printing. */
#define GPROF_TEXT_SECTIONS(X)      \
    X("faults", faults, true)       \
    X("triggers", triggers, true)   \
    X("advice", advice, true)       \
    X("steps", steps, true)         \
    X("cost", cost, true)           \
    X("ranks", ranks, true)         \
    X("idle", idle, true)           \
    X("tree", tree, true)           \
    X("kernels", kernels, true)     \
    X("ops", ops, true)             \
    X("slowest", slowest, false)    \
    X("transfers", transfers, true) \
    X("api", calls, true)           \
    X("devices", devices, false)    \
    X("memory", memory, true)       \
    X("counters", counters, false)

#define GPROF_TEXT_DECLARATION(name, function, in_short) \
    void gprof_text_##function(const gprof_text_page *self);
GPROF_TEXT_SECTIONS(GPROF_TEXT_DECLARATION)
#undef GPROF_TEXT_DECLARATION

/* What the brief report shares with the sections. */
void gprof_text_head(const gprof_text_page *self);
void gprof_text_doubts(const gprof_text_page *self, size_t limit);
void gprof_text_pace(const gprof_text_page *self);
void gprof_text_idle_filters(const gprof_text_page *self);
char *gprof_text_totals(const gprof_text_page *self);
void gprof_text_finding(const gprof_text_page *self, const cJSON *finding, const char *lead);
void gprof_text_top_kernels(const gprof_text_page *self);

#endif
