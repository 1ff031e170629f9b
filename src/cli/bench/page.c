/* The style sheet and the elements that the pages share. */
#include "cli/bench/page.h"
#include "cli/bench/svg.h"
#include "io/xml.h"

static const char style[] =
    "body{margin:0;background:#f3f5f8;color:" SVG_INK ";font:15px/1.5 system-ui,'Segoe UI',Helvetica,Arial,sans-serif}"
    "main{max-width:920px;margin:auto;padding:36px 16px 56px}"
    "h1{font-size:15px;margin:0;letter-spacing:.06em;text-transform:uppercase;color:" SVG_BLUE "}"
    "h2{font-size:28px;line-height:1.2;margin:28px 0 4px;overflow-wrap:anywhere}"
    "h3{font-size:20px;margin:36px 0 2px}"
    "p{margin:4px 0 14px;color:" SVG_GREY "}"
    "svg{display:block;max-width:100%;height:auto;margin:16px 0}"
    ".pairs{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,400px),1fr));gap:16px}"
    ".pairs svg{margin:0;width:100%}"
    ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(135px,1fr));gap:10px;margin:16px 0}"
    ".tiles div,.sheet,details{background:#fff;border:1px solid #d9dee6;border-radius:10px}"
    ".tiles div{padding:12px 14px;font-size:13px;color:" SVG_GREY "}"
    ".tiles small{font-size:13px;font-weight:400;color:inherit}"
    ".tiles b{display:block;font-size:20px;white-space:nowrap;color:" SVG_INK "}"
    ".sheet,details{margin:16px 0;padding:10px 18px;overflow-x:auto}"
    "summary{cursor:pointer;font-weight:600}"
    "table{width:100%;border-collapse:collapse;font-size:13.5px;font-variant-numeric:tabular-nums}"
    "th,td{padding:6px 8px;text-align:right;white-space:nowrap}"
    "th{color:" SVG_GREY ";font-weight:500}td{border-top:1px solid " SVG_GRID "}"
    "th:first-child,td:first-child{text-align:left}"
    "td[colspan]{text-align:left;white-space:normal}small{color:" SVG_GREY "}"
    ".prose td{text-align:left;white-space:normal;overflow-wrap:break-word}.prose th{text-align:left}"
    ".pairs>div{min-width:0}.pairs .sheet{margin:8px 0 0}p{overflow-wrap:anywhere}"
    ".failed{color:" SVG_RED ";font-weight:600}.skipped{color:" SVG_GREY "}";

void page_element(FILE *stream, const char *tag, const char *text) {
    fprintf(stream, "<%s>", tag);
    io_xml_write_text(stream, text);
    fprintf(stream, "</%s>", tag);
}

void page_cells(FILE *stream, const char *tag, const char *const *cells) {
    fputs("<tr>", stream);
    for (; *cells; cells++) page_element(stream, tag, *cells);
    fputs("</tr>\n", stream);
}

void page_begin(FILE *stream, const char *command, const char *subject) {
    fprintf(stream,
            "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
            "<meta name='viewport' content='width=device-width,initial-scale=1'>\n<title>%s: ",
            command);
    io_xml_write_text(stream, subject);
    fprintf(stream, "</title>\n<style>%s</style>\n</head>\n<body>\n<main>\n<h1>%s</h1>\n", style, command);
}

void page_end(FILE *stream) { fputs("</main>\n</body>\n</html>\n", stream); }
