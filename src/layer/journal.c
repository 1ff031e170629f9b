/* The journal's layout, and a hash table in it that many processes fill at once without locks. */
#include "layer/journal.h"
#include "base/hash.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KIND_COUNT = JOURNAL_TOTAL + 1,
    SETTINGS_BYTES = 256 << 10,
    TEXT_BYTES = 4 << 20,
    DETAIL_BYTES = 16 << 10,
    TITLE_BYTES = 1 << 10,
    /* Each kind has a table of its own, so that a flood of one kind cannot crowd out the findings. */
    ENTRIES_PER_KIND = 4096,
    PLACES_PER_KIND = 2 * ENTRIES_PER_KIND
};

typedef struct entry_table {
    _Atomic uint32_t count;
    _Atomic uint32_t order[PLACES_PER_KIND]; /* each entry's place plus one, in the order of first use */
    journal_entry places[PLACES_PER_KIND];
} entry_table;

struct journal {
    char version[32];
    size_t settings_length;
    char settings[SETTINGS_BYTES]; /* a name, its value, the next name..., each ending in a NUL */
    entry_table tables[KIND_COUNT];
    _Atomic uint64_t span_count;
    struct {
        journal_span span;
        _Atomic uint32_t total; /* the entry's place plus one; 0 until the span is written */
    } spans[JOURNAL_SPAN_LIMIT];
    _Atomic uint64_t text_length;
    char text[TEXT_BYTES];
};

static const char overflow_title[] = "(others, for which the report has no room)";

static journal *map_and_close(int file) {
    void *mapped = mmap(NULL, sizeof(journal), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED) return NULL;
    /* Few pages are ever touched, and reading ahead of each would clear megabytes. */
    madvise(mapped, sizeof(journal), MADV_RANDOM);
    return mapped;
}

journal *journal_create(const char *path, anycl_error *err) {
    if (err->code) return NULL;
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    /* The space is reserved now, because a write through the mapping to a full disk would kill the program. */
    if (file >= 0 && (errno = posix_fallocate(file, 0, sizeof(journal))) != 0) file = (close(file), -1);
    journal *self = file >= 0 ? map_and_close(file) : NULL;
    if (!self) return anycl_fail(err, ANYCL_ERROR_IO, "cannot create %s: %s", path, strerror(errno)), NULL;
    memcpy(self->version, ANYCL_VERSION, sizeof ANYCL_VERSION);
    /* The text starts with an unused byte, so that no entry's is at 0, and then with the title of last resort. */
    memcpy(self->text + 1, overflow_title, sizeof overflow_title);
    self->text_length = 1 + sizeof overflow_title + 1;
    return self;
}

journal *journal_open(const char *path) {
    struct stat status;
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) return NULL;
    if (fstat(file, &status) != 0 || (size_t)status.st_size != sizeof(journal)) return close(file), NULL;
    journal *self = map_and_close(file);
    if (!self || strcmp(self->version, ANYCL_VERSION) == 0) return self;
    munmap(self, sizeof *self);
    return NULL;
}

bool journal_add_setting(journal *self, const char *name, const char *value, anycl_error *err) {
    if (err->code) return false;
    size_t name_size = strlen(name) + 1, value_size = strlen(value) + 1;
    if (self->settings_length + name_size + value_size > SETTINGS_BYTES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "the options are longer than %d bytes", SETTINGS_BYTES);
    memcpy(self->settings + self->settings_length, name, name_size);
    memcpy(self->settings + self->settings_length + name_size, value, value_size);
    self->settings_length += name_size + value_size;
    return true;
}

static const char *after(const char *text) { return text + strlen(text) + 1; }

const char *journal_setting(const journal *self, const char *name, size_t position) {
    for (const char *at = self->settings; at < self->settings + self->settings_length; at = after(after(at)))
        if (strcmp(at, name) == 0 && position-- == 0) return after(at);
    return NULL;
}

/* Returns where the title starts. Details may fill only half of the text, which leaves room for later titles. */
static uint32_t store_text(journal *self, const char *title, const char *detail) {
    size_t title_length = strnlen(title, TITLE_BYTES);
    size_t detail_length = detail && self->text_length < TEXT_BYTES / 2 ? strnlen(detail, DETAIL_BYTES) : 0;
    uint64_t size = title_length + detail_length + 2, start = atomic_fetch_add(&self->text_length, size);
    if (start + size > TEXT_BYTES) return 1;
    memcpy(self->text + start, title, title_length);
    if (detail_length) memcpy(self->text + start + title_length + 1, detail, detail_length);
    return (uint32_t)start;
}

/* NULL if the title is new and the table already holds `limit` entries. */
static journal_entry *find_or_add(journal *self, journal_kind kind, const char *title, const char *detail,
                                  uint32_t limit) {
    entry_table *table = &self->tables[kind];
    uint64_t key = anycl_hash_key(title, strlen(title)) | UINT64_C(1) << 63;
    for (uint32_t place = (uint32_t)(key % PLACES_PER_KIND);; place = (place + 1) % PLACES_PER_KIND) {
        journal_entry *entry = &table->places[place];
        uint64_t found = entry->key;
        if (!found && table->count >= limit) return NULL;
        if (!found && atomic_compare_exchange_strong(&entry->key, &found, key)) {
            entry->text = store_text(self, title, detail);
            table->order[table->count++] = place + 1;
            return entry;
        }
        if (found == key) return entry;
    }
}

journal_entry *journal_entry_for(journal *self, journal_kind kind, const char *title, const char *detail) {
    journal_entry *entry = find_or_add(self, kind, title, detail, ENTRIES_PER_KIND);
    return entry ? entry : find_or_add(self, kind, overflow_title, NULL, PLACES_PER_KIND);
}

journal_entry *journal_next(journal *self, journal_kind kind, size_t *cursor) {
    entry_table *table = &self->tables[kind];
    while (*cursor < table->count) {
        /* A process that was killed while it added an entry leaves a gap. */
        uint32_t place = table->order[(*cursor)++];
        if (place) return &table->places[place - 1];
    }
    return NULL;
}

const char *journal_title(const journal *self, const journal_entry *entry) { return self->text + entry->text; }

const char *journal_detail(const journal *self, const journal_entry *entry) {
    return after(journal_title(self, entry));
}

void journal_add_span(journal *self, const journal_entry *total, const journal_span *span) {
    uint64_t position = self->span_count++;
    if (position >= JOURNAL_SPAN_LIMIT) return;
    self->spans[position].span = *span;
    self->spans[position].total = (uint32_t)(total - self->tables[JOURNAL_TOTAL].places) + 1;
}

const journal_entry *journal_next_span(journal *self, size_t *cursor, journal_span *span) {
    while (*cursor < anycl_min(self->span_count, JOURNAL_SPAN_LIMIT)) {
        uint32_t total = self->spans[*cursor].total;
        *span = self->spans[(*cursor)++].span;
        if (total) return &self->tables[JOURNAL_TOTAL].places[total - 1];
    }
    return NULL;
}
