#include "traffic/logs/files.h"

#include "traffic/records/slicer.h"
#include "traffic/records/sorter.h"

struct fog_log_files {
    struct fog_sorter *sorter;
    struct fog_slicer slicer;
    struct fog_log_totals totals;
    size_t count;
};

struct fog_log_files *fog_log_files_new(void)
{
    struct fog_log_files *files = fog_alloc(1, sizeof *files);
    files->sorter = fog_sorter_new();
    return files;
}

void fog_log_files_free(struct fog_log_files *files)
{
    if (files) {
        fog_sorter_free(files->sorter);
        fog_slicer_free(&files->slicer);
        free(files);
    }
}

static void add_record(void *sorter, const struct fog_record *record)
{
    fog_sorter_add(sorter, record);
}

bool fog_log_files_read(struct fog_log_files *files, struct fog_input *input, struct fog_error *err)
{
    const char *name = fog_input_name(input);
    struct fog_log_parser *parser = fog_log_parser_new(name, add_record, files->sorter);
    bool ok = fog_log_parse_input(parser, input, err) && fog_sorter_check(files->sorter, err);
    struct fog_log_totals own = fog_log_parser_totals(parser);
    if (ok && !own.records && own.refused) {
        ok = fog_fail_at(err, name, 0, "none of its lines could be read as a flow");
    } else if (ok && !own.records && !fog_log_parser_has_header(parser)) {
        ok = fog_fail_at(err, name, 0,
                         "has no flows: give Zeek's conn.log, EVE with flow events, or the output of 'fogbell flows'");
    } else if (ok && fog_input_cut_short(input)) {
        fog_warn("%s: cut short; the lines before that were read", name);
    }
    fog_log_parser_free(parser);
    files->count++;
    files->totals.records += own.records;
    files->totals.refused += own.refused;
    files->totals.others += own.others;
    return ok;
}

bool fog_log_files_start(struct fog_log_files *files, struct fog_error *err)
{
    fog_sorter_start(files->sorter);
    return fog_sorter_check(files->sorter, err);
}

int64_t fog_log_files_time(const struct fog_log_files *files)
{
    const struct fog_record *coming = fog_sorter_peek(files->sorter);
    return FOG_MIN(coming ? coming->first : INT64_MAX, files->slicer.count ? files->slicer.rests->first : INT64_MAX);
}

bool fog_log_files_next(struct fog_log_files *files, struct fog_record *slice, struct fog_error *err)
{
    if (fog_slicer_next(&files->slicer, fog_sorter_peek(files->sorter), slice)) {
        fog_sorter_skip(files->sorter);
    }
    return fog_sorter_check(files->sorter, err);
}

size_t fog_log_files_totals(const struct fog_log_files *files, struct fog_log_totals *totals)
{
    *totals = files->totals;
    return files->count;
}
