/* A small hash table that counts each distinct key. Keys without values that have few distinct ones are sorted by
 * counting them, and writing each as many times. */

enum { TALLY_BITS = 11, TALLY_SLOTS = 1 << TALLY_BITS, MAX_DISTINCT = 256, MAX_PROBES = 8 };

typedef struct tally {
    KEY keys[TALLY_SLOTS];
    POSITION counts[TALLY_SLOTS]; /* 0 in an empty slot */
    ushort used_slots[MAX_DISTINCT];
    uint distinct; /* over MAX_DISTINCT once the table has given up */
} tally;

/* Fibonacci hashing. */
ANYCL_INLINE uint home_slot(KEY key) {
    return (uint)(key * (KEY)(0x9E3779B97F4A7C15ul >> (64 - KEY_BITS) | 1) >> (KEY_BITS - TALLY_BITS));
}

/* False if the table has given up, because the keys are too many or collide too often. */
ANYCL_INLINE bool tally_add(global tally *table, KEY key, POSITION count) {
    uint slot = home_slot(key);
#pragma nounroll
    for (uint probes = 1; table->keys[slot] != key; probes++) {
        if (probes == MAX_PROBES || (!table->counts[slot] && table->distinct == MAX_DISTINCT)) {
            table->distinct = MAX_DISTINCT + 1;
            return false;
        }
        if (table->counts[slot]) {
            slot = (slot + 1) % TALLY_SLOTS;
        } else {
            table->keys[slot] = key;
            table->used_slots[table->distinct++] = (ushort)slot;
        }
    }
    table->counts[slot] += count;
    return true;
}

ANYCL_INLINE void tally_keys(global tally *table, global const KEY *keys, range part) {
    /* Empty slots hold the first key, which is always found in its home slot, so no other key can match one. */
    KEY first = keys[part.first];
    for (uint slot = 0; slot < TALLY_SLOTS; slot++) {
        table->keys[slot] = first;
        table->counts[slot] = 0;
    }
    table->used_slots[0] = (ushort)home_slot(first);
    table->distinct = 1;
    for (ulong at = part.first; at < part.end; at++) {
        KEY key = keys[at];
        uint slot = home_slot(key);
        if (table->keys[slot] == key)
            table->counts[slot]++;
        else if (!tally_add(table, key, 1))
            return;
    }
}

ANYCL_INLINE bool tally_merge(global tally *total, global const tally *part) {
    if (total->distinct > MAX_DISTINCT || part->distinct > MAX_DISTINCT) return false;
    for (uint i = 0; i < part->distinct; i++)
        if (!tally_add(total, part->keys[part->used_slots[i]], part->counts[part->used_slots[i]])) return false;
    return true;
}

/* Lists the distinct keys in order, each with the start of its copies in the output. False if two keys with different
 * bits are equal, as the two zeros are: counts cannot tell in which order those came. */
ANYCL_INLINE bool tally_list(global const tally *table, global KEY *keys, global POSITION *starts) {
    for (uint i = 0; i < table->distinct; i++) {
        KEY key = table->keys[table->used_slots[i]];
        uint place = 0, equal = 0;
        POSITION start = 0;
        for (uint other = 0; other < table->distinct; other++) {
            uint slot = table->used_slots[other], earlier = ordered(table->keys[slot]) < ordered(key);
            equal += ordered(table->keys[slot]) == ordered(key);
            place += earlier;
            start += earlier * table->counts[slot];
        }
        if (equal > 1) return false;
        keys[place] = key;
        starts[place] = start;
    }
    return true;
}
