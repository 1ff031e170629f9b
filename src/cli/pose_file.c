/* Reading and writing the JSON of a pose, whose format docs/poses.md gives. */
#include "cli/pose_file.h"
#include "base/system.h"
#include "cli/internal.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, MAX_FILE_BYTES = 1 << 20 };

static const char *const section_names[] = {
    [POSE_OF_PLATFORM] = "platform", [POSE_OF_DEVICE] = "device", [POSE_OF_RULES] = "rules"};

static const struct built_in {
    const char *name, *text;
} built_ins[] = {
#define POSE(name, ...) {name, (const char[]){__VA_ARGS__, 0}},
#include "poses.inc"
#undef POSE
};

static const char *built_in_text(const char *name) {
    for (size_t i = 0; name && i < ANYCL_COUNT_OF(built_ins); i++)
        if (strcmp(built_ins[i].name, name) == 0) return built_ins[i].text;
    return NULL;
}

/* Values. Each reader gives false if the JSON is not what the property holds. */

/* Sizes of groups and alignments are divided by. */
static uint64_t least_number(pose_key key) {
    pose_type type = pose_properties[key].type;
    return type == POSE_AXES || type == POSE_ALIGNMENT || key == POSE_DEVICE_MAX_WORK_GROUP_SIZE ||
           key == POSE_MAX_KERNEL_GROUP || key == POSE_GROUP_MULTIPLE;
}

static uint64_t greatest_number(pose_key key) {
    return pose_properties[key].size == sizeof(cl_uint) ? UINT32_MAX : UINT64_C(1) << 63;
}

static bool read_number(const cJSON *value, pose_key key, uint64_t *number) {
    double given = cJSON_GetNumberValue(value);
    if (!(given >= (double)least_number(key) && given <= (double)greatest_number(key))) return false;
    *number = (uint64_t)given;
    return (double)*number == given;
}

static bool read_word(const cJSON *value, pose_key key, uint64_t *bits) {
    const pose_word *word = pose_properties[key].words;
    while (word->name && !(cJSON_IsString(value) && strcmp(word->name, value->valuestring) == 0)) word++;
    *bits |= word->value;
    return word->name;
}

static bool read_axes(pose *self, const cJSON *value, pose_key key) {
    size_t axes[3];
    for (int axis = 0; axis < 3; axis++) {
        uint64_t size = 0;
        if (!read_number(cJSON_GetArrayItem(value, axis), key, &size)) return false;
        axes[axis] = size;
    }
    pose_set_axes(self, axes);
    return cJSON_IsArray(value) && cJSON_GetArraySize(value) == 3;
}

static bool is_name(const char *text) {
    size_t length = text ? strlen(text) : 0;
    for (size_t i = 0; i < length; i++)
        if (!isgraph((unsigned char)text[i])) return false;
    return length && length < POSE_NAME_LENGTH;
}

static bool read_names(const cJSON *value, anycl_text *text) {
    for (const cJSON *item = value->child; item; item = item->next) {
        if (!is_name(cJSON_GetStringValue(item))) return false;
        anycl_text_print(text, "%s%s", text->length ? " " : "", item->valuestring);
    }
    return cJSON_IsArray(value);
}

static bool read_text(pose *self, const cJSON *value, pose_key key, anycl_error *err) {
    pose_type type = pose_properties[key].type;
    anycl_text names = {0};
    const char *text = cJSON_GetStringValue(value);
    if (type == POSE_NAMES) text = read_names(value, &names) ? anycl_text_get(&names, err) : NULL;
    bool valid = text && (type != POSE_VERSION || pose_version_in(text) != POSE_ANY_VERSION);
    if (valid && !pose_set_text(self, key, text))
        anycl_fail(err, ANYCL_ERROR_LIMIT, "a pose has room for %zu bytes of text, and %s goes past that",
                   sizeof self->texts, pose_properties[key].name);
    anycl_text_free(&names);
    return valid;
}

static bool read_value(pose *self, const cJSON *value, pose_key key, anycl_error *err) {
    uint64_t number = 0;
    bool valid = true;
    switch (pose_properties[key].type) {
    case POSE_TEXT:
    case POSE_NAMES:
    case POSE_VERSION: return read_text(self, value, key, err);
    case POSE_AXES: return read_axes(self, value, key);
    case POSE_BOOLEAN: valid = cJSON_IsBool(value), number = cJSON_IsTrue(value) != 0; break;
    case POSE_CHOICE: valid = read_word(value, key, &number); break;
    case POSE_FLAGS:
        valid = cJSON_IsArray(value);
        for (const cJSON *item = value->child; item; item = item->next) valid &= read_word(item, key, &number);
        break;
    default: valid = read_number(value, key, &number);
    }
    pose_set(self, key, number);
    return valid;
}

static void fail_value(const char *origin, pose_key key, anycl_error *err) {
    static const char *const expected[] = {[POSE_TEXT] = "a string",
                                           [POSE_CHOICE] = "one of",
                                           [POSE_AXES] = "a list of three whole numbers above 0",
                                           [POSE_BOOLEAN] = "true or false",
                                           [POSE_FLAGS] = "a list of any of",
                                           [POSE_NAMES] = "a list of names, each with no spaces",
                                           [POSE_VERSION] = "a string with a version in it, such as \"OpenCL 1.2\""};
    const pose_property *property = &pose_properties[key];
    anycl_text text = {0};
    if (expected[property->type])
        anycl_text_print(&text, "%s", expected[property->type]);
    else
        anycl_text_print(&text, "a whole number from %zu to %zu", (size_t)least_number(key),
                         (size_t)greatest_number(key));
    for (const pose_word *word = property->words; word && word->name; word++)
        anycl_text_print(&text, "%s \"%s\"", word == property->words ? "" : ",", word->name);
    if (anycl_text_get(&text, err))
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s: %s must be %s", origin, property->name, text.data);
    anycl_text_free(&text);
}

/* Documents */

/* A misspelt name is refused, since ignoring it would silently leave a limit out. A null takes back a base's value. */
static void read_section(pose *self, const cJSON *members, pose_section section, const char *origin, anycl_error *err) {
    if (!cJSON_IsObject(members))
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s: \"%s\" must be an object", origin, section_names[section]);
    for (const cJSON *member = members->child; member && !err->code; member = member->next) {
        pose_key key = 0;
        while (key < POSE_KEY_COUNT && strcmp(pose_properties[key].name, member->string) != 0) key++;
        if (key == POSE_KEY_COUNT)
            anycl_fail(err, ANYCL_ERROR_FORMAT,
                       "%s: a pose has no \"%.80s\"; anycl devices --write-pose shows the names", origin,
                       member->string);
        else if (pose_properties[key].section != section)
            anycl_fail(err, ANYCL_ERROR_FORMAT, "%s: %s belongs under \"%s\"", origin, member->string,
                       section_names[pose_properties[key].section]);
        else if (cJSON_IsNull(member))
            self->has[key] = false, self->values[key] = 0;
        else if (!read_value(self, member, key, err))
            fail_value(origin, key, err);
    }
}

static void read_member(pose *self, const cJSON *member, const char *origin, anycl_error *err) {
    static const char *const others[] = {"format_version", "base", "description"};
    for (size_t i = 0; i < ANYCL_COUNT_OF(others); i++)
        if (strcmp(member->string, others[i]) == 0) return;
    pose_section section = 0;
    while (section < ANYCL_COUNT_OF(section_names) && strcmp(member->string, section_names[section]) != 0) section++;
    if (section < ANYCL_COUNT_OF(section_names))
        read_section(self, member, section, origin, err);
    else
        anycl_fail(err, ANYCL_ERROR_FORMAT,
                   "%s: a pose has no \"%.80s\", only format_version, description, base, platform, device and rules",
                   origin, member->string);
}

static bool fail_unknown(anycl_code code, const char *subject, const char *name, anycl_error *err) {
    anycl_text names = {0};
    for (size_t i = 0; i < ANYCL_COUNT_OF(built_ins); i++)
        anycl_text_print(&names, "%s%s", i ? ", " : "", built_ins[i].name);
    if (anycl_text_get(&names, err))
        anycl_fail(err, code, "'%.200s' %s; the built-in poses are %s", name, subject, names.data);
    anycl_text_free(&names);
    return false;
}

static cJSON *parse(const char *text, const char *origin, anycl_error *err) {
    const char *end = text;
    cJSON *document = cJSON_ParseWithOpts(text, &end, true);
    size_t line = 1;
    for (const char *at = text; at < end; at++) line += *at == '\n';
    const cJSON *version = cJSON_GetObjectItemCaseSensitive(document, "format_version");
    if (!document)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is not JSON in UTF-8: see line %zu", origin, line);
    else if (!version)
        anycl_fail(err, ANYCL_ERROR_FORMAT,
                   "%s is not a pose, as it has no \"format_version\"; anycl devices --write-pose writes one", origin);
    else if (cJSON_GetNumberValue(version) != FORMAT_VERSION)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s has a \"format_version\" other than %d; a later anycl may read it",
                   origin, FORMAT_VERSION);
    return document;
}

static bool read_document(pose *self, const char *text, const char *origin, anycl_error *err) {
    cJSON *document = parse(text, origin, err);
    const cJSON *base = err->code ? NULL : cJSON_GetObjectItemCaseSensitive(document, "base");
    const char *base_name = base && cJSON_IsString(base) ? base->valuestring : "";
    if (base && built_in_text(base_name))
        read_document(self, built_in_text(base_name), base_name, err);
    else if (base)
        fail_unknown(ANYCL_ERROR_FORMAT, "cannot be a pose's \"base\"", base_name, err);
    for (const cJSON *member = err->code ? NULL : document->child; member && !err->code; member = member->next)
        read_member(self, member, origin, err);
    cJSON_Delete(document);
    return !err->code;
}

bool cli_pose_read(pose *self, const char *name, anycl_error *err) {
    memset(self, 0, sizeof *self); /* its padding too, because the layer hashes it */
    if (built_in_text(name)) return read_document(self, built_in_text(name), name, err);
    if (!anycl_is_file(name)) return fail_unknown(ANYCL_ERROR_ARGUMENT, "is neither a pose nor a file", name, err);
    char *text = anycl_read_file(name, MAX_FILE_BYTES, NULL, err);
    if (text) read_document(self, text, name, err);
    free(text);
    return !err->code;
}

/* Writing */

static cJSON *write_list(const pose *self, pose_key key) {
    const pose_property *property = &pose_properties[key];
    cJSON *list = cJSON_CreateArray();
    char name[POSE_NAME_LENGTH];
    for (const char *rest = property->type == POSE_NAMES ? pose_text(self, key) : ""; pose_next_name(&rest, name);)
        cJSON_AddItemToArray(list, cJSON_CreateString(name));
    for (const pose_word *word = property->words; word && word->name; word++)
        if (self->values[key] & word->value) cJSON_AddItemToArray(list, cJSON_CreateString(word->name));
    for (size_t axis = 0; property->type == POSE_AXES && axis < 3; axis++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber((double)self->axes[axis]));
    return list;
}

static cJSON *write_value(const pose *self, pose_key key) {
    const pose_word *word = pose_properties[key].words;
    switch (pose_properties[key].type) {
    case POSE_TEXT:
    case POSE_VERSION: return cJSON_CreateString(pose_text(self, key));
    case POSE_BOOLEAN: return cJSON_CreateBool(self->values[key] != 0);
    case POSE_AXES:
    case POSE_FLAGS:
    case POSE_NAMES: return write_list(self, key);
    case POSE_CHOICE:
        while (word->value != self->values[key]) word++;
        return cJSON_CreateString(word->name);
    default: return cJSON_CreateNumber((double)anycl_min(self->values[key], greatest_number(key)));
    }
}

/* The rules are the driver's, so they hold for its other devices too. The width of a group's SIMD unit may not. */
static void borrow_rules(pose *self, anycl_error *err) {
    pose known;
    for (size_t i = 0; i < ANYCL_COUNT_OF(built_ins) && cli_pose_read(&known, built_ins[i].name, err); i++) {
        if (strcmp(pose_text(&known, POSE_PLATFORM_NAME), pose_text(self, POSE_PLATFORM_NAME)) != 0) continue;
        for (pose_key key = 0; key < POSE_KEY_COUNT; key++)
            if (pose_properties[key].section == POSE_OF_RULES && known.has[key] && key != POSE_GROUP_MULTIPLE)
                pose_set(self, key, known.values[key]);
    }
}

static cl_int ask_device(const void *device, bool of_platform, cl_uint query, size_t room, void *answer,
                         size_t *size_out) {
    return internal_query_device(device, of_platform, query, room, answer, size_out);
}

cJSON *cli_pose_describe(const anycl_device_info *device, anycl_error *err) {
    pose measured;
    pose_measure(&measured, ask_device, device);
    borrow_rules(&measured, err);
    cJSON *document = cJSON_CreateObject(), *sections[ANYCL_COUNT_OF(section_names)];
    cJSON_AddNumberToObject(document, "format_version", FORMAT_VERSION);
    for (size_t i = 0; i < ANYCL_COUNT_OF(sections); i++)
        sections[i] = cJSON_AddObjectToObject(document, section_names[i]);
    for (pose_key key = 0; key < POSE_KEY_COUNT; key++)
        if (measured.has[key])
            cJSON_AddItemToObject(sections[pose_properties[key].section], pose_properties[key].name,
                                  write_value(&measured, key));
    return document;
}
