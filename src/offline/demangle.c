#include "offline/demangle.h"

#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

/* A mangled name refers back to its own parts, so a short one can stand for gigabytes. */
#define LONGEST_NAME 16384

/* SYCL names a kernel by the type that stands for it. */
#define TYPE_PREFIX "typeinfo name for "

typedef struct spelling {
    jmp_buf too_long;
    size_t length;
    char text[LONGEST_NAME + 1];
} spelling;

/* With a callback the demangler allocates nothing, so it can be left by a jump. */
static void append(const char *piece, size_t length, void *user)
{
    spelling *self = user;
    if (length > LONGEST_NAME - self->length) {
        longjmp(self->too_long, 1);
    }
    memcpy(self->text + self->length, piece, length);
    self->length += length;
    self->text[self->length] = '\0';
}

static bool spell(spelling *self, const char *name, int options)
{
    self->length = 0;
    if (setjmp(self->too_long) != 0) {
        return false;
    }
    return cplus_demangle_v3_callback(name, options, append, self) && self->length > 0;
}

char *gprof_demangle(const char *name)
{
    spelling self;
    /* The parameters come last, so a name that was recorded only in part may still do without. */
    if (strncmp(name, "_Z", 2) != 0 ||
        !(spell(&self, name, DMGL_PARAMS | DMGL_ANSI) || spell(&self, name, DMGL_ANSI))) {
        return NULL;
    }
    const bool is_type = strncmp(self.text, TYPE_PREFIX, strlen(TYPE_PREFIX)) == 0;
    return xstrdup(self.text + (is_type ? strlen(TYPE_PREFIX) : 0));
}
