/* Escaping text for XML 1.0. */
#include "io/xml.h"
#include "base/text.h"
#include <string.h>

/* Bytes in the UTF-8 character at `text`, or 0 if it is none that XML allows. */
static size_t character_length(const char *text) {
    uint32_t character = 0;
    size_t length = anycl_utf8_decode(text, &character);
    return character < ' ' || character == 0xFFFE || character == 0xFFFF ? 0 : length;
}

void io_xml_write_text(FILE *stream, const char *text) {
    while (*text) {
        size_t length = character_length(text);
        if (strchr("<>&\"'\t\n\r", *text))
            fprintf(stream, "&#%d;", *text);
        else if (length)
            fwrite(text, 1, length, stream);
        else
            fputs("\xEF\xBF\xBD", stream);
        text += length ? length : 1;
    }
}
