/* Which launches mean the -inf that they write, as an attention mask does. */
#ifndef GPROF_DUMP_MASKS_H
#define GPROF_DUMP_MASKS_H

#include "subscribers/dump/format/subject.h"

/* The evidence that it does, from dumps.masks, its arguments, its source or the places of the
 * values; else NULL. */
const char *gprof_mask_declared(const gprof_launch *launch, const gprof_operand *output);

/* Kernels whose -inf a later launch turned into finite values, as a softmax does. */
void gprof_mask_learn(gprof_entry kernel);
bool gprof_mask_is_learnt(gprof_entry kernel);
void gprof_masks_forget(void);

#endif
