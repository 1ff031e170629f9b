/* Text inside XML, for SVG and JUnit files. */
#ifndef ANYCL_CLI_XML_H
#define ANYCL_CLI_XML_H

#include <stdio.h>

/* Escapes `text` for an element or a quoted attribute. Bytes that XML cannot hold become U+FFFD. */
void cli_xml_write_text(FILE *stream, const char *text);

#endif
