#include "cli/dump/run.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "subscribers/dump/format/folder.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static gprof_status out_of_memory(void)
{
    return gprof_fail(GPROF_ERROR_LIMIT, "out of memory");
}

static bool is_dump(const char *folder)
{
    char path[PATH_MAX];
    struct stat file;
    return snprintf(path, sizeof path, "%s/" GPROF_MANIFEST_NAME, folder) < PATH_MAX &&
           (lstat(path, &file) == 0 || errno == EACCES);
}

static uint64_t hash_text(const char *text, uint64_t seed)
{
    return gprof_hash(text ? text : "", text ? strlen(text) + 1 : 0, seed);
}

static gprof_status several_runs(const char *folder)
{
    return gprof_fail(GPROF_ERROR_ARGUMENT,
                      "%s holds the dumps of several processes or runs; give each its own "
                      "dumps.directory, with %%p or %%r in it",
                      folder);
}

/* `is_alone`: the user named this one dump, so any that has a launch will do. */
static gprof_status add_dump(gprof_dump_run *run, const char *folder, const char *path,
                             bool is_alone, uint64_t *pid)
{
    gprof_saved_dump dump;
    gprof_status status = gprof_saved_open(path, &dump);
    if (status == GPROF_OK && dump.subject.kernel &&
        (is_alone || strcmp(dump.reason, "data") == 0 || strcmp(dump.reason, "host") == 0)) {
        const gprof_subject *subject = &dump.subject;
        gprof_run_entry *entry = &run->entries[run->count++];
        *entry = (gprof_run_entry){.path = strdup(path), .number = dump.number};
        entry->identity = hash_text(subject->kernel, hash_text(subject->op, subject->step));
        if (!entry->path) {
            status = out_of_memory();
        } else if (run->count > 1 && dump.pid != *pid) {
            status = several_runs(folder);
        }
        *pid = dump.pid;
    }
    gprof_saved_close(&dump);
    return status;
}

static int by_number(const void *a, const void *b)
{
    return ORDER(((const gprof_run_entry *)a)->number, ((const gprof_run_entry *)b)->number);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static gprof_status add_folder(gprof_dump_run *run, const char *folder)
{
    struct dirent **names = NULL;
    const int count = scandir(folder, &names, is_visible, alphasort);
    if (count < 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", folder);
    }
    gprof_status status = GPROF_OK;
    if (count > GPROF_RUN_DUMPS_MAX) {
        status =
            gprof_fail(GPROF_ERROR_LIMIT, "%s holds over %d dumps", folder, GPROF_RUN_DUMPS_MAX);
    } else if (!(run->entries = calloc((size_t)count + 1, sizeof *run->entries))) {
        status = out_of_memory();
    }
    uint64_t pid = 0;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (run->entries && status == GPROF_OK &&
            snprintf(path, sizeof path, "%s/%s", folder, names[i]->d_name) < PATH_MAX &&
            is_dump(path)) {
            status = add_dump(run, folder, path, false, &pid);
        }
        free(names[i]);
    }
    free(names);
    return status;
}

gprof_status gprof_dump_run_open(const char *folder, gprof_dump_run *run)
{
    *run = (gprof_dump_run){0};
    gprof_status status = GPROF_OK;
    if (is_dump(folder)) {
        uint64_t pid = 0;
        run->entries = calloc(1, sizeof *run->entries);
        status = run->entries ? add_dump(run, folder, folder, true, &pid) : out_of_memory();
    } else {
        status = add_folder(run, folder);
    }
    if (status != GPROF_OK) {
        return status;
    }
    if (run->count == 0) {
        return gprof_fail(GPROF_ERROR_ARGUMENT,
                          "%s holds no dump to compare; make some with --dump data", folder);
    }
    qsort(run->entries, run->count, sizeof *run->entries, by_number);
    /* In a container, every run may have the same pid. */
    for (size_t i = 1; i < run->count; i++) {
        if (run->entries[i].number == run->entries[i - 1].number) {
            return several_runs(folder);
        }
    }
    return GPROF_OK;
}

void gprof_dump_run_close(gprof_dump_run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        free(run->entries[i].path);
    }
    free(run->entries);
}

static int by_identity(const void *left, const void *right)
{
    const gprof_run_entry *a = *(gprof_run_entry *const *)left;
    const gprof_run_entry *b = *(gprof_run_entry *const *)right;
    return a->identity != b->identity ? ORDER(a->identity, b->identity) : by_number(a, b);
}

static gprof_run_entry **sorted_by_identity(gprof_dump_run *run)
{
    gprof_run_entry **sorted = calloc(run->count, sizeof *sorted);
    if (sorted) {
        for (size_t i = 0; i < run->count; i++) {
            sorted[i] = &run->entries[i];
        }
        qsort(sorted, run->count, sizeof *sorted, by_identity);
    }
    return sorted;
}

gprof_status gprof_dump_runs_pair(gprof_dump_run *a, gprof_dump_run *b)
{
    gprof_run_entry **left = sorted_by_identity(a);
    gprof_run_entry **right = sorted_by_identity(b);
    const gprof_status status = left && right ? GPROF_OK : out_of_memory();
    for (size_t i = 0, j = 0; left && right && i < a->count && j < b->count;) {
        const int order = ORDER(left[i]->identity, right[j]->identity);
        if (order == 0) {
            left[i]->partner = right[j];
            right[j]->partner = left[i];
        }
        i += order <= 0;
        j += order >= 0;
    }
    free(left);
    free(right);
    return status;
}
