/* Sharing a column's details, and reading text by them. */
#include "table/details.h"
#include <stdlib.h>

anycl_details *anycl_details_new(anycl_error *err) {
    anycl_details *details = anycl_allocate(1, sizeof *details, err);
    if (details) atomic_init(&details->references, 1);
    return details;
}

anycl_details *anycl_details_retain(anycl_details *details) {
    if (details) atomic_fetch_add(&details->references, 1);
    return details;
}

void anycl_details_release(anycl_details *details) {
    if (!details || atomic_fetch_sub(&details->references, 1) != 1) return;
    anycl_interner_free(&details->categories);
    free(details->zone);
    free(details->doubt);
    free(details);
}

bool anycl_details_read(const anycl_details *details, anycl_string text, anycl_datum *meaning) {
    if (details->doubt) return false;
    if (details->meaning == TYPE_I32) {
        *meaning = (anycl_datum){.integer = anycl_interner_find(&details->categories, text)};
        return meaning->integer != ANYCL_NOT_INTERNED;
    }
    anycl_moment moment;
    if (type_is_moment(details->meaning) && anycl_parse_moment(text, details->date_order, &moment))
        return anycl_datum_cast(TYPE_TIMESTAMP, details->meaning,
                                (anycl_datum){.integer = anycl_moment_microseconds(moment)}, meaning);
    return anycl_datum_cast(TYPE_STRING, details->meaning, (anycl_datum){.string = text}, meaning);
}
