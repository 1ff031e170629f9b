/* Reading a file directly, or through zlib and iconv. */
#include "io/csv/source.h"
#include "io/input.h"
#include "io/spool.h"
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16 };

struct csv_source {
    const char *name, *encoding;
    int descriptor;
    uint64_t size; /* of a file that is read directly */

    gzFile stream; /* NULL for such a file. zlib passes on what is not gzip as it is. */
    iconv_t decoder;
    pthread_mutex_t lock; /* of the stream and all that follows */
    io_spool spool;
    char block[BLOCK_BYTES];
    size_t undecoded; /* bytes at the block's start: the first part of a character */
    bool has_ended;
    anycl_error failure;
};

static bool fail_to_read(const csv_source *source, const char *reason, anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_IO, "cannot read %s: %s", source->name, reason);
}

static bool can_read_directly(csv_source *source) {
    struct stat status;
    char magic[2] = "";
    if (source->encoding || fstat(source->descriptor, &status) || !S_ISREG(status.st_mode)) return false;
    source->size = (uint64_t)status.st_size;
    return source->size && lseek(source->descriptor, 0, SEEK_CUR) == 0 && pread(source->descriptor, magic, 2, 0) > 0 &&
           memcmp(magic, "\x1F\x8B", 2) != 0;
}

csv_source *io_csv_source_open(const char *path, const char *encoding, anycl_error *err) {
    csv_source *source = anycl_allocate(1, sizeof *source, err);
    if (!source) return NULL;
    bool standard = strcmp(path, "-") == 0;
    source->name = standard ? "standard input" : path;
    pthread_mutex_init(&source->lock, NULL);
    if (encoding) source->decoder = iconv_open("UTF-8", encoding);
    if (source->decoder == (iconv_t)-1)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "there is no encoding \"%.60s\"; `iconv -l` lists them", encoding);
    else
        source->encoding = encoding;
    source->descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0 || (!can_read_directly(source) && !(source->stream = gzdopen(source->descriptor, "rb"))))
        fail_to_read(source, strerror(errno), err);
    if (!err->code) return source;
    io_csv_source_close(source);
    return NULL;
}

void io_csv_source_close(csv_source *source) {
    if (!source) return;
    if (source->stream)
        gzclose(source->stream);
    else if (source->descriptor >= 0)
        close(source->descriptor);
    if (source->encoding) iconv_close(source->decoder);
    io_spool_free(&source->spool);
    pthread_mutex_destroy(&source->lock);
    free(source);
}

const char *io_csv_source_name(const csv_source *source) { return source->name; }

static void decode_block(csv_source *source, size_t left, anycl_error *err) {
    char *at = source->block;
    int problem = E2BIG;
    while (problem == E2BIG) {
        char text[BLOCK_BYTES], *end = text;
        problem = iconv(source->decoder, &at, &left, &end, &(size_t){sizeof text}) == (size_t)-1 ? errno : 0;
        io_spool_append(&source->spool, text, (size_t)(end - text), err);
    }
    if (problem == EILSEQ || (left && source->has_ended))
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is not in the encoding %s, which has no byte 0x%02X there",
                   source->name, source->encoding, (unsigned char)*at);
    memmove(source->block, at, source->undecoded = left);
}

static void spool_block(csv_source *source, anycl_error *err) {
    int count = gzread(source->stream, source->block + source->undecoded, (unsigned)(BLOCK_BYTES - source->undecoded));
    int problem = Z_OK, reason = errno;
    gzerror(source->stream, &problem);
    source->has_ended = count <= 0;
    if (problem != Z_OK)
        fail_to_read(source, problem == Z_ERRNO ? strerror(reason) : "its gzip data is damaged or cut short", err);
    else if (source->encoding)
        decode_block(source, source->undecoded + (size_t)count, err);
    else
        io_spool_append(&source->spool, source->block, (size_t)count, err);
}

size_t io_csv_source_read(csv_source *source, uint64_t offset, char *bytes, size_t count, anycl_error *err) {
    if (err->code) return 0;
    if (!source->stream) {
        count = offset < source->size ? anycl_min(count, source->size - offset) : 0;
        ssize_t got = pread(source->descriptor, bytes, count, (off_t)offset);
        return got == (ssize_t)count ? count : fail_to_read(source, got < 0 ? strerror(errno) : IO_CUT_SHORT, err);
    }
    pthread_mutex_lock(&source->lock);
    while (source->spool.size < offset + count && !source->has_ended && !source->failure.code)
        spool_block(source, &source->failure);
    if (source->spool.size < offset + count && source->failure.code) *err = source->failure;
    count = err->code ? 0 : io_spool_read(&source->spool, offset, bytes, count, err);
    pthread_mutex_unlock(&source->lock);
    return count;
}

uint64_t io_csv_line_at(csv_source *source, uint64_t offset) {
    uint64_t line = 1;
    char block[BLOCK_BYTES], previous = '\0';
    for (uint64_t start = 0; start < offset; start += sizeof block) {
        size_t count =
            io_csv_source_read(source, start, block, anycl_min(sizeof block, offset - start), &(anycl_error){0});
        for (size_t i = 0; i < count; previous = block[i++])
            line += block[i] == '\r' || (block[i] == '\n' && previous != '\r');
    }
    return line;
}

const char *io_csv_foreign_format(csv_source *source, uint64_t offset, anycl_error *err) {
    static const struct {
        const char *magic;
        size_t length;
        const char *advice;
    } formats[] = {{"PAR1\x15", 5, "a Parquet file: convert it to CSV, or read it with anycl's Python package"},
                   {"ARROW1\0", 7, "an Arrow file: convert it to CSV, or pass its table to the library"},
                   {"PK\3\4", 4, "an xlsx workbook or a zip archive: save the sheet as CSV, or unzip it"},
                   {"\xD0\xCF\x11\xE0", 4, "an xls workbook: save the sheet as CSV"},
                   {"\x28\xB5\x2F\xFD", 4, "a zstd file: pipe it through zstdcat, and name - as the file"},
                   {"\xFD\x37zXZ", 5, "an xz file: pipe it through xzcat, and name - as the file"},
                   {"BZh91AY&SY", 10, "a bzip2 file: pipe it through bzcat, and name - as the file"},
                   {"\xFF\xFE", 2, "UTF-16: read it with --encoding utf-16"},
                   {"\xFE\xFF", 2, "UTF-16: read it with --encoding utf-16"}};
    char start[16] = "";
    io_csv_source_read(source, offset, start, sizeof start - 1, err);
    if (strncmp(start, "BZh", 3) == 0) start[3] = '9'; /* This digit is the level of compression. */
    for (size_t i = 0; i < ANYCL_COUNT_OF(formats); i++)
        if (memcmp(start, formats[i].magic, formats[i].length) == 0) return formats[i].advice;
    return NULL;
}

void io_csv_refuse_byte(csv_source *source, uint64_t offset, anycl_error *err) {
    const char *format = io_csv_foreign_format(source, 0, err);
    char byte = '\0';
    io_csv_source_read(source, offset, &byte, 1, err);
    anycl_fail(err, ANYCL_ERROR_FORMAT, "%s, line %" PRIu64 ": the byte 0x%02X is not UTF-8 text; %s%s", source->name,
               io_csv_line_at(source, offset), (unsigned char)byte, format ? "this is " : "",
               format ? format : "save the file as CSV in UTF-8, or name its encoding, as in --encoding latin1");
}
