/* Gives each trace an analysis of its own, and merges those in their order. */
#include "analysis/report.h"

#include "analysis/advice.h"
#include "analysis/analysis.h"
#include "offline/symbols.h"

#include <libiberty/libiberty.h>

struct gprof_report {
    const gprof_source *source;
    gprof_analysis_setup setup;
    gprof_late_steps *late;
    bool has_missed;
    gprof_analysis *total;   /* of the traces that have ended, or NULL */
    gprof_analysis *current; /* or NULL */
};

gprof_report *gprof_report_create(const gprof_source *source)
{
    gprof_report *report = XCNEW(gprof_report);
    report->source = source;
    report->setup.symbols = gprof_symbols_new();
    return report;
}

gprof_report *gprof_report_branch(const gprof_report *report, const gprof_source *source,
                                  size_t spare_threads)
{
    gprof_report *branch = XCNEW(gprof_report);
    branch->source = source;
    branch->setup = report->setup;
    branch->setup.spare_threads = spare_threads;
    return branch;
}

void gprof_report_fill(gprof_report *report, struct gprof_samples *samples)
{
    report->setup.samples = samples;
}

void gprof_report_late_warm_up(gprof_report *report, gprof_late_steps *late)
{
    report->setup.late = report->late = late;
}

/* Leaves in `*later` what remains to be freed. */
static void add_to_total(gprof_report *report, gprof_analysis **later)
{
    if (!report->total) {
        report->total = *later;
        *later = NULL;
    } else if (*later) {
        gprof_analysis_merge(report->total, *later);
    }
}

void gprof_report_end_trace(gprof_report *report)
{
    if (report->current && report->current->trace) {
        const gprof_record end = {.kind = GPROF_RECORD_END, .name = "", .step = GPROF_NO_STEP};
        gprof_analysis_take(report->current, &(const gprof_record *){&end}, 1);
    }
    add_to_total(report, &report->current);
    gprof_analysis_free(report->current);
    report->current = NULL;
}

static void take_records(const gprof_record *const *records, size_t count, void *user)
{
    gprof_report *report = user;
    for (size_t at = 0; at < count;) {
        if (records[at]->kind == GPROF_RECORD_PROCESS) {
            gprof_report_end_trace(report);
            report->setup.source = *report->source;
            report->current = gprof_analysis_create(&report->setup);
        } else if (!report->current || !report->current->trace) {
            at++;
            continue;
        }
        at += gprof_analysis_take(report->current, records + at, count - at);
    }
}

gprof_sink gprof_report_sink(gprof_report *report)
{
    return (gprof_sink){.size = sizeof(gprof_sink), .write = take_records, .user = report};
}

void gprof_report_missed(gprof_report *report)
{
    report->has_missed = true;
}

void gprof_report_merge(gprof_report *report, gprof_report *branch)
{
    add_to_total(report, &branch->total);
}

void gprof_report_free(gprof_report *branch)
{
    gprof_analysis_free(branch->total);
    free(branch);
}

cJSON *gprof_report_finish(gprof_report *report)
{
    gprof_report_end_trace(report);
    report->total = report->total ? report->total : gprof_analysis_create(&report->setup);
    gprof_analysis *total = report->total;
    total->has_missed = report->has_missed;
    if (report->has_missed) {
        gprof_doubt(total, "unreadable", "some of the files could not be read");
    }
    if (report->late && total->late_found) {
        *report->late = *total->late_found;
    }
    cJSON *document = gprof_analysis_finish(total);
    gprof_advise(document);
    gprof_symbols_free(report->setup.symbols);
    gprof_report_free(report);
    return document;
}
