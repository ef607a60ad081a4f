/* The host's own memory pools, recorded by `memory`.
 *
 * A pool reserves blocks, from a driver or elsewhere, and hands parts of them to tensors. The
 * two are reported apart, and a reserved block is no leak. A `block` is the driver's handle or
 * pointer; it is never dereferenced. None of these can fail; all ignore pool 0. */
#ifndef GPROF_POOL_H
#define GPROF_POOL_H

#include "base.h"

GPROF_BEGIN_DECLS

typedef uint64_t gprof_pool;

/* Names a new pool. Works while all is off, and holds nothing that must be freed. */
GPROF_API gprof_pool gprof_pool_create(const char *name) GPROF_OR(0);

/* The pool takes a block, and gives it back. A block that the driver destroys is given back.
 * gprof_pool_release() also frees the tensors that are still in the block. */
GPROF_API void gprof_pool_reserve(gprof_pool pool, const void *block,
                                  uint64_t bytes) GPROF_OR_NOTHING;
GPROF_API void gprof_pool_release(gprof_pool pool, const void *block) GPROF_OR_NOTHING;

/* A tensor begins and ends its use of `bytes` at `offset` in a block. `name` may be NULL. */
GPROF_API void gprof_pool_alloc(gprof_pool pool, const void *block, uint64_t offset, uint64_t bytes,
                                const char *name) GPROF_OR_NOTHING;
GPROF_API void gprof_pool_free(gprof_pool pool, const void *block,
                               uint64_t offset) GPROF_OR_NOTHING;

/* Frees every tensor in the pool. Its blocks stay reserved. */
GPROF_API void gprof_pool_reset(gprof_pool pool) GPROF_OR_NOTHING;

GPROF_END_DECLS

#endif
