#include "cluster/commands.h"

#include <stdio.h>

#include "base/host.h"

/* The keys of a scan's replies. */
enum { PRINTED, WRITTEN, ENDED };

struct command {
    size_t argc;
    const char **argv;
};

static void pass_command(struct fog_archive *archive, struct command *command, struct fog_side_files *files)
{
    FOG_PASS(archive, command->argc);
    command->argv = fog_pass_texts(archive, command->argv, command->argc);
    FOG_PASS(archive, files->count);
    files->items = fog_archive_room(archive, files->items, files->count, sizeof *files->items);
    for (size_t i = 0; i < files->count; i++) {
        fog_pass_text(archive, &files->items[i].path);
        fog_pass_span(archive, &files->items[i].contents);
    }
}

static void add_command(struct fog_round *round, struct fog_cluster *cluster)
{
    pass_command(&round->orders, &(struct command){cluster->argc, (const char **)cluster->argv}, &cluster->files);
}

bool fog_cluster_carry(const char *path, struct fog_error *err)
{
    struct fog_input *input = fog_input_open(path, err);
    fog_input_close(input);
    return input != NULL;
}

static int run_command(struct fog_work *work, fog_command_runner *run)
{
    struct command command = {0};
    pass_command(&work->orders, &command, &work->files);
    return run(command.argc, command.argv);
}

bool fog_work_predict(struct fog_work *work, fog_command_runner *run, struct fog_error *err)
{
    struct fog_table columns = {0};
    struct fog_spread_table spread;
    fog_spread_join(&spread, work, &columns);
    return fog_part_find(work, &work->part, err) &&
           (run_command(work, run) == 0 || fog_fail(err, "a worker failed: %s", fog_buffer_text(&work->notes)));
}

struct joiner {
    bool has_header, in_header;
    uint64_t part;
};

static void print_part(void *context, uint64_t part, struct fog_archive *reply)
{
    struct joiner *joiner = context;
    joiner->in_header |= joiner->has_header && part != joiner->part;
    joiner->part = part;
    while (joiner->in_header && reply->in.left) {
        joiner->in_header = *fog_cursor_take(&reply->in, 1) != '\n';
    }
    fwrite(reply->in.next, 1, reply->in.left, fog_stdout());
}

bool fog_spread_predict(struct fog_spread_table *spread, bool has_header, struct fog_error *err)
{
    struct fog_cluster *cluster = spread->cluster;
    struct fog_round round;
    fog_spread_begin_round(spread, &round, FOG_ROUND_PREDICT);
    add_command(&round, cluster);
    if (!fog_round_run(&round, cluster, fog_tasks_on_parts(spread, FOG_MAX(spread->n_parts, 1)), NULL, NULL, err)) {
        return false;
    }
    json_t *request = cluster->output ? json_pack("{sssssb}", "do", "save", "path", cluster->output, "csv", has_header)
                                      : json_pack("{ss}", "do", "fetch");
    return fog_cluster_ask(cluster, request, (struct fog_span){0}, print_part,
                           &(struct joiner){.has_header = has_header}, err);
}

struct sensor {
    const char *name;
    const char **files;
    size_t n_files;
};

static void pass_sensor(struct fog_archive *archive, struct sensor *sensor)
{
    fog_pass_text(archive, &sensor->name);
    FOG_PASS(archive, sensor->n_files);
    sensor->files = fog_pass_texts(archive, sensor->files, sensor->n_files);
}

bool fog_work_scan(struct fog_work *work, fog_command_runner *run, struct fog_error *err)
{
    size_t n_sensors;
    struct sensor own = {0};
    FOG_PASS(&work->orders, n_sensors);
    for (size_t i = 0; i < n_sensors; i++) {
        struct sensor other = {0};
        pass_sensor(&work->orders, i == work->task->number ? &own : &other);
    }
    if (!own.name || own.n_files != work->task->n_paths) {
        return fog_fail(err, "the task does not have a sensor's files");
    }
    work->sensor = own.name;
    work->names = own.files;
    int status = run_command(work, run);
    const char *notes = fog_buffer_text(&work->notes);
    FOG_PASS(&work->result, status);
    fog_pass_text(&work->result, &notes);
    fog_work_emit(work, ENDED);
    return true;
}

/* Predictions stay plain text, since the engine may save them as they are. */
void fog_work_print(struct fog_work *work, const char *bytes, size_t size)
{
    if (work->sensor) {
        fog_buffer_add(&work->result_bytes, bytes, size);
        fog_work_emit(work, PRINTED);
    } else {
        work->task->emit(work->task->context, work->part, bytes, size);
    }
}

void fog_work_write(struct fog_work *work, const char *path, const struct fog_buffer *contents)
{
    fog_pass_text(&work->result, &path);
    fog_pass_span(&work->result, &(struct fog_span){contents->bytes, contents->size});
    fog_work_emit(work, WRITTEN);
}

struct scan {
    struct fog_cluster *cluster;
    struct sensor *sensors;
    size_t n_sensors, n_ended, n_failed;
    bool json, has_heading;
    struct fog_written {
        const char *path;
        struct fog_span contents;
    } * written;
    size_t n_written;
};

/* With several sensors, "report.html" becomes "report.gw-07.html". */
static void keep_written(struct scan *scan, const char *sensor, struct fog_archive *reply)
{
    const char *path;
    struct fog_span contents;
    fog_pass_text(reply, &path);
    fog_pass_span(reply, &contents);
    if (!fog_archive_check(reply, path != NULL)) {
        return;
    }
    const char *dot = strrchr(basename(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    struct fog_buffer own = {0};
    fog_buffer_printf(&own, "%.*s%s%s%s", stem, path, *sensor ? "." : "", sensor, path + stem);
    struct fog_arena *arena = &scan->cluster->arena;
    contents.bytes = fog_arena_copy(arena, contents.bytes, contents.size, 1);
    scan->written = fog_resize(scan->written, scan->n_written + 1, sizeof *scan->written);
    scan->written[scan->n_written++] = (struct fog_written){fog_arena_text(arena, own.bytes, own.size), contents};
    fog_buffer_free(&own);
}

static void print_sensor(void *context, uint64_t key, struct fog_archive *reply)
{
    struct scan *scan = context;
    if (!fog_archive_check(reply, scan->n_ended < scan->n_sensors)) {
        return;
    }
    const char *name = scan->n_sensors > 1 ? scan->sensors[scan->n_ended].name : "";
    if (*name && !scan->has_heading) {
        fprintf(scan->json ? fog_stderr() : fog_stdout(), "%sSensor %s\n", scan->n_ended && !scan->json ? "\n" : "",
                name);
    }
    scan->has_heading = key != ENDED;
    if (key == PRINTED) {
        fwrite(reply->in.next, 1, reply->in.left, fog_stdout());
    } else if (key == WRITTEN) {
        keep_written(scan, name, reply);
    } else {
        int status;
        const char *notes;
        FOG_PASS(reply, status);
        fog_pass_text(reply, &notes);
        fflush(fog_stdout());
        fputs(notes ? notes : "", fog_stderr());
        scan->n_failed += status != 0;
        scan->n_ended++;
    }
}

/* Returns {sensor: [path, ...]}, or NULL. */
static json_t *list_by_sensor(struct fog_cluster *cluster, const char *const *operands, size_t count,
                              struct fog_error *err)
{
    json_t *sensors = json_object();
    struct fog_buffer clean = {0};
    for (size_t operand = 0; sensors && operand < count; operand++) {
        json_t *files = fog_cluster_list(cluster, operands[operand], err);
        for (size_t i = 0; i < json_array_size(files); i++) {
            const json_t *file = json_array_get(files, i);
            const char *name = cluster->sensor ? cluster->sensor : json_string_value(json_object_get(file, "folder"));
            name = fog_text_clean(fog_span_of(name), &clean);
            if (!json_object_get(sensors, name)) {
                json_object_set_new(sensors, name, json_array());
            }
            json_array_append(json_object_get(sensors, name), json_object_get(file, "path"));
        }
        if (!files) {
            json_decref(sensors);
            sensors = NULL;
        }
        json_decref(files);
    }
    fog_buffer_free(&clean);
    return sensors;
}

bool fog_cluster_scan(struct fog_cluster *cluster, const char *const *operands, size_t count, bool json,
                      struct fog_error *err)
{
    json_t *by_sensor = list_by_sensor(cluster, operands, count, err), *paths;
    if (!by_sensor) {
        return false;
    }
    struct scan scan = {cluster, .n_sensors = json_object_size(by_sensor), .json = json};
    struct sensor *sensor = scan.sensors = fog_arena_alloc(&cluster->arena, scan.n_sensors, sizeof *sensor);
    struct fog_round round;
    fog_round_begin(&round, FOG_ROUND_SCAN);
    FOG_PASS(&round.orders, scan.n_sensors);
    json_t *tasks = json_array();
    const char *name;
    json_object_foreach(by_sensor, name, paths)
    {
        *sensor = (struct sensor){name, fog_arena_take(&cluster->arena, json_array_size(paths), sizeof name), 0};
        for (; sensor->n_files < json_array_size(paths); sensor->n_files++) {
            sensor->files[sensor->n_files] = json_string_value(json_array_get(paths, sensor->n_files));
        }
        pass_sensor(&round.orders, sensor++);
        json_array_append_new(tasks, json_pack("{sOsb}", "paths", paths, "split", false));
    }
    add_command(&round, cluster);
    bool ok = fog_round_run(&round, cluster, fog_tasks_on_files(tasks, 0), print_sensor, &scan, err);
    for (size_t i = 0; ok && i < scan.n_written; i++) {
        struct fog_span contents = scan.written[i].contents;
        ok = fog_cluster_write(cluster, scan.written[i].path,
                               &(struct fog_buffer){.bytes = (char *)contents.bytes, .size = contents.size}, err);
    }
    free(scan.written);
    json_decref(by_sensor);
    return ok && (!scan.n_failed || fog_fail(err, "the scan failed for %zu of %zu sensor%s", scan.n_failed,
                                             scan.n_sensors, scan.n_sensors == 1 ? "" : "s"));
}
