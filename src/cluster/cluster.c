#include "cluster/cluster.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"

/* It depends on the release too, since numbers travel as they lie in memory. */
static uint64_t checksum_of(const void *bytes, size_t size)
{
    return fog_hash(bytes, size, fog_hash(FOG_VERSION, strlen(FOG_VERSION), 0));
}

static void seal(struct fog_buffer *message)
{
    uint64_t checksum = checksum_of(message->bytes, message->size);
    fog_buffer_add(message, &checksum, sizeof checksum);
}

bool fog_cluster_unseal(struct fog_archive *message)
{
    struct fog_cursor *in = &message->in;
    if (!fog_archive_check(message, in->left >= FOG_SEAL_SIZE)) {
        return false;
    }
    in->left -= FOG_SEAL_SIZE;
    uint64_t checksum = checksum_of(in->next, in->left);
    return fog_archive_check(message, memcmp(in->next + in->left, &checksum, sizeof checksum) == 0);
}

struct replies {
    fog_reply_handler *handler;
    void *context;
    struct fog_arena scratch;
    bool are_sealed, damaged;
};

static void receive(void *to, uint64_t key, const void *bytes, size_t size)
{
    struct replies *replies = to;
    struct fog_archive reply = {.in = fog_cursor_over(bytes, size), .arena = &replies->scratch};
    if (replies->handler && !replies->damaged && (!replies->are_sealed || fog_cluster_unseal(&reply))) {
        replies->handler(replies->context, key, &reply);
    }
    replies->damaged |= reply.damaged;
    fog_arena_rewind(&replies->scratch, (struct fog_arena){0});
}

static bool ask(struct fog_cluster *cluster, json_t *request, struct fog_span bytes, struct replies replies,
                struct fog_error *err)
{
    char *text = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    struct fogbell_messages messages = {.error = "a path is not UTF-8"};
    const struct fogbell_engine *engine = cluster->engine;
    bool ok = text && engine->serve(engine->context, text, bytes.bytes, bytes.size, receive, &replies, &messages);
    fog_arena_free(&replies.scratch);
    free(text);
    return (ok || fog_fail(err, "%s", messages.error)) &&
           (!replies.damaged || fog_fail(err, "a worker's reply is damaged"));
}

bool fog_cluster_ask(struct fog_cluster *cluster, json_t *request, struct fog_span bytes, fog_reply_handler *handler,
                     void *context, struct fog_error *err)
{
    return ask(cluster, request, bytes, (struct replies){.handler = handler, .context = context}, err);
}

static void keep_reply(void *buffer, uint64_t key, struct fog_archive *reply)
{
    (void)key;
    fog_buffer_add(buffer, reply->in.next, reply->in.left);
}

static json_t *ask_for_json(struct fog_cluster *cluster, json_t *request, struct fog_error *err)
{
    struct fog_buffer text = {0};
    json_t *answer = NULL;
    if (fog_cluster_ask(cluster, request, (struct fog_span){0}, keep_reply, &text, err) &&
        !(answer = json_loads(fog_buffer_text(&text), 0, NULL))) {
        fog_error_set(err, "the engine's answer is not JSON");
    }
    fog_buffer_free(&text);
    return answer;
}

bool fog_cluster_learn_limits(struct fog_cluster *cluster, struct fog_error *err)
{
    json_t *limits = ask_for_json(cluster, json_pack("{ss}", "do", "limits"), err);
    uint64_t megabytes = (uint64_t)json_integer_value(json_object_get(limits, "task_memory")) >> 20;
    cluster->worker_megabytes = cluster->worker_megabytes ? cluster->worker_megabytes : megabytes;
    cluster->split_size = json_integer_value(json_object_get(limits, "split_size"));
    json_decref(limits);
    return limits != NULL;
}

json_t *fog_cluster_list(struct fog_cluster *cluster, const char *operand, struct fog_error *err)
{
    json_t *files = ask_for_json(cluster, json_pack("{ssss}", "do", "list", "path", operand), err);
    bool ok = files && (json_array_size(files) || fog_fail_at(err, operand, 0, "there is no file in it"));
    for (size_t i = 0; ok && i < json_array_size(files); i++) {
        const char *text;
        ok = json_unpack(json_array_get(files, i), "{ssss}", "path", &text, "folder", &text) == 0 ||
             fog_fail(err, "the engine lists a file without its path or folder");
    }
    if (!ok) {
        json_decref(files);
    }
    return ok ? files : NULL;
}

static int open_in_memory(struct fog_span contents)
{
    int file = memfd_create("fogbell", MFD_CLOEXEC);
    for (size_t done = 0; file >= 0 && done < contents.size;) {
        ssize_t written = pwrite(file, contents.bytes + done, contents.size - done, (off_t)done);
        if (written < 0) {
            close(file);
            return -1;
        }
        done += (size_t)written;
    }
    return file;
}

static const struct fog_side_file *find_side_file(const struct fog_side_files *files, const char *path)
{
    for (size_t i = 0; i < files->count; i++) {
        if (strcmp(files->items[i].path, path) == 0) {
            return &files->items[i];
        }
    }
    return NULL;
}

static void add_side_file(struct fog_cluster *cluster, const char *path, struct fog_span contents)
{
    struct fog_side_files *files = &cluster->files;
    files->items = fog_grow(files->items, &files->capacity, files->count + 1, sizeof *files->items);
    contents.bytes = fog_arena_copy(&cluster->arena, contents.bytes, contents.size, 1);
    files->items[files->count++] =
        (struct fog_side_file){fog_arena_text(&cluster->arena, path, strlen(path)), contents};
}

int fog_cluster_open(struct fog_cluster *cluster, const char *path)
{
    const struct fog_side_file *known = find_side_file(&cluster->files, path);
    if (known) {
        return open_in_memory(known->contents);
    }
    struct fog_buffer file = {0};
    struct fog_error err;
    json_t *request = json_pack("{sssssI}", "do", "read", "path", path, "most",
                                (json_int_t)(cluster->head_size ? cluster->head_size : UINT32_MAX));
    int descriptor = -1;
    if (fog_cluster_ask(cluster, request, (struct fog_span){0}, keep_reply, &file, &err)) {
        struct fog_span contents = {file.bytes, file.size};
        if (!cluster->head_size) {
            add_side_file(cluster, path, contents);
        }
        descriptor = open_in_memory(contents);
    } else if (strstr(err.message, strerror(ENOENT))) {
        errno = ENOENT;
    } else {
        fog_note("%s", err.message);
        errno = EIO;
    }
    fog_buffer_free(&file);
    return descriptor;
}

int fog_work_open(struct fog_work *work, const char *path)
{
    for (size_t i = 0; work->names && i < work->task->n_paths; i++) {
        if (strcmp(work->names[i], path) == 0) {
            return open(work->task->paths[i], O_RDONLY | O_CLOEXEC);
        }
    }
    const struct fog_side_file *known = find_side_file(&work->files, path);
    errno = ENOENT;
    return known ? open_in_memory(known->contents) : -1;
}

bool fog_cluster_write(struct fog_cluster *cluster, const char *path, const struct fog_buffer *contents,
                       struct fog_error *err)
{
    json_t *request = json_pack("{ssss}", "do", contents ? "write" : "check", "path", path);
    struct fog_span bytes = contents ? (struct fog_span){contents->bytes, contents->size} : (struct fog_span){0};
    return fog_cluster_ask(cluster, request, bytes, NULL, NULL, err);
}

void fog_cluster_free(struct fog_cluster *cluster)
{
    free(cluster->files.items);
    fog_arena_free(&cluster->arena);
}

void fog_round_begin(struct fog_round *round, enum fog_round_kind kind)
{
    *round = (struct fog_round){.orders.out = &round->bytes};
    FOG_PASS(&round->orders, kind);
}

bool fog_round_run(struct fog_round *round, struct fog_cluster *cluster, json_t *tasks, fog_reply_handler *handler,
                   void *context, struct fog_error *err)
{
    seal(&round->bytes);
    bool ok = ask(cluster, tasks, (struct fog_span){round->bytes.bytes, round->bytes.size},
                  (struct replies){handler, context, .are_sealed = true}, err);
    fog_buffer_free(&round->bytes);
    return ok;
}

json_t *fog_tasks_on_files(json_t *tasks, size_t keep)
{
    return json_pack("{sssosI}", "do", "run_on_files", "tasks", tasks, "keep", (json_int_t)keep);
}

json_t *fog_tasks_on_shares(size_t count)
{
    return json_pack("{sssI}", "do", "run_on_shares", "count", (json_int_t)count);
}

json_t *fog_tasks_alone(size_t count)
{
    return json_pack("{sssI}", "do", "run_alone", "count", (json_int_t)count);
}

bool fog_work_begin(struct fog_work *work, const struct fogbell_task *task, enum fog_round_kind *kind,
                    struct fog_error *err)
{
    *work = (struct fog_work){task, .orders.arena = &work->arena, .result.out = &work->result_bytes};
    work->orders.in = fog_cursor_over(task->orders, task->orders_size);
    fog_cluster_unseal(&work->orders);
    FOG_PASS(&work->orders, *kind);
    return (!work->orders.damaged && *kind < FOG_ROUND_KINDS) ||
           fog_fail(err, "the task's orders are damaged, or from another release of fogbell");
}

void fog_work_emit(struct fog_work *work, uint64_t key)
{
    seal(&work->result_bytes);
    work->task->emit(work->task->context, key, work->result_bytes.bytes, work->result_bytes.size);
    work->result_bytes.size = 0;
}

void fog_work_free(struct fog_work *work)
{
    fog_buffer_free(&work->result_bytes);
    fog_buffer_free(&work->notes);
    fog_arena_free(&work->arena);
}
