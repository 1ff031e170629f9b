/* Text inside XML, for SVG and JUnit files. */
#ifndef ANYCL_IO_XML_H
#define ANYCL_IO_XML_H

#include <stdio.h>

/* Escapes `text` for an element or a quoted attribute. Bytes that XML cannot hold become U+FFFD. */
void io_xml_write_text(FILE *stream, const char *text);

#endif
