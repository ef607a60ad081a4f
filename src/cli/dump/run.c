#include "cli/dump/run.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "subscribers/dump/format/folder.h"
#include "subscribers/dump/format/journal.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MARK_PREFIX "{\"event\":"

/* A launch was given the memory that starts here. */
typedef struct touch {
    uint64_t place;
    uint64_t number;
    size_t entry;
    bool is_write;
} touch;

typedef struct reader {
    const char *folder;
    gprof_dump_run *run;
    size_t entry_room;
    touch *touches;
    size_t touch_count;
    size_t touch_room;
    uint64_t pid;
    uint64_t folders;         /* that were found */
    uint64_t claimed_folders; /* that the journals count */
    bool has_journal;
    bool needs_journal;
} reader;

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

static bool make_room(reader *in, size_t touches)
{
    gprof_dump_run *run = in->run;
    if (run->count == in->entry_room) {
        const size_t room = 2 * run->count + 64;
        gprof_run_entry *grown = reallocarray(run->entries, room, sizeof *grown);
        if (!grown) {
            return false;
        }
        run->entries = grown;
        in->entry_room = room;
    }
    if (in->touch_count + touches >= in->touch_room) {
        const size_t room = 2 * (in->touch_count + touches) + 64;
        touch *grown = reallocarray(in->touches, room, sizeof *grown);
        if (!grown) {
            return false;
        }
        in->touches = grown;
        in->touch_room = room;
    }
    return true;
}

static void add_touches(reader *in, const gprof_saved_dump *dump)
{
    for (size_t i = 0; i < dump->tensor_count; i++) {
        const gprof_saved_tensor *tensor = &dump->tensors[i];
        if (tensor->argument != GPROF_NO_ARGUMENT) {
            const gprof_saved_argument *argument = &dump->arguments[tensor->argument];
            const uint64_t where[] = {argument->allocation ? argument->allocation
                                                           : argument->handle,
                                      argument->offset + tensor->offset};
            in->touches[in->touch_count++] =
                (touch){gprof_hash(where, sizeof where, 0), dump->number, in->run->count,
                        !gprof_saved_is_input(tensor)};
        }
    }
}

static gprof_status add_entry(reader *in, const gprof_saved_dump *dump, const char *path,
                              long offset)
{
    gprof_dump_run *run = in->run;
    if (run->count > 0 && dump->pid != in->pid) {
        return several_runs(in->folder);
    }
    if (run->count == GPROF_RUN_DUMPS_MAX) {
        return gprof_fail(GPROF_ERROR_LIMIT, "%s holds over %d dumps", in->folder,
                          GPROF_RUN_DUMPS_MAX);
    }
    char *copy = make_room(in, dump->tensor_count) ? strdup(path) : NULL;
    if (!copy) {
        return out_of_memory();
    }
    in->pid = dump->pid;
    add_touches(in, dump);
    const gprof_subject *subject = &dump->subject;
    run->entries[run->count++] = (gprof_run_entry){
        .path = copy,
        .offset = offset,
        .number = dump->number,
        .identity = hash_text(subject->kernel, hash_text(subject->op, subject->step)),
        .inputs = gprof_run_inputs_of(dump),
    };
    return GPROF_OK;
}

/* `is_alone`: the user named this one dump, so any that has a launch will do. */
static gprof_status add_dump(reader *in, const char *path, bool is_alone)
{
    gprof_saved_dump dump;
    gprof_status status = gprof_saved_open(path, &dump);
    if (status == GPROF_OK && dump.subject.kernel &&
        (is_alone || strcmp(dump.reason, "data") == 0 || strcmp(dump.reason, "host") == 0)) {
        in->folders++;
        in->needs_journal |= dump.is_journaled;
        status = add_entry(in, &dump, path, -1);
    }
    gprof_saved_close(&dump);
    return status;
}

static gprof_status parse_line(const char *path, const char *line, gprof_saved_dump *dump)
{
    gprof_status status = gprof_saved_parse(line, dump);
    dump->path = path;
    if (status == GPROF_OK && !dump->subject.kernel) {
        status = gprof_fail(GPROF_ERROR_FORMAT, "\"kernel\" is missing");
    }
    return status == GPROF_OK ? status
                              : gprof_fail(status, "%s has a line that is not usable: %s", path,
                                           gprof_last_error());
}

static void set_incomplete(gprof_dump_run *run, const char *cause)
{
    if (!run->incomplete[0]) {
        gprof_text_copy(run->incomplete, sizeof run->incomplete, cause);
    }
}

/* Returns whether it is the mark of an end, and then leaves its count of folders in `*folders`. */
static bool read_mark(gprof_dump_run *run, const char *line, uint64_t *folders)
{
    cJSON *mark = cJSON_Parse(line);
    const char *event = cJSON_GetStringValue(cJSON_GetObjectItem(mark, "event"));
    const char *cause = cJSON_GetStringValue(cJSON_GetObjectItem(mark, "cause"));
    const double count = cJSON_GetNumberValue(cJSON_GetObjectItem(mark, "folders"));
    const bool is_end = event && strcmp(event, "end") == 0 && count >= 0 && count < 0x1p53;
    if (cause) {
        char text[sizeof run->incomplete];
        snprintf(text, sizeof text, "dumping stopped early, since %s", cause);
        set_incomplete(run, text);
    }
    *folders = is_end ? (uint64_t)count : 0;
    cJSON_Delete(mark);
    return is_end;
}

static FILE *open_journal(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        gprof_fail(GPROF_ERROR_IO, "%s is not a plain file", path);
        return NULL;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", path);
    }
    return file;
}

static gprof_status add_journal(reader *in, const char *path)
{
    FILE *file = open_journal(path);
    if (!file) {
        return GPROF_ERROR_IO;
    }
    gprof_status status = GPROF_OK;
    char *line = NULL;
    size_t room = 0;
    bool is_ended = false;
    uint64_t folders = 0;
    long offset = 0;
    for (ssize_t size; status == GPROF_OK && (size = getline(&line, &room, file)) > 0;
         offset += size) {
        const char *text = line + (strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        if (strncmp(text, MARK_PREFIX, strlen(MARK_PREFIX)) == 0) {
            is_ended = read_mark(in->run, text, &folders);
        } else if (text[strspn(text, " \r\n")]) {
            is_ended = false;
            /* A kill can cut the last line short. */
            if (line[size - 1] == '\n') {
                gprof_saved_dump dump;
                status = parse_line(path, text, &dump);
                status = status == GPROF_OK ? add_entry(in, &dump, path, offset) : status;
                gprof_saved_close(&dump);
            }
        }
    }
    free(line);
    fclose(file);
    in->has_journal = true;
    in->claimed_folders += folders;
    if (!is_ended) {
        set_incomplete(in->run, "the run did not end: it was killed, crashed, or is still going");
    }
    return status;
}

static bool is_journal(const char *name)
{
    return strncmp(name, GPROF_JOURNAL_PREFIX, strlen(GPROF_JOURNAL_PREFIX)) == 0;
}

static int is_wanted(const struct dirent *entry)
{
    return entry->d_name[0] != '.' || is_journal(entry->d_name);
}

static void check_against_journal(const reader *in)
{
    char text[sizeof in->run->incomplete];
    in->run->is_unvouched = !in->has_journal && !in->needs_journal;
    if (!in->has_journal && in->needs_journal) {
        set_incomplete(in->run, "its hidden file " GPROF_JOURNAL_PREFIX
                                "* is missing; copy a directory of dumps whole");
    } else if (in->folders < in->claimed_folders) {
        snprintf(text, sizeof text, "only %" PRIu64 " of its %" PRIu64 " folders are there",
                 in->folders, in->claimed_folders);
        set_incomplete(in->run, text);
    }
}

static gprof_status add_folder(reader *in)
{
    struct dirent **names = NULL;
    const int count = scandir(in->folder, &names, is_wanted, alphasort);
    if (count < 0) {
        return gprof_fail(GPROF_ERROR_IO, "cannot read %s: %m", in->folder);
    }
    gprof_status status = GPROF_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (status == GPROF_OK &&
            snprintf(path, sizeof path, "%s/%s", in->folder, names[i]->d_name) < PATH_MAX) {
            status = is_journal(names[i]->d_name) ? add_journal(in, path)
                     : is_dump(path)              ? add_dump(in, path, false)
                                                  : GPROF_OK;
        }
        free(names[i]);
    }
    free(names);
    check_against_journal(in);
    return status;
}

static int by_place(const void *left, const void *right)
{
    const touch *a = left;
    const touch *b = right;
    if (a->place != b->place) {
        return GPROF_ORDER(a->place, b->place);
    }
    return a->number != b->number ? GPROF_ORDER(a->number, b->number) : a->is_write - b->is_write;
}

static void find_last_words(const reader *in)
{
    qsort(in->touches, in->touch_count, sizeof *in->touches, by_place);
    for (size_t i = 0; i < in->touch_count; i++) {
        const touch *last = &in->touches[i];
        if (last->is_write && (i + 1 == in->touch_count || last[1].place != last->place)) {
            in->run->entries[last->entry].has_last_word = true;
        }
    }
}

static int by_number(const void *a, const void *b)
{
    return GPROF_ORDER(((const gprof_run_entry *)a)->number, ((const gprof_run_entry *)b)->number);
}

gprof_status gprof_dump_run_open(const char *folder, gprof_dump_run *run)
{
    *run = (gprof_dump_run){0};
    reader in = {.folder = folder, .run = run};
    const gprof_status status = is_dump(folder) ? add_dump(&in, folder, true) : add_folder(&in);
    if (status == GPROF_OK && in.touches) {
        find_last_words(&in);
    }
    free(in.touches);
    if (status != GPROF_OK) {
        return status;
    }
    if (run->count == 0) {
        return run->incomplete[0] ? GPROF_OK
                                  : gprof_fail(GPROF_ERROR_ARGUMENT,
                                               "%s holds no dump to compare; make some with --dump "
                                               "data",
                                               folder);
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

gprof_status gprof_run_entry_open(const gprof_run_entry *entry, gprof_saved_dump *dump)
{
    if (entry->offset < 0) {
        return gprof_saved_open(entry->path, dump);
    }
    *dump = (gprof_saved_dump){0};
    FILE *file = open_journal(entry->path);
    if (!file) {
        return GPROF_ERROR_IO;
    }
    char *line = NULL;
    size_t room = 0;
    const gprof_status status =
        fseek(file, entry->offset, SEEK_SET) == 0 && getline(&line, &room, file) > 0
            ? parse_line(entry->path, line, dump)
            : gprof_fail(GPROF_ERROR_IO, "%s changed while it was read", entry->path);
    free(line);
    fclose(file);
    return status;
}
