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
    if (value) {
        *next = (char *)&made->variables[count + 2];
        snprintf(*next++, text_size, "%s=%s", name, value);
    }
    *next = NULL;
    made->older = newest;
    newest = made;
    __atomic_store_n(&environ, made->variables, __ATOMIC_RELEASE);
    return GPROF_OK;
}
