/* The decoder: blocks go in, and records come out, joined, named and on the host's clock. The
 * reader and every live sink each have one. It trusts none of its input. */
#ifndef GPROF_READER_DECODER_DECODER_H
#define GPROF_READER_DECODER_DECODER_H

#include "core/record/frame.h"
#include "core/record/pages.h"
#include "reader/decoder/notes.h"

/* Release 0.1.0 stored every argument, though nobody had asked it to. For such a trace, the filter
 * gives the name of the `process` record, which is copied at once. Without a filter
 * the name is the whole line. It holds for every decoder, so set it before any is made. */
typedef const char *(*gprof_command_line_filter)(const char *command_line);
void gprof_decoder_filter_old_command_lines(gprof_command_line_filter filter);

/* Has every decoder give kernels the names that this returns, in memory from malloc(). For NULL,
 * a name stays as it is. */
typedef char *(*gprof_demangler)(const char *mangled);
void gprof_decoder_demangle_kernels(gprof_demangler demangle);

/* Has ranges with different details get different paths. It too holds for every decoder. */
void gprof_decoder_split_paths_by_detail(bool split);

/* NULL if memory has run out. A live decoder also heeds flushes. */
gprof_decoder *gprof_decoder_new(bool live);
void gprof_decoder_free(gprof_decoder *decoder);

/* Lets it start so many threads, which read pages ahead of it. Call this at most once. */
void gprof_decoder_unpack_ahead(gprof_decoder *decoder, size_t threads);

/* Feed a block only when gprof_decoder_next() has nothing more. False if the block is damaged. */
bool gprof_decoder_feed(gprof_decoder *decoder, uint32_t type, const uint8_t *bytes, size_t size);

/* The next batch, valid until the next call; 0 if more blocks are needed, or all has come out. */
size_t gprof_decoder_next(gprof_decoder *decoder, const gprof_record *const **records);

/* For batches that are handed over, in place of that: adds to the batch, and is true once it is
 * full. Otherwise it needs more blocks, or all has come out. */
bool gprof_decoder_fill(gprof_decoder *decoder);

/* The start block, or NULL before it has come. */
const gprof_start_block *gprof_decoder_start(const gprof_decoder *decoder);

/* The last round has come, or gprof_decoder_finish() was called. */
bool gprof_decoder_has_ended(const gprof_decoder *decoder);
bool gprof_decoder_ran_out_of_memory(const gprof_decoder *decoder);

/* Says which segment the first file is, before its records. */
void gprof_decoder_begin_segment(gprof_decoder *decoder, const gprof_origin_block *origin);

/* Takes the place of one segment's last round and of the next one's start block. Unless that
 * `follows` on the blocks so far, there is a hole between them. */
void gprof_decoder_next_segment(gprof_decoder *decoder, const gprof_start_block *start,
                                uint64_t number, bool follows);

/* For a trace that was not closed: takes what the ring file has beyond the blocks so far. */
void gprof_decoder_recover_tables(gprof_decoder *decoder, const gprof_rings_header *header,
                                  const uint8_t *registry, size_t size);
void gprof_decoder_recover_page(gprof_decoder *decoder, const gprof_page_view *view);
void gprof_decoder_finish(gprof_decoder *decoder);

#endif
