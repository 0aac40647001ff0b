#include "report/page.h"

#include "base/embedded.h"
#include "base/file.h"

extern const struct fog_embedded_file fog_page_files[];

static void add_file(struct fog_buffer *page, const char *tag, const char *name)
{
    for (const struct fog_embedded_file *file = fog_page_files; file->name; file++) {
        if (strcmp(file->name, name) == 0) {
            fog_buffer_printf(page, "<%s>\n%s</%s>\n", tag, file->start, tag);
        }
    }
}

/* With no '<' in it, no name in the data can end the script element or open a tag. */
static int add_json(const char *bytes, size_t size, void *page)
{
    for (size_t i = 0; i < size; i++) {
        if (strchr("<>&", bytes[i])) {
            fog_buffer_printf(page, "\\u%04x", (unsigned)bytes[i]);
        } else {
            fog_buffer_add_char(page, bytes[i]);
        }
    }
    return 0;
}

bool fog_page_write(const char *path, const json_t *data, struct fog_error *err)
{
    bool of_scan = strcmp(json_string_value(json_object_get(data, "command")), "scan") == 0;
    struct fog_buffer page = {0};
    fog_buffer_add_text(&page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                               "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
                               "<title>fogbell report</title>\n");
    add_file(&page, "style", of_scan ? "scan.css" : "report.css");
    fog_buffer_add_text(&page, "</head>\n<body>\n<noscript>This report is drawn by JavaScript.</noscript>\n"
                               "<script type=\"application/json\" id=\"data\">");
    json_dump_callback(data, add_json, &page, JSON_COMPACT | JSON_REAL_PRECISION(7));
    fog_buffer_add_text(&page, "</script>\n");
    add_file(&page, "script", "dom.js");
    if (!of_scan) {
        add_file(&page, "script", "chart.min.js");
        add_file(&page, "script", "widgets.js");
    }
    add_file(&page, "script", of_scan ? "scan.js" : "report.js");
    fog_buffer_add_text(&page, "</body>\n</html>\n");
    bool ok = fog_file_write(path, &page, err);
    fog_buffer_free(&page);
    return ok;
}
