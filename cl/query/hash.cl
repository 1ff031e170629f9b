/* Numbering the groups of rows by hashing their keys, which query/keys.cl has packed into words.
 *
 * A slot of the table holds the first row of a group, and that row's words stand for the group's key. So keys of any
 * width need only 32-bit atomics, and no work-item waits for another.
 *
 * Defines: PEEKS, whether a plain read may spare an atomic. What it finds may be stale, but is then EMPTY or a later
 * row of the same group. */
#include "anycl/query/span.cl"

#define EMPTY UINT_MAX

ANYCL_INLINE ulong mixed(ulong bits) {
    bits *= 0x9E3779B97F4A7C15ul;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93ul;
    return bits ^ bits >> 32;
}

ANYCL_INLINE bool have_same_key(global const ulong *words, uint word_count, ulong rows, uint row, uint other) {
    for (uint i = 0; i < word_count; i++)
        if (words[i * rows + row] != words[i * rows + other]) return false;
    return true;
}

/* Gives each row's slot. If one is not found within `probes` steps, it sets `crowded`, and the results are worthless.
 */
ANYCL_KERNEL void query_hash(global const ulong *words, ulong words_first, uint word_count, ulong rows, ulong span,
                             global uint *table, ulong table_first, uint mask, uint probes, global uint *slots,
                             ulong slots_first, global uint *crowded, ulong crowded_first) {
    words += words_first;
    table += table_first;
    if (PEEKS && crowded[crowded_first]) return;
    FOR_EACH_IN_SPAN(row, rows, span) {
        ulong hash = 0;
        for (uint i = 0; i < word_count; i++) hash = mixed(hash + words[i * rows + row]);
        uint slot = (uint)hash & mask;
        for (uint probe = 0;; probe++, slot = (slot + 1) & mask) {
            uint held = PEEKS ? table[slot] : EMPTY;
            if (held == EMPTY) held = atomic_cmpxchg(table + slot, EMPTY, row);
            if (held == EMPTY) break;
            if (have_same_key(words, word_count, rows, row, held)) {
                if (row < held) atomic_min(table + slot, row);
                break;
            }
            if (probe == probes) {
                atomic_or(crowded + crowded_first, 1);
                return;
            }
        }
        slots[slots_first + row] = slot;
    }
}

/* Replaces what each slot holds by its group's number, which is the group's place in `first_rows`. */
ANYCL_KERNEL void query_number_slots(global const uint *first_rows, ulong first_rows_first, ulong count, ulong span,
                                     global const uint *slots, ulong slots_first, global uint *table,
                                     ulong table_first) {
    FOR_EACH_IN_SPAN(group, count, span) {
        table[table_first + slots[slots_first + first_rows[first_rows_first + group]]] = group;
    }
}

/* Replaces each row's slot by the number that is there. */
ANYCL_KERNEL void query_number_rows(global const uint *table, ulong table_first, ulong rows, ulong span,
                                    global uint *slots, ulong slots_first) {
    FOR_EACH_IN_SPAN(row, rows, span) { slots[slots_first + row] = table[table_first + slots[slots_first + row]]; }
}
