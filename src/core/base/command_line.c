#include "core/base/command_line.h"

#include "core/base/environment.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NOT_LETTERS "0123456789-_."
#define OPTION_NAME_MAX 64

static char first_folders[2][PATH_MAX];

/* What the arguments so far say about the next one, if that begins with a dash. */
typedef enum expectation {
    OPTION,
    OPTION_OR_VALUE, /* it follows an option that may take a value */
    VALUE,           /* it follows an option such as --password */
    ONLY_VALUES      /* it follows "--" */
} expectation;

typedef struct line {
    char text[GPROF_COMMAND_LINE_BYTES];
    size_t length;
    bool is_cut;
} line;

void gprof_command_line_note_folder(void)
{
    static bool is_noted;
    if (!is_noted) {
        is_noted = true;
        if (!getcwd(first_folders[0], PATH_MAX)) {
            first_folders[0][0] = '\0';
        }
        /* The program may have moved already, and then the shell's PWD says from where. */
        gprof_text_copy(first_folders[1], PATH_MAX, gprof_getenv("PWD"));
    }
}

/* The path that exec() was given, which lies apart from argv. */
static const char *program_path(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    return path ? path : "";
}

const char *gprof_program_name(void)
{
    return basename(program_path());
}

static void add_part(line *out, const char *text, size_t length)
{
    const size_t room = sizeof out->text - sizeof " " GPROF_LEFT_OUT - out->length;
    if (!out->is_cut) {
        const size_t kept = length > room ? gprof_text_length(text, room) : length;
        memcpy(out->text + out->length, text, kept);
        out->length += kept;
        out->is_cut = kept < length;
    }
}

static void add(line *out, const char *text)
{
    add_part(out, text, strlen(text));
}

static bool names_file(const char *text)
{
    static char path[PATH_MAX];
    if (*text == '\0' || *text == '/') {
        return access(text, F_OK) == 0;
    }
    for (size_t i = 0; i < GPROF_COUNT(first_folders); i++) {
        const char *folder = first_folders[i];
        if (*folder && snprintf(path, sizeof path, "%s/%s", folder, text) < PATH_MAX &&
            access(path, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

static void add_value(line *out, const char *value)
{
    add(out, names_file(value) ? value : GPROF_LEFT_OUT);
}

/* The length of the option's name that begins the argument, dashes included, or 0 for a value.
 * After one dash that is one letter, since -psecret looks just like -verbose. */
static size_t option_length(const char *argument, expectation expected)
{
    const size_t dashes = strspn(argument, "-");
    const char *name = argument + dashes;
    if (expected >= VALUE || dashes == 0 || dashes > 2 || strspn(name, LOWER UPPER) == 0) {
        return 0;
    }
    if (dashes == 1) {
        return expected == OPTION || name[1] == '\0' ? 2 : 0;
    }
    /* A random token can begin with two dashes, but has capitals or signs that few names have. */
    const size_t length = strspn(name, LOWER UPPER NOT_LETTERS);
    const bool is_plain =
        strspn(name, LOWER NOT_LETTERS) == length && (name[length] == '\0' || name[length] == '=');
    return length <= OPTION_NAME_MAX && (expected == OPTION || is_plain) ? dashes + length : 0;
}

/* These names only ever hide more: no value is shown for want of being listed here. */
static bool takes_secret(const char *option)
{
    static const char *const endings[] = {"token",  "key", "secret", "password",   "passphrase",
                                          "passwd", "pwd", "pass",   "credential", "auth"};
    const size_t length = strlen(option);
    for (size_t i = 0; i < GPROF_COUNT(endings); i++) {
        const size_t ending = strlen(endings[i]);
        if (length > ending && strcasecmp(option + length - ending, endings[i]) == 0) {
            return true;
        }
    }
    return false;
}

static expectation add_screened(line *out, const char *argument, expectation expected)
{
    if (strcmp(argument, "--") == 0) {
        add(out, argument);
        return ONLY_VALUES;
    }
    const size_t length = option_length(argument, expected);
    const char *rest = argument + length;
    if (length > 0 && *rest == '\0') {
        add(out, argument);
        return takes_secret(argument) ? VALUE : OPTION_OR_VALUE;
    }
    const size_t sign = length > 0 && *rest == '=';
    add_part(out, argument, length + sign);
    add_value(out, rest + sign);
    if (expected == ONLY_VALUES) {
        return ONLY_VALUES;
    }
    /* What was hidden may have been an option, as in "-v -xp", and then its value comes next. */
    if (*argument == '-' && !strchr(argument, '=')) {
        return takes_secret(argument) ? VALUE : OPTION_OR_VALUE;
    }
    return OPTION;
}

/* Returns the size, which is `capacity` if there may be more. */
static size_t read_arguments(char *bytes, size_t capacity)
{
    size_t size = 0;
    const int fd = open("/proc/thread-self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        for (ssize_t got; size < capacity && (got = read(fd, bytes + size, capacity - size)) > 0;) {
            size += (size_t)got;
        }
        close(fd);
    }
    bytes[size] = '\0';
    return size;
}

/* A title may end like a path, so the whole of it must be the program's name or a file's. */
static bool is_program(const char *first)
{
    return strcmp(first, gprof_program_name()) == 0 || strcmp(first, program_path()) == 0 ||
           names_file(first);
}

const char *gprof_command_line(bool whole)
{
    static char bytes[64 * GPROF_KIB + 1];
    static line out;
    size_t size = read_arguments(bytes, sizeof bytes - 1);
    bool has_more = size == sizeof bytes - 1;
    /* A process that wipes its arguments leaves a run of NULs, which are not empty arguments. */
    while (size > 1 && bytes[size - 1] == '\0' && bytes[size - 2] == '\0') {
        size--;
    }
    out.length = 0;
    out.is_cut = false;

    if (size == 0 || !(whole || is_program(bytes))) {
        /* A title was written over the arguments, so what follows it may be the end of any one. */
        add(&out, program_path());
        has_more = true;
    } else {
        add(&out, bytes);
        expectation expected = OPTION;
        for (size_t at = strlen(bytes) + 1; at < size && !out.is_cut;
             at += strlen(bytes + at) + 1) {
            if (whole) {
                add(&out, " ");
                add(&out, bytes + at);
            } else if (at + strlen(bytes + at) < size || !has_more) {
                add(&out, " ");
                expected = add_screened(&out, bytes + at, expected);
            }
        }
    }
    gprof_text_copy(out.text + out.length, sizeof out.text - out.length,
                    has_more || out.is_cut ? " " GPROF_LEFT_OUT : "");
    return out.text;
}
