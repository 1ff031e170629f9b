/* Writing what the compiler said of a struct as the `descr` of a NumPy structured array, and caching that. */
#include "runtime/programs/layout.h"
#include "base/types.h"
#include "runtime/programs/layout_probe.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct writer {
    const anycl_fact *next, *end;
    anycl_text text;
    bool incomplete; /* alignment does not explain a gap, so a macro must have declared a member there */
} writer;

/* A struct, as far as it has been written. */
typedef struct progress {
    uint32_t covered; /* bytes */
    bool has_entries;
} progress;

static const anycl_fact *take(writer *output) {
    static const anycl_fact past_the_end = {.kind = ANYCL_FACT_END};
    return output->next < output->end ? output->next++ : &past_the_end;
}

static void begin_entry(writer *output, progress *done, anycl_span name) {
    anycl_text_print(&output->text, "%s('%.*s', ", done->has_entries ? ", " : "", (int)name.length, name.start);
    done->has_entries = true;
}

/* Covers the struct up to `offset` with plain bytes, which are padding if they have no name. */
static void cover(writer *output, progress *done, anycl_span name, uint32_t offset) {
    if (offset <= done->covered) return;
    begin_entry(output, done, name);
    anycl_text_print(&output->text, "'|V%" PRIu32 "')", offset - done->covered);
    done->covered = offset;
}

static void pad(writer *output, progress *done, uint32_t offset, uint32_t alignment) {
    output->incomplete |= offset > done->covered && offset - done->covered >= alignment;
    cover(output, done, (anycl_span){"", 0}, offset);
}

/* Returns the number of lanes. */
static uint32_t write_scalar(writer *output, const anycl_fact *fact) {
    anycl_parameter type = {.width = 1};
    char name[ANYCL_BUILTIN_NAME_LENGTH];
    if (fact->kind == ANYCL_FACT_NUMBER && fact->detail && fact->detail <= ANYCL_BUILTIN_TYPES)
        anycl_builtin_type(fact->detail - 1, &type, name);
    int kind = anycl_type_is_float(type.exact_type) ? 'f' : anycl_type_is_signed(type.exact_type) ? 'i' : 'u';
    size_t size = type.exact_type ? anycl_type_size(type.exact_type) : fact->size;
    if (!type.exact_type) kind = fact->kind == ANYCL_FACT_POINTER ? 'i' : 'V';
    if (fact->kind == ANYCL_FACT_BOOLEAN && size == 1) kind = 'b';
    anycl_text_print(&output->text, "'%c%c%zu'", size == 1 || kind == 'V' ? '|' : '<', kind, size);
    return type.width;
}

static void write_struct(writer *output, const anycl_fact *whole);

/* The lanes of a vector are one more dimension. A vector of 3 takes the room of 4, which only in an array is a lane. */
static void write_member(writer *output, progress *done, const anycl_fact *member) {
    const anycl_fact *elements = output->next, *type = take(output);
    while (type->kind == ANYCL_FACT_ELEMENT) type = take(output);
    size_t dimensions = (size_t)(output->next - elements - 1);
    uint32_t lanes = 1;
    begin_entry(output, done, member->name);
    if (type->kind == ANYCL_FACT_STRUCT)
        write_struct(output, type);
    else
        lanes = write_scalar(output, type);
    const char *separator = ", (";
    for (size_t axis = 0; axis < dimensions; axis++, separator = ", ") {
        uint32_t outer = axis ? elements[axis - 1].size : member->size, inner = elements[axis].size;
        anycl_text_print(&output->text, "%s%" PRIu32, separator, inner ? outer / inner : 0);
    }
    if (lanes > 1) anycl_text_print(&output->text, "%s%" PRIu32, separator, lanes == 3 && dimensions ? 4 : lanes);
    size_t axes = dimensions + (lanes > 1);
    anycl_text_print(&output->text, "%s)", axes == 1 ? ",)" : axes ? ")" : "");
    done->covered = member->detail + (lanes == 3 && !dimensions ? member->size / 4 * 3 : member->size);
}

static void write_struct(writer *output, const anycl_fact *whole) {
    progress done = {0};
    uint32_t slack = 0; /* the last member's own padding */
    anycl_text_print(&output->text, "[");
    for (const anycl_fact *member; (member = take(output))->kind != ANYCL_FACT_END;) {
        /* An unnamed union is as aligned as its strictest member, which may come later. */
        pad(output, &done, member->detail,
            slack + (member->kind == ANYCL_FACT_MEMBER ? member->alignment : whole->alignment));
        if (member->kind == ANYCL_FACT_MEMBER)
            write_member(output, &done, member);
        else
            cover(output, &done, member->name, member->detail + member->size);
        slack = (uint32_t)anycl_max(member->detail + member->size, done.covered) - done.covered;
    }
    pad(output, &done, whole->size, slack + whole->alignment);
    anycl_text_print(&output->text, "]");
}

/* NULL with no error if the fields cannot be learned. */
static char *learn_layout(const anycl_program *program, const anycl_parameter *parameter, anycl_error *err) {
    anycl_facts facts = {0};
    writer output = {.incomplete = true};
    if (program->text && anycl_probe_layout(program, parameter, &facts, err) &&
        facts.items[0].kind == ANYCL_FACT_STRUCT && facts.items[0].size == parameter->size) {
        output = (writer){.next = facts.items + 1, .end = facts.items + facts.count};
        write_struct(&output, facts.items);
    }
    if (output.incomplete || !anycl_text_get(&output.text, err)) anycl_text_free(&output.text);
    free(facts.items);
    return output.text.data;
}

char *anycl_struct_layout(const anycl_program *program, const anycl_parameter *parameter, anycl_error *err) {
    const anycl_cache *cache = &program->ctx->cache;
    anycl_hash key = anycl_hash_string(program->key, parameter->declaration);
    size_t size = 0;
    char *layout = anycl_cache_load(cache, ANYCL_CACHE_LAYOUT, key, &size);
    if (!layout) {
        layout = learn_layout(program, parameter, err);
        size = layout ? strlen(layout) : 0;
        if (!err->code)
            anycl_cache_store(cache, ANYCL_CACHE_LAYOUT, key, layout ? layout : "", size, &(anycl_error){0});
    }
    if (size) return layout;
    free(layout);
    anycl_fail(err, ANYCL_ERROR_UNSUPPORTED,
               "anycl cannot learn the fields of '%s': it needs the source of a struct whose members no macro declares",
               parameter->declaration);
    return NULL;
}
