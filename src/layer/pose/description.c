/* The properties of a pose: keeping them, measuring them on a real device, and giving them as answers. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300 /* for the names of the later queries, whatever this file is built into */
#include "layer/pose/description.h"
#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define WORD(name)                                                                                                     \
    { #name, name }
static const pose_word device_types[] = {
    WORD(CL_DEVICE_TYPE_CPU), WORD(CL_DEVICE_TYPE_GPU), WORD(CL_DEVICE_TYPE_ACCELERATOR), {0}};
static const pose_word local_memory_types[] = {WORD(CL_LOCAL), WORD(CL_GLOBAL), {0}};
static const pose_word queue_properties[] = {
    WORD(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), WORD(CL_QUEUE_PROFILING_ENABLE), {0}};
static const pose_word svm_capabilities[] = {WORD(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER),
                                             WORD(CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
                                             WORD(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM),
                                             WORD(CL_DEVICE_SVM_ATOMICS),
                                             {0}};
static const pose_word float_capabilities[] = {WORD(CL_FP_DENORM),
                                               WORD(CL_FP_INF_NAN),
                                               WORD(CL_FP_ROUND_TO_NEAREST),
                                               WORD(CL_FP_ROUND_TO_ZERO),
                                               WORD(CL_FP_ROUND_TO_INF),
                                               WORD(CL_FP_FMA),
                                               WORD(CL_FP_SOFT_FLOAT),
                                               WORD(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
                                               {0}};
static const pose_word stages[] = {
    {"build", POSE_AT_BUILD}, {"kernel", POSE_AT_KERNEL}, {"launch", POSE_AT_LAUNCH}, {0}};

#define QUERY(name, type, c_type, words)                                                                               \
    {"CL_" #name,    POSE_##name < POSE_DEVICE_TYPE ? POSE_OF_PLATFORM : POSE_OF_DEVICE,                               \
     POSE_##type,    CL_##name,                                                                                        \
     sizeof(c_type), words},
#define RULE(key, name, type, words) {name, POSE_OF_RULES, POSE_##type, 0, sizeof(uint64_t), words},
const pose_property pose_properties[POSE_KEY_COUNT] = {POSE_QUERIES(QUERY) POSE_RULES(RULE)};

static bool is_text(pose_type type) { return type == POSE_TEXT || type == POSE_NAMES || type == POSE_VERSION; }

void pose_set(pose *self, pose_key key, uint64_t value) {
    self->has[key] = true;
    self->values[key] = value;
}

void pose_set_axes(pose *self, const size_t axes[3]) {
    self->has[POSE_DEVICE_MAX_WORK_ITEM_SIZES] = true;
    memcpy(self->axes, axes, sizeof self->axes);
}

/* A text that fits where the old one was takes its place, so narrowing never runs out of room. */
bool pose_set_text(pose *self, pose_key key, const char *text) {
    size_t size = strlen(text) + 1;
    if (!self->has[key] || size > strlen(pose_text(self, key)) + 1) {
        if (size > sizeof self->texts - self->texts_length) return false;
        pose_set(self, key, self->texts_length);
        self->texts_length += size;
    }
    memmove(self->texts + self->values[key], text, size);
    return true;
}

const char *pose_text(const pose *self, pose_key key) { return self->has[key] ? self->texts + self->values[key] : ""; }

bool pose_next_name(const char **rest, char name[POSE_NAME_LENGTH]) {
    *rest += strspn(*rest, " ");
    size_t length = strcspn(*rest, " ");
    snprintf(name, POSE_NAME_LENGTH, "%.*s", (int)length, *rest);
    *rest += length;
    return length > 0;
}

bool pose_offers(const pose *self, const char *name) {
    pose_key key = strncmp(name, "__", 2) == 0 ? POSE_DEVICE_OPENCL_C_FEATURES : POSE_DEVICE_EXTENSIONS;
    char listed[POSE_NAME_LENGTH];
    for (const char *rest = pose_text(self, key); pose_next_name(&rest, listed);)
        if (strcmp(listed, name) == 0) return true;
    return !self->has[key];
}

static const char *first_digit(const char *text) { return text + strcspn(text, "0123456789"); }

unsigned pose_version_in(const char *text) {
    const char *number = first_digit(text);
    if (!number[0] || number[1] != '.' || !isdigit((unsigned char)number[2])) return POSE_ANY_VERSION;
    return (unsigned)(100 * (number[0] - '0') + 10 * (number[2] - '0'));
}

unsigned pose_version(const pose *self, pose_key key) { return pose_version_in(pose_text(self, key)); }

/* Measuring */

typedef union reply {
    cl_uint narrow;
    cl_ulong wide;
    size_t axes[3];
    cl_name_version features[128];
    char text[128 * sizeof(cl_name_version)];
} reply;

/* Drivers pad their lists with spaces, and some name a feature twice. */
static void keep_names(pose *self, pose_key key, const reply *given, size_t size) {
    char joined[sizeof given->text + 2] = " ", name[POSE_NAME_LENGTH], padded[POSE_NAME_LENGTH + 2], *end = joined + 1;
    const char *rest = given->text;
    for (size_t i = 0;; i++) {
        if (key == POSE_DEVICE_OPENCL_C_FEATURES)
            rest = i < size / sizeof *given->features ? given->features[i].name : "";
        if (!pose_next_name(&rest, name)) break;
        snprintf(padded, sizeof padded, " %s ", name);
        if (!strstr(joined, padded)) end = stpcpy(end, padded + 1);
    }
    end[-1] = '\0';
    pose_set_text(self, key, joined + 1);
}

/* A device's type may have several bits, such as the one that marks the default device. */
static void keep_choice(pose *self, pose_key key, uint64_t value) {
    const pose_word *word = pose_properties[key].words;
    while (word->name && !(word->value & value)) word++;
    if (word->name) pose_set(self, key, word->value);
}

void pose_measure(pose *self, pose_source source, const void *subject) {
    *self = (pose){0};
    for (pose_key key = 0; pose_properties[key].query; key++) {
        const pose_property *property = &pose_properties[key];
        reply given = {.text = ""};
        size_t size = 0;
        if (source(subject, property->section == POSE_OF_PLATFORM, property->query, sizeof given - 1, &given, &size))
            continue;
        uint64_t number = property->size == sizeof given.narrow ? given.narrow : given.wide;
        if (property->type == POSE_NAMES)
            keep_names(self, key, &given, size);
        else if (is_text(property->type))
            pose_set_text(self, key, given.text);
        else if (property->type == POSE_AXES)
            pose_set_axes(self, given.axes);
        else if (property->type == POSE_CHOICE)
            keep_choice(self, key, number);
        else
            pose_set(self, key, number);
    }
}

/* Narrowing */

static void narrow_names(pose *self, pose_key key, const pose *real) {
    char kept[sizeof self->texts] = "", name[POSE_NAME_LENGTH], *end = kept;
    for (const char *rest = pose_text(self, key); pose_next_name(&rest, name);)
        if (pose_offers(real, name)) end = stpcpy(stpcpy(end, end == kept ? "" : " "), name);
    pose_set_text(self, key, kept);
}

static void narrow_version(pose *self, pose_key key, const pose *real) {
    unsigned own = pose_version(self, key);
    if (own != POSE_ANY_VERSION && own > pose_version(real, key))
        memcpy((char *)first_digit(pose_text(self, key)), first_digit(pose_text(real, key)), strlen("1.2"));
}

static void narrow_property(pose *self, pose_key key, const pose *real) {
    uint64_t *value = &self->values[key];
    switch (pose_properties[key].type) {
    case POSE_LIMIT:
    case POSE_BOOLEAN: *value = anycl_min(*value, real->values[key]); break;
    case POSE_ALIGNMENT: *value = anycl_max(*value, real->values[key]); break;
    case POSE_FLAGS: *value &= real->values[key]; break;
    case POSE_NAMES: narrow_names(self, key, real); break;
    case POSE_VERSION: narrow_version(self, key, real); break;
    case POSE_AXES:
        for (size_t axis = 0; axis < 3; axis++) self->axes[axis] = anycl_min(self->axes[axis], real->axes[axis]);
        break;
    default: break;
    }
}

void pose_narrow(pose *self, const pose *real) {
    for (pose_key key = 0; pose_properties[key].query; key++) {
        /* A query that the real device does not know is left for it to refuse, unless the answer is only a name. */
        if (!real->has[key] && pose_properties[key].type != POSE_TEXT) self->has[key] = false;
        if (self->has[key]) narrow_property(self, key, real);
    }
    if (strcmp(pose_text(real, POSE_DEVICE_PROFILE), "EMBEDDED_PROFILE") == 0) self->has[POSE_DEVICE_PROFILE] = false;
    if (!pose_allows(self, POSE_DEVICE_IMAGE_SUPPORT))
        for (pose_key key = POSE_DEVICE_IMAGE2D_MAX_WIDTH; key <= POSE_DEVICE_MAX_SAMPLERS; key++)
            pose_set(self, key, 0);
    if (!pose_offers(self, "cl_khr_fp64")) pose_set(self, POSE_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, 0);
    if (!pose_offers(self, "cl_khr_fp16")) pose_set(self, POSE_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, 0);
    uint64_t total = pose_limit(self, POSE_DEVICE_GLOBAL_MEM_SIZE);
    if (total <
        anycl_min(pose_limit(self, POSE_DEVICE_MAX_MEM_ALLOC_SIZE), pose_limit(real, POSE_DEVICE_MAX_MEM_ALLOC_SIZE)))
        pose_set(self, POSE_DEVICE_MAX_MEM_ALLOC_SIZE, total);
}

/* Answering */

bool pose_find_answer(const pose *self, cl_uint query, pose_answer *found) {
    pose_key key = 0;
    while (pose_properties[key].query && pose_properties[key].query != query) key++;
    const pose_property *property = &pose_properties[key];
    /* The list of features has versions in it, which only the real device can give. */
    if (!property->query || !self->has[key] || key == POSE_DEVICE_OPENCL_C_FEATURES) return false;
    const char *text = is_text(property->type) ? pose_text(self, key) : NULL;
    *found = (pose_answer){&self->values[key], property->size, (cl_uint)self->values[key]};
    if (text)
        *found = (pose_answer){.bytes = text, .size = strlen(text) + 1};
    else if (property->type == POSE_AXES)
        *found = (pose_answer){.bytes = self->axes, .size = sizeof self->axes};
    else if (property->size == sizeof found->narrow)
        found->bytes = &found->narrow;
    return true;
}
