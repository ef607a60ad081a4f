#include "analysis/names.h"

#include <ctype.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#define GAP ".."
#define GAP_BYTES (sizeof GAP - 1)

/* The nearest neighbours alone decide that a name is unique. Further ones only add hints. */
#define NEIGHBOUR_LIMIT 256
#define FORK_LIMIT 16

/* How much of a long word is first kept on each side of the place where it differs. */
#define FORK_REACH 5

#define NONDESCRIPT_BYTES 8

static bool is_inside_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static bool is_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static bool skip(const char **at, const char *prefix)
{
    const bool is_there = strncmp(*at, prefix, strlen(prefix)) == 0;
    *at += is_there ? strlen(prefix) : 0;
    return is_there;
}

/* Past the parenthesis that closes the one at `at`. */
static const char *past_parentheses(const char *at)
{
    int depth = 0;
    do {
        depth += (*at == '(') - (*at == ')');
    } while (*++at && depth > 0);
    return at;
}

/* A signature's return type ends at its last space outside all brackets. */
static const char *past_return_type(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth == 0 && *at == '(' && at > name && (is_word(at[-1]) || at[-1] == '>')) {
            return start;
        }
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        start = depth == 0 && *at == ' ' ? at + 1 : start;
    }
    return name;
}

/* A function called "kernel" or "run" is known by its namespace. */
static bool is_nondescript(const char *name)
{
    size_t length = 0;
    while (is_word(name[length])) {
        length++;
    }
    return length > 0 && length <= NONDESCRIPT_BYTES && name[length] != ':';
}

char *gprof_name_brief(const char *name)
{
    char *brief = xstrdup(name);
    if (!strstr(name, "::") && !strchr(name, '<') && strncmp(name, "void ", strlen("void ")) != 0) {
        return brief;
    }
    char *out = brief;
    bool is_in_arguments = false;
    for (const char *at = past_return_type(name); *at;) {
        const bool follows_name = out > brief && (is_word(out[-1]) || out[-1] == '>');
        if (skip(&at, "(anonymous namespace)::") || skip(&at, "::operator()() const")) {
            continue;
        }
        if (*at == '(' && follows_name) {
            at = past_parentheses(at);
            skip(&at, " const");
            if (skip(&at, "::")) {
                out = stpcpy(out, "::"); /* a function says where its lambda is from, so it stays */
            }
        } else if (out > brief && is_word(out[-1]) && skip(&at, "::")) {
            if (!is_in_arguments && is_nondescript(at)) {
                out = stpcpy(out, "::");
            }
            while (out > brief && is_word(out[-1])) {
                out--;
            }
        } else if (*at == ' ' && at[1] == '>') {
            at++;
        } else {
            is_in_arguments |= *at == '<';
            *out++ = *at++;
        }
    }
    *out = '\0';
    return brief;
}

/* A text, and which of its bytes are to be shown. */
typedef struct excerpt {
    const char *text;
    size_t length;
    size_t width;
    size_t (*measure)(const char *);
    bool *kept;
    bool *trial;
    char *shown;
} excerpt;

/* A gap no longer than its mark is shown as it is. */
static const char *spell(const excerpt *self, const bool *kept)
{
    char *out = self->shown;
    for (size_t at = 0, end = 0; at < self->length; at = end) {
        const bool *change = memchr(kept + at, !kept[at], self->length - at);
        end = change ? (size_t)(change - kept) : self->length;
        if (!kept[at] && end - at > GAP_BYTES) {
            /* In a text that was shortened before, one mark does for gaps that touch. */
            while (out > self->shown && out[-1] == '.') {
                out--;
            }
            out = stpcpy(out, GAP);
            end += strspn(self->text + end, ".");
        } else {
            out = mempcpy(out, self->text + at, end - at);
        }
    }
    *out = '\0';
    return self->shown;
}

/* Keeps these bytes too, as whole characters, if the result still fits. */
static bool keep(excerpt *self, size_t from, size_t to)
{
    to = GPROF_MIN(to, self->length);
    while (from > 0 && is_inside_character(self->text[from])) {
        from--;
    }
    while (is_inside_character(self->text[to])) {
        to++;
    }
    memcpy(self->trial, self->kept, self->length);
    memset(self->trial + from, true, to - from);
    const bool fits = self->measure(spell(self, self->trial)) <= self->width;
    if (fits) {
        memcpy(self->kept, self->trial, self->length);
    }
    return fits;
}

/* Keeps the word around a byte, as far as `reach` on either side. */
static bool keep_word(excerpt *self, size_t at, size_t reach)
{
    size_t from = at;
    size_t to = at + 1;
    while (from > 0 && at - from < reach && is_word(self->text[from - 1])) {
        from--;
    }
    while (to - at <= reach && is_word(self->text[to - 1]) && is_word(self->text[to])) {
        to++;
    }
    return keep(self, from, to);
}

static void keep_from(excerpt *self, size_t from, size_t most)
{
    size_t count = 1;
    while (count <= most && from + count <= self->length && keep(self, from, from + count)) {
        count++;
    }
}

static void keep_tail(excerpt *self, size_t most)
{
    size_t count = 1;
    while (count <= GPROF_MIN(most, self->length) &&
           keep(self, self->length - count, self->length)) {
        count++;
    }
}

/* `forks` are the places where the text parts from others, deepest first. */
static void choose(excerpt *self, const size_t *forks, size_t count)
{
    if (count > 0 && !keep_word(self, forks[0], FORK_REACH)) {
        keep_word(self, forks[0], 0);
    }
    keep_from(self, 0, strspn(self->text, " ") + self->width / 3);
    for (size_t i = 0; i < count; i++) {
        if (!keep_word(self, forks[i], SIZE_MAX)) {
            keep_word(self, forks[i], FORK_REACH);
        }
    }
    /* A template is told by its first arguments, and most other names by their ends. */
    if (strchr(self->text, '<')) {
        keep_word(self, 0, SIZE_MAX);
        keep_from(self, count > 0 ? forks[0] : 0, SIZE_MAX);
    } else {
        keep_tail(self, (self->width - GAP_BYTES) / 3);
    }
    keep_from(self, 0, SIZE_MAX);
}

typedef struct sorted_text {
    char **place;
    char *text;    /* as it was given */
    size_t shared; /* the bytes that it has in common with the one before; SIZE_MAX if equal */
} sorted_text;

static int by_text(const void *a, const void *b)
{
    return strcmp(((const sorted_text *)a)->text, ((const sorted_text *)b)->text);
}

static int by_result(const void *a, const void *b)
{
    const int order = strcmp(*((const sorted_text *)a)->place, *((const sorted_text *)b)->place);
    return order != 0 ? order : by_text(a, b);
}

static size_t shared_bytes(const char *a, const char *b)
{
    size_t count = 0;
    while (a[count] && a[count] == b[count]) {
        count++;
    }
    return a[count] == b[count] ? SIZE_MAX : count;
}

/* In sorted order, the start that two texts share is the shortest of those between them. */
static size_t find_forks(const sorted_text *all, size_t count, size_t index, size_t *forks)
{
    const size_t length = strlen(all[index].text);
    bool *is_fork = xcalloc(length + 1, sizeof *is_fork);
    size_t before = SIZE_MAX;
    size_t after = SIZE_MAX;
    for (size_t step = 1; step <= NEIGHBOUR_LIMIT; step++) {
        before = step <= index ? GPROF_MIN(before, all[index - step + 1].shared) : 0;
        after = index + step < count ? GPROF_MIN(after, all[index + step].shared) : 0;
        is_fork[before == SIZE_MAX ? 0 : GPROF_MIN(before, length - 1)] = true;
        is_fork[after == SIZE_MAX ? 0 : GPROF_MIN(after, length - 1)] = true;
    }
    size_t found = 0;
    for (size_t at = length - 1; at > 0 && found < FORK_LIMIT; at--) {
        if (is_fork[at]) {
            forks[found++] = at;
        }
    }
    free(is_fork);
    return found;
}

static char *shortened(const sorted_text *all, size_t count, size_t index, size_t width,
                       size_t (*measure)(const char *))
{
    const size_t length = strlen(all[index].text);
    excerpt self = {
        .text = all[index].text,
        .length = length,
        .width = width,
        .measure = measure,
        .kept = xcalloc(length, sizeof(bool)),
        .trial = xcalloc(length, sizeof(bool)),
        .shown = xmalloc(length + 1),
    };
    size_t forks[FORK_LIMIT];
    choose(&self, forks, find_forks(all, count, index, forks));
    char *result = xstrdup(spell(&self, self.kept));
    free(self.kept);
    free(self.trial);
    free(self.shown);
    return result;
}

/* Where the width leaves no room for all that sets a text apart, a number does it. */
static void number_the_alike(sorted_text *all, size_t count, size_t width,
                             size_t (*measure)(const char *))
{
    qsort(all, count, sizeof *all, by_result);
    size_t *numbers = xcalloc(count, sizeof *numbers);
    size_t last = 1;
    for (size_t i = 1; i < count; i++) {
        if (strcmp(*all[i].place, *all[i - 1].place) == 0) {
            numbers[i] = strcmp(all[i].text, all[i - 1].text) == 0 ? numbers[i - 1] : ++last;
        }
    }
    for (size_t i = 0; i < count; i++) {
        char *text = *all[i].place;
        for (size_t length = strlen(text); numbers[i] != 0; length--) {
            char *numbered = xasprintf("%.*s~%zu", (int)length, text, numbers[i]);
            if (length == 0 || (!is_inside_character(text[length]) && measure(numbered) <= width)) {
                *all[i].place = numbered;
                free(text);
                break;
            }
            free(numbered);
        }
    }
    free(numbers);
}

void gprof_names_shorten(char **texts, size_t count, size_t width, size_t (*measure)(const char *))
{
    sorted_text *all = xcalloc(count, sizeof *all);
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        if (texts[i]) {
            all[used++] = (sorted_text){.place = &texts[i], .text = texts[i]};
        }
    }
    qsort(all, used, sizeof *all, by_text);
    for (size_t i = 1; i < used; i++) {
        all[i].shared = shared_bytes(all[i - 1].text, all[i].text);
    }
    for (size_t i = 0; i < used; i++) {
        *all[i].place = i > 0 && all[i].shared == SIZE_MAX ? xstrdup(*all[i - 1].place)
                        : measure(all[i].text) > width     ? shortened(all, used, i, width, measure)
                                                           : xstrdup(all[i].text);
    }
    number_the_alike(all, used, width, measure);
    for (size_t i = 0; i < used; i++) {
        free(all[i].text);
    }
    free(all);
}
