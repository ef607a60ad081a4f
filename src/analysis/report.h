/* The report: a sink that takes any number of traces in bounded memory, and gives one JSON
 * document, from which the text, the HTML page and `diff` are all made.
 *
 * docs/report.md describes the document. In short, with TIMES standing for count, total_ns, share
 * (0 to 1), mean_ns, min_ns, p25_ns, p50_ns, p75_ns, p99_ns and max_ns:
 *
 *   quality       complete, closed, lost, unfinished, untimed, estimated, clock_error_ns,
 *                 doubts[code, message], notes[code, message]
 *   totals        records, start_ns, end_ns, wall_ns, launches, kernel_ns, copies, copy_ns, calls
 *   traces[]      path, command, host, pid, rank, offset_ns, start_ns, end_ns, complete, steps,
 *                 step_p50_ns, peak_bytes, straggled, lost_ns
 *   advice[]      rule, severity (error, warning, note), message, action, saves_ns, evidence{}
 *   kernels[]     name, kernel_id, op, TIMES, timed, estimated, error_ns, flops_per_s, bytes_per_s
 *   ops[]         name, TIMES (on the host), self_ns, launches, device_ns, flops_per_s, bytes_per_s
 *   spans[], api[]  name, TIMES; for api also failed
 *   stalls[]      cause, name, op, count, total_ns, max_ns
 *   transfers[]   name, direction, TIMES, bytes, bytes_per_s
 *   slowest[]     name, duration_ns, start_ns, op, step, queue, rank
 *   devices[], contexts[], queues[]  id, name or device, launches, kernel_ns, copies, copy_ns
 *   idle          span_ns, busy_ns, idle_ns, unknown_ns, causes[cause, total_ns, share],
 *                 places[cause, op, count, total_ns, share]
 *   steps[]       step, start_ns, end_ns, duration_ns, gap_ns, device_ns, idle_ns, launches,
 *                 phases{data, forward, backward, update, other}, live_bytes, warm_up, outlier,
 *                 and with many ranks straggler{rank, lost_ns, where}
 *   step_summary  inferred, listed, and over all kinds: count, warm_up{count, total_ns},
 *                 steady{TIMES}, period{TIMES}, device{TIMES}, pace_ns, steps_per_s, launches,
 *                 phases[name, host_ns, device_ns], outliers[step, kind, time_ns, why]
 *   step_kinds[]  name, declared, share, and the same figures
 *   start_up      total_ns, steps, builds, first_launches, loading, allocations, failed_builds[]
 *   memory        peak_bytes, peak_op, peak_step, partial, holders[op, name, count, bytes],
 *                 growth_bytes_per_step, pools[name, peak_bytes, peak_reserved_bytes],
 *                 leaked_bytes, leaks[bytes, op, step, name, stack[]], objects[type, op, count]
 *   checks        launches, checked, unchecked[reason, count, kernel], masks[], chains[links[]]
 *   in_flight[]   name, op, step, queue, enqueue_ns; oldest first
 *   faults[]      kind, name, detail, op, step
 *
 * Lists come largest first. What is not known is null. Times are on the first trace's clock. */
#ifndef GPROF_ANALYSIS_REPORT_H
#define GPROF_ANALYSIS_REPORT_H

#include "analysis/document.h"
#include "offline/source.h"

#include <gprof/sink.h>

/* For one thread at a time. If memory runs out, the program ends with a message. */
typedef struct gprof_report gprof_report;

/* `source` is read at each `process` record, and must outlast the replay. */
gprof_report *gprof_report_create(const gprof_source *source);

/* Has it keep what `diff` needs, of its only trace. Call this before the first record. */
struct gprof_samples;
void gprof_report_fill(gprof_report *report, struct gprof_samples *samples);

/* Has it set apart the warm-up steps that `late` lists, which come after start-up. If that is
 * empty, it lists there those that it finds, for a second report on the same records. */
struct gprof_late_steps;
void gprof_report_late_warm_up(gprof_report *report, struct gprof_late_steps *late);

/* The sink to replay whole traces into, through steps/stepper.h. It has no `close`. */
gprof_sink gprof_report_sink(gprof_report *report);

/* Says that no more of the latest trace will come, even if its `end` has not. Call it before that
 * trace is closed. */
void gprof_report_end_trace(gprof_report *report);

/* Says that a trace which belongs in the report could not be read. */
void gprof_report_missed(gprof_report *report);

/* To read traces side by side, give each one to a branch, which has a sink of its own, and may be
 * made and used on any thread. Merging the branches in order, once their traces have ended, gives
 * what the report's own sink would have. A branch that was merged is good for nothing but to be
 * freed. */
#define GPROF_REPORT_THREADS 2 /* the spare threads that a branch has use for */
gprof_report *gprof_report_branch(const gprof_report *report, const gprof_source *source,
                                  size_t spare_threads);
void gprof_report_merge(gprof_report *report, gprof_report *branch);
void gprof_report_free(gprof_report *branch);

/* Frees the report and returns its document, which the caller frees with cJSON_Delete(). */
cJSON *gprof_report_finish(gprof_report *report);

#endif
