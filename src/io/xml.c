/* Escaping text for XML 1.0. */
#include "io/xml.h"
#include <stdint.h>
#include <string.h>

/* Bytes in the UTF-8 character at `text`, or 0 if it is none that XML allows. */
static size_t character_length(const unsigned char *text) {
    static const uint32_t least[] = {0, ' ', 0x80, 0x800, 0x10000};
    if (*text < 0x80) return *text >= least[1];
    if (*text < 0xC0 || *text >= 0xF8) return 0;
    size_t length = *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    uint32_t code = *text & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    int excluded = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
    return code < least[length] || excluded ? 0 : length;
}

void io_xml_write_text(FILE *stream, const char *text) {
    while (*text) {
        size_t length = character_length((const unsigned char *)text);
        if (strchr("<>&\"'\t\n\r", *text))
            fprintf(stream, "&#%d;", *text);
        else if (length)
            fwrite(text, 1, length, stream);
        else
            fputs("\xEF\xBF\xBD", stream);
        text += length ? length : 1;
    }
}
