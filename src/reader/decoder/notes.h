/* The notes that the decoder and the reader add to a trace. batch.c defines them. */
#ifndef GPROF_READER_DECODER_NOTES_H
#define GPROF_READER_DECODER_NOTES_H

typedef struct gprof_decoder gprof_decoder;

/* Adds a note about missing data, once for each code. Both texts are static. */
void gprof_decoder_note_gap(gprof_decoder *decoder, const char *code, const char *message);
void gprof_decoder_note_damage(gprof_decoder *decoder);

/* Adds a note that casts no doubt on the data. */
void gprof_decoder_note_info(gprof_decoder *decoder, const char *code, const char *message);

#endif
