/* What a runtime says about its own work: steps, ranges, spans and marks.
 *
 * None of these can fail, and they start gprof only under `gprofctl run`, so a library may call
 * them freely. Texts may be freed on return, may be NULL, and are cut after 1023 bytes. */
#ifndef GPROF_ANNOTATE_H
#define GPROF_ANNOTATE_H

#include "base.h"

/* Spares a call the jump through the procedure linkage table, where the compiler can. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 6 && !defined(GPROF_DISABLE)
#define GPROF_DIRECT __attribute__((noplt))
#else
#define GPROF_DIRECT
#endif

GPROF_BEGIN_DECLS

/* Open and close this thread's step. Steps are tracked even while all is off. Work takes its
 * thread's step, else the process's only open step and that step's phase, else none. Beginning a
 * step ends the one that the thread had open. Neither waits for the device. */
GPROF_API void gprof_step_begin(uint64_t step) GPROF_OR_NOTHING;
GPROF_API void gprof_step_end(void) GPROF_OR_NOTHING;

/* Begins a step of a kind, such as "prefill" or "decode". Steps are only ever compared with others
 * of their kind, so use a few fixed names. With NULL or "" it is gprof_step_begin(), whose steps
 * are told apart by what they launch. The kind is the `detail` of the step's record. */
GPROF_API void gprof_step_begin_kind(uint64_t step, const char *kind) GPROF_OR_NOTHING;

typedef enum gprof_phase {
    GPROF_PHASE_NONE = 0, /* a range with none inherits its parent's */
    GPROF_PHASE_DATA = 1,
    GPROF_PHASE_FORWARD = 2,
    GPROF_PHASE_BACKWARD = 3,
    GPROF_PHASE_UPDATE = 4
} gprof_phase;

/* Zero it, then set `size`. */
typedef struct gprof_range_attributes {
    size_t size;        /* sizeof(gprof_range_attributes) */
    const char *detail; /* free text, such as shapes */
    uint64_t flops;     /* of the whole range; throughput comes from its kernels' device time */
    uint64_t bytes;
    uint64_t phase; /* a gprof_phase; `training_trace` records a range that sets one */
} gprof_range_attributes;

/* A token for an open range; 0 when all is off. */
typedef uint64_t gprof_range;

/* Ranges nest on a thread, 128 deep, and the innermost is the `op` of the work submitted in it. */
GPROF_API gprof_range gprof_range_begin(const char *name) GPROF_OR(0);
GPROF_API gprof_range gprof_range_begin_with(const char *name,
                                             const gprof_range_attributes *attributes) GPROF_OR(0);

/* A handle for a name that is known only at run time, such as a layer's in a model that has just
 * been loaded. It lasts as long as the process, and equal texts give the same handle. */
typedef uint32_t gprof_name;

/* Works while all is off. Gives 0 for NULL, for "", and once the table of names is full. */
GPROF_API gprof_name gprof_name_register(const char *text) GPROF_OR(0);

/* As the two above, but as cheap as a literal. A range with the name 0 is called "(unnamed)". */
GPROF_DIRECT GPROF_API gprof_range gprof_range_begin_named(gprof_name name) GPROF_OR(0);
GPROF_API gprof_range gprof_range_begin_named_with(gprof_name name,
                                                   const gprof_range_attributes *attributes)
    GPROF_OR(0);

/* Begins a range that sets the phase and bears its name. */
GPROF_API gprof_range gprof_phase_begin(gprof_phase phase) GPROF_OR(0);

/* Ends the range, and any still open inside it, which are marked as cut. Ignores 0, a range that
 * has ended, and another thread's. */
GPROF_DIRECT GPROF_API void gprof_range_end(gprof_range range) GPROF_OR_NOTHING;

/* A token for an open span; 0 when `host` is off. */
typedef uint64_t gprof_span;

/* Spans may overlap and end on any thread, and never set `op`. A second end is ignored. */
GPROF_API gprof_span gprof_span_begin(const char *name) GPROF_OR(0);
GPROF_API void gprof_span_end(gprof_span span) GPROF_OR_NOTHING;

/* Records an instant, while any profiling switch is on. */
GPROF_API void gprof_mark(const char *name, const char *detail) GPROF_OR_NOTHING;

/* For the macros below: one a call site, where the library remembers the name's number. */
typedef struct gprof_site {
    const char *name;
    uint32_t id;
} gprof_site;

GPROF_DIRECT GPROF_API gprof_range gprof_range_begin_site(gprof_site *site) GPROF_OR(0);

#define GPROF_JOIN_TOKENS(a, b) a##b
#define GPROF_JOIN(a, b) GPROF_JOIN_TOKENS(a, b)

#ifdef GPROF_DISABLE

#define GPROF_ACTIVE() 0
#define GPROF_RANGE_BEGIN(literal) UINT64_C(0)
#define GPROF_RANGE_BEGIN_NAMED(name) ((void)sizeof(name), UINT64_C(0))
#define GPROF_RANGE_END(range) ((void)(range))
#define GPROF_SCOPE(literal) ((void)0)
#define GPROF_SCOPE_NAMED(name) ((void)sizeof(name))

#else

/* Non-zero while any switch is in force. Read it through GPROF_ACTIVE(), and never write it. */
GPROF_API extern uint32_t gprof_active;

/* One load: guards the work of building a name or attributes. */
#define GPROF_ACTIVE() __builtin_expect(__atomic_load_n(&gprof_active, __ATOMIC_RELAXED) != 0, 0)

/* The fast forms, for a string literal: one inline test when off. */
#define GPROF_RANGE_BEGIN(literal)                                               \
    __extension__({                                                              \
        static gprof_site gprof_site_here = {"" literal, 0};                     \
        GPROF_ACTIVE() ? gprof_range_begin_site(&gprof_site_here) : UINT64_C(0); \
    })

/* The same for a gprof_name, which is not evaluated when off. */
#define GPROF_RANGE_BEGIN_NAMED(name) (GPROF_ACTIVE() ? gprof_range_begin_named(name) : UINT64_C(0))

#define GPROF_RANGE_END(range)                            \
    do {                                                  \
        const gprof_range gprof_range_here = (range);     \
        if (__builtin_expect(gprof_range_here != 0, 0)) { \
            gprof_range_end(gprof_range_here);            \
        }                                                 \
    } while (0)

static inline void gprof_scope_end(const gprof_range *range)
{
    GPROF_RANGE_END(*range);
}

/* A range that ends with its block. */
#define GPROF_SCOPE(literal)                                \
    const gprof_range GPROF_JOIN(gprof_scope_, __COUNTER__) \
        __attribute__((cleanup(gprof_scope_end), unused)) = GPROF_RANGE_BEGIN(literal)

#define GPROF_SCOPE_NAMED(name)                             \
    const gprof_range GPROF_JOIN(gprof_scope_, __COUNTER__) \
        __attribute__((cleanup(gprof_scope_end), unused)) = GPROF_RANGE_BEGIN_NAMED(name)

#endif

GPROF_END_DECLS

#endif
