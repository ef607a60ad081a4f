/* setenv() may free the array that getenv() is walking on another thread, and unsetenv() moves its
 * entries. So this builds a whole new array, publishes it with one store, and frees nothing. */
#include "core/base/variable.h"

#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The text of the new variable follows the array. */
typedef struct environment {
    struct environment *older;
    char *variables[];
} environment;

static environment *newest;

static bool holds_the_same(char *const *a, char *const *b, const char *new_variable)
{
    for (; *a && *b; a++, b++) {
        if (*a != *b && !(*b == new_variable && strcmp(*a, *b) == 0)) {
            return false;
        }
    }
    return !*a && !*b;
}

/* An equal array from earlier serves again, so that many starts and stops take no more memory. */
static environment *keep_once(environment *made, const char *new_variable)
{
    for (environment *earlier = newest; earlier; earlier = earlier->older) {
        if (holds_the_same(earlier->variables, made->variables, new_variable)) {
            free(made);
            return earlier;
        }
    }
    made->older = newest;
    return newest = made;
}

gprof_status gprof_set_variable(const char *name, const char *value)
{
    char **old = environ;
    size_t count = 0;
    while (old && old[count]) {
        count++;
    }
    const size_t length = strlen(name);
    const size_t text_size = value ? length + strlen(value) + sizeof "=" : 0;
    environment *made = malloc(sizeof *made + (count + 2) * sizeof(char *) + text_size);
    if (!made) {
        return gprof_fail(GPROF_ERROR_LIMIT, "cannot set %s: out of memory", name);
    }
    char **next = made->variables;
    for (size_t i = 0; i < count; i++) {
        if (strncmp(old[i], name, length) != 0 || old[i][length] != '=') {
            *next++ = old[i];
        }
    }
    char *variable = value ? (char *)&made->variables[count + 2] : NULL;
    if (variable) {
        snprintf(variable, text_size, "%s=%s", name, value);
        *next++ = variable;
    }
    *next = NULL;
    __atomic_store_n(&environ, keep_once(made, variable)->variables, __ATOMIC_RELEASE);
    return GPROF_OK;
}
