/* A history of #define and #undef for each name. */
#include "runtime/programs/macros.h"
#include <stdlib.h>

/* NULL after an error. */
static size_t *latest_change(anycl_macros *macros, anycl_span name, anycl_error *err) {
    uint32_t number = anycl_intern(&macros->names, (anycl_string){name.start, name.length}, err);
    if (number == macros->latest.count) ANYCL_APPEND(&macros->latest, 0, err);
    return err->code ? NULL : &macros->latest.items[number];
}

static uint32_t number_definition(anycl_macros *macros, anycl_span rest, anycl_error *err) {
    anycl_text line = {0};
    anycl_text_append(&line, rest.start, rest.length);
    uint32_t number = 0;
    if (anycl_text_get(&line, err))
        number = anycl_intern(&macros->definitions, (anycl_string){line.data, line.length + 1}, err) + 1;
    anycl_text_free(&line);
    return number;
}

uint32_t anycl_macros_change(anycl_macros *macros, anycl_span name, const anycl_span *rest, anycl_error *err) {
    size_t depth = macros->open_branches.count, *latest = latest_change(macros, name, err);
    if (!latest) return ANYCL_UNDEFINED;
    anycl_macro_change change = {.definition = rest ? number_definition(macros, *rest, err) : ANYCL_UNDEFINED,
                                 .earlier = *latest,
                                 .depth = depth,
                                 .branch = depth ? macros->open_branches.items[depth - 1] : 0};
    if (ANYCL_APPEND(&macros->changes, change, err)) *latest = macros->changes.count;
    return change.definition;
}

void anycl_macros_open_branch(anycl_macros *macros, anycl_error *err) {
    ANYCL_APPEND(&macros->open_branches, ++macros->branch_count, err);
}

void anycl_macros_close_branch(anycl_macros *macros) {
    if (macros->open_branches.count) macros->open_branches.count--;
}

/* A change in a branch that is still open has happened wherever the current line is reached. */
static bool is_certain(const anycl_macros *macros, const anycl_macro_change *change) {
    return !change->depth || (change->depth <= macros->open_branches.count &&
                              macros->open_branches.items[change->depth - 1] == change->branch);
}

static size_t add_once(uint32_t *definitions, size_t count, uint32_t definition) {
    for (size_t i = 0; i < count; i++)
        if (definitions[i] == definition) return count;
    if (count < ANYCL_MOST_DEFINITIONS) definitions[count++] = definition;
    return count;
}

size_t anycl_macros_find(anycl_macros *macros, anycl_span name, uint32_t definitions[ANYCL_MOST_DEFINITIONS],
                         anycl_error *err) {
    const size_t *latest = latest_change(macros, name, err);
    size_t count = 0;
    for (size_t next = latest ? *latest : 0; next;) {
        const anycl_macro_change *change = &macros->changes.items[next - 1];
        count = add_once(definitions, count, change->definition);
        if (is_certain(macros, change)) return count;
        next = change->earlier;
    }
    return add_once(definitions, count, ANYCL_UNDEFINED);
}

const char *anycl_macros_text(const anycl_macros *macros, uint32_t definition) {
    return anycl_interned(&macros->definitions, definition - 1).bytes;
}

void anycl_macros_free(anycl_macros *macros) {
    anycl_interner_free(&macros->names);
    anycl_interner_free(&macros->definitions);
    free(macros->latest.items);
    free(macros->changes.items);
    free(macros->open_branches.items);
    *macros = (anycl_macros){0};
}
