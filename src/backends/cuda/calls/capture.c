#include "backends/cuda/calls/capture.h"

#include "backends/cuda/calls/layouts.h"
#include "backends/cuda/commands/arguments.h"

/* More than a launch can have of attributes, each of which it may give once. */
#define ATTRIBUTE_LIMIT 32

static uint64_t word_at(const gprof_cu_reading *reading, unsigned index)
{
    const gprof_parameter *parameter = &reading->signature->function->parameters[index];
    const uint8_t *bytes =
        (const uint8_t *)reading->data->arguments + reading->signature->offsets[index];
    uint64_t word = 0;
    if (parameter->flags & GPROF_PARAMETER_POINTER || parameter->type->size == sizeof word) {
        memcpy(&word, bytes, sizeof word);
    } else if (parameter->type->size == sizeof(uint32_t)) {
        memcpy(&word, bytes, sizeof(uint32_t));
    } else {
        memcpy(&word, bytes, parameter->type->size);
    }
    return word;
}

static bool is_twin(const gprof_cupti_call *data)
{
    return data->function && strstr(data->function, "_pt");
}

static gprof_cu_mention mention_of(const gprof_cu_reading *reading, gprof_cu_step step,
                                   uint64_t handle)
{
    gprof_cu_mention mention = {reading->thread, reading->data, step.detail,
                                (gprof_cu_handle)(uintptr_t)handle};
    if (mention.sort == GPROF_CU_A_STREAM && !mention.handle) {
        mention.handle = is_twin(reading->data) ? GPROF_CU_THREAD_STREAM : GPROF_CU_LEGACY_STREAM;
    }
    return mention;
}

void gprof_cu_capture_before(gprof_cu_reading *reading)
{
    /* What a function destroys is its only argument. */
    if (reading->signature->count == 1 && reading->signature->steps[0].how == GPROF_CU_ENDED) {
        const gprof_cu_mention mention =
            mention_of(reading, reading->signature->steps[0], word_at(reading, 0));
        reading->taken = gprof_cu_handle_take(&mention);
    }
}

static void capture_handle(const gprof_cu_reading *reading, gprof_capture *call, unsigned index,
                           gprof_cu_step step, uint64_t handle, bool ok)
{
    const gprof_cu_how how = step.how;
    const gprof_cu_mention mention = mention_of(reading, step, handle);
    const gprof_cu_stream *stream = reading->acted ? reading->acted->stream : NULL;
    uint64_t id = 0;
    if (how == GPROF_CU_ENDED) {
        id = reading->taken.id;
        gprof_cu_handle_ends(&mention, reading->taken, ok);
    } else if (how == GPROF_CU_MADE) {
        id = gprof_cu_handle_made(&mention);
    } else if (mention.sort == GPROF_CU_A_STREAM && stream) {
        id = reading->acted->event.queue;
    } else {
        id = gprof_cu_handle_id(&mention, ok);
    }
    gprof_capture_object(call, index, handle, id);
}

/* Only a struct's members are copied, since its padding holds whatever lay in memory before. */
static void capture_value(gprof_capture *call, unsigned index, const gprof_type *type,
                          const uint8_t *value, bool is_valid)
{
    if (type->kind != GPROF_TYPE_STRUCT || !is_valid || !value) {
        gprof_capture_bytes(call, index, value, type->size, is_valid);
        return;
    }
    uint8_t *copy = memset(call->data + call->data_size, 0, type->size);
    for (const gprof_member *member = type->members; member < type->members + type->member_count;
         member++) {
        memcpy(copy + member->value, value + member->value, member->type->size);
    }
    gprof_capture_written(call, index, type->size, false);
}

/* They become a list of properties, with a word for each value. */
static void capture_attributes(gprof_capture *call, unsigned index,
                               const gprof_cu_launch_config *config)
{
    uint64_t list[2 * ATTRIBUTE_LIMIT + 1] = {0};
    size_t used = 0;
    for (uint32_t i = 0; i < config->attribute_count && used + 1 < GPROF_COUNT(list); i++) {
        const gprof_cu_launch_attribute *attribute = &config->attributes[i];
        const gprof_member *known =
            gprof_type_member(gprof_cu_type_attributes.element, attribute->id);
        if (known && known->type == &gprof_cu_type_cluster) {
            for (unsigned axis = 0; axis < 3; axis++) {
                list[used + 1] |= (uint64_t)(uint16_t)attribute->cluster[axis] << 16 * axis;
            }
        } else if (known) {
            memcpy(&list[used + 1], attribute->bytes, known->type->size);
        }
        list[used] = attribute->id;
        used += attribute->id != 0 ? 2 : 0;
    }
    gprof_capture_bytes(call, index, list, (used + 1) * sizeof *list, true);
}

static void capture_parameters(const gprof_cu_reading *reading, gprof_capture *call, unsigned index,
                               const void *pointer, bool ok)
{
    uint64_t words[GPROF_CU_PARAMETER_LIMIT];
    const int count = ok && reading->acted ? gprof_cu_argument_words(reading->acted, words) : -1;
    gprof_capture_bytes(call, index, count < 0 ? pointer : words, (size_t)count * sizeof *words,
                        count >= 0);
}

static void capture_pointer(const gprof_cu_reading *reading, gprof_capture *call, unsigned index,
                            const void *pointer, bool ok)
{
    const gprof_parameter *parameters = reading->signature->function->parameters;
    const gprof_type *type = parameters[index].type;
    const gprof_cu_step step = reading->signature->steps[index];
    const int status = *reading->data->result;
    switch (step.how) {
    case GPROF_CU_AS_CONFIG: {
        const gprof_cu_launch_config *config = pointer;
        capture_value(call, index, type, pointer, true);
        const unsigned extras = reading->signature->count;
        gprof_capture_word(call, extras, 0);
        if (ok && config->attribute_count != 0) {
            capture_attributes(call, extras, config);
        }
        gprof_capture_word(call, extras + 1, 0);
        if (config) {
            capture_handle(reading, call, extras + 1,
                           (gprof_cu_step){GPROF_CU_USED, GPROF_CU_A_STREAM},
                           (uintptr_t)config->geometry.stream, ok);
        }
        break;
    }
    case GPROF_CU_AS_NAME:
        gprof_capture_text(call, index, pointer,
                           ok || status == GPROF_CU_NOT_FOUND || status == GPROF_CU_FILE_NOT_FOUND);
        break;
    case GPROF_CU_AS_LIST:
        gprof_capture_bytes(call, index, pointer,
                            word_at(reading, step.detail) * type->element->size, ok);
        break;
    case GPROF_CU_AS_CHOSEN: {
        const gprof_member *attribute =
            gprof_type_member(parameters[step.detail].type, (int64_t)word_at(reading, step.detail));
        capture_value(call, index, attribute ? attribute->type : type, pointer, ok && attribute);
        break;
    }
    case GPROF_CU_AS_PARAMETERS:
        capture_parameters(reading, call, index, pointer, ok);
        break;
    default:
        capture_value(call, index, type, pointer,
                      ok || step.how == GPROF_CU_ALWAYS ||
                          (step.how == GPROF_CU_AS_VERDICT && status == GPROF_CU_UPDATE_REFUSED));
    }
}

void gprof_cu_capture_after(const gprof_cu_reading *reading, gprof_capture *call)
{
    const gprof_cu_signature *signature = reading->signature;
    const bool ok = !gprof_cu_has_failed(signature->function, *reading->data->result);
    for (unsigned i = 0; i < signature->count; i++) {
        const gprof_cu_how how = signature->steps[i].how;
        const uint64_t word = word_at(reading, i);
        const void *pointer = (const void *)(uintptr_t)word;
        if (how == GPROF_CU_USED || how == GPROF_CU_ENDED) {
            capture_handle(reading, call, i, signature->steps[i], word, ok);
        } else if (how == GPROF_CU_BY_VALUE || (how <= GPROF_CU_MADE && !(ok && pointer))) {
            gprof_capture_word(call, i, word);
        } else if (how <= GPROF_CU_MADE) {
            capture_handle(reading, call, i, signature->steps[i], *(const uintptr_t *)pointer,
                           true);
        } else {
            capture_pointer(reading, call, i, pointer, ok);
        }
    }
}
