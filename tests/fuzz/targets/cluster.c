/* Whole jobs on an engine in this process, so that any table passes through every message between driver and workers.
 * The input is a job, the size of a part, which message to damage and how, and the table.  Cutting the table must
 * change nothing, and damage must fail the job. */
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

#include "fogbell.h"
#include "fuzz.h"

enum { MOST_SHARES = 32 };

static const struct job {
    const char *argv[8];
    bool is_one_machines; /* Or else its shares are as small as can be. */
} jobs[] = {
    {{"train", "table", "-o", "result", "-r", "tree(3)"}, true},
    {{"train", "table", "-o", "result", "-r", "zscore | infogain(2) | tree(3)"}, false},
    {{"predict", "model", "table", "--probabilities"}, true},
    {{"eval", "model", "table", "--json"}, false},
    {{"compare", "table", "-r", "tree(2)", "--folds=2", "--json"}, true},
};

struct engine {
    const struct job *job;
    struct fog_cursor table;
    size_t part_size;
    struct damage {
        unsigned countdown, place, bits;
        bool is_done;
    } damage;
    struct fog_buffer shares[MOST_SHARES];

    /* Of the request under way. */
    struct fogbell_task task;
    json_int_t keep;
    fogbell_receiver *reply;
    void *to;
};

/* Returns a copy of a message, which the caller frees. */
static void *carry(struct engine *engine, const void *bytes, size_t size)
{
    uint8_t *copy = memcpy(fog_alloc(size, 1), bytes, size);
    struct damage *damage = &engine->damage;
    if (size && damage->bits && damage->countdown-- == 0) {
        copy[damage->place % size] ^= damage->bits;
        damage->is_done = true;
    }
    return copy;
}

static void emit(void *context, uint64_t key, const void *bytes, size_t size)
{
    struct engine *engine = context;
    if (engine->keep) {
        REQUIRE(key < (uint64_t)engine->keep && key < MOST_SHARES);
        fog_buffer_add(&engine->shares[key], bytes, size);
        return;
    }
    void *copy = carry(engine, bytes, size);
    engine->reply(engine->to, key, copy, size);
    free(copy);
}

static bool work(struct engine *engine, size_t number, size_t offset, struct fog_cursor input,
                 struct fogbell_messages *messages)
{
    const char *path = as_file(input, 0);
    struct fogbell_task task = engine->task;
    void *orders = carry(engine, task.orders, task.orders_size);
    bool ok = fogbell_work(
        &(struct fogbell_task){orders, task.orders_size, number, offset, &path, 1, NULL, emit, engine}, messages);
    free(orders);
    return ok;
}

static bool run_on_files(struct engine *engine, const json_t *request, struct fogbell_messages *messages)
{
    bool splits = json_is_true(json_object_get(json_array_get(json_object_get(request, "tasks"), 0), "split"));
    struct fog_cursor table = engine->table;
    bool ok = true;
    for (size_t start = 0, end; ok && start < table.left; start = end) {
        end = splits ? FOG_MIN(start + engine->part_size, table.left) : table.left;
        while (end < table.left && table.next[end - 1] != '\n') {
            end++;
        }
        ok = work(engine, 0, start, fog_cursor_over(table.next + start, end - start), messages);
    }
    return ok;
}

static bool run_counted(struct engine *engine, json_int_t count, struct fogbell_messages *messages)
{
    bool ok = true;
    for (json_int_t number = 0; ok && number < count; number++) {
        struct fog_buffer *share = &engine->shares[number];
        void *copy = carry(engine, fog_buffer_text(share), share->size);
        ok = work(engine, (size_t)number, 0, fog_cursor_over(copy, share->size), messages);
        free(copy);
    }
    return ok;
}

/* The library's own functions would ask the engine. */
static struct fog_buffer contents_of(const char *path)
{
    struct fog_buffer contents = {0};
    int file = open(path, O_RDONLY);
    for (ssize_t size; (size = read(file, fog_buffer_room(&contents, BUFSIZ), BUFSIZ)) > 0;) {
        contents.size += (size_t)size;
    }
    close(file);
    return contents;
}

static void put(const char *path, const void *bytes, size_t size)
{
    int file = creat(path, 0600);
    REQUIRE(write(file, bytes, size) == (ssize_t)size && close(file) == 0);
}

static bool serve(void *context, const char *text, const void *bytes, size_t size, fogbell_receiver *reply, void *to,
                  struct fogbell_messages *messages)
{
    struct engine *engine = context;
    json_t *request = json_loads(text, 0, NULL);
    const char *verb = json_string_value(json_object_get(request, "do"));
    const char *path = json_string_value(json_object_get(request, "path"));
    engine->task = (struct fogbell_task){.orders = bytes, .orders_size = size};
    engine->keep = json_integer_value(json_object_get(request, "keep"));
    engine->reply = reply;
    engine->to = to;
    struct fog_buffer answer = {0};
    bool ok = true;
    if (strcmp(verb, "limits") == 0) {
        fog_buffer_printf(&answer, "{\"task_memory\": %d, \"split_size\": %zu}", engine->job->is_one_machines << 30,
                          engine->part_size);
    } else if (strcmp(verb, "list") == 0) {
        fog_buffer_printf(&answer, "[{\"path\": \"table\", \"folder\": \"\", \"size\": %zu}]", engine->table.left);
    } else if (strcmp(verb, "read") == 0) {
        answer = contents_of(path);
    } else if (strcmp(verb, "write") == 0) {
        put(path, bytes, size);
    } else if (strcmp(verb, "run_on_files") == 0) {
        ok = run_on_files(engine, request, messages);
    } else if (strcmp(verb, "fetch") == 0) {
        for (size_t key = 0; key < MOST_SHARES; key++) {
            reply(to, key, fog_buffer_text(&engine->shares[key]), engine->shares[key].size);
        }
    } else {
        ok = run_counted(engine, json_integer_value(json_object_get(request, "count")), messages);
    }
    if (answer.size) {
        reply(to, 0, answer.bytes, answer.size);
    }
    fog_buffer_free(&answer);
    json_decref(request);
    return ok;
}

/* Returns its model or its predictions; or nothing, if it fails.  Scores come with times, so they count as one byte. */
static struct fog_buffer run(const char *const *argv, struct engine *engine)
{
    size_t argc = 0;
    while (argv[argc]) {
        argc++;
    }
    int quiet = open("/dev/null", O_WRONLY), out = creat("result", 0600), status;
    bool predicts = strcmp(*argv, "predict") == 0;
    REQUIRE(fogbell_command(argc, argv, predicts ? out : quiet, quiet,
                            engine ? &(struct fogbell_engine){engine, serve} : NULL, &status, NULL));
    close(quiet);
    close(out);
    for (size_t i = 0; engine && i < MOST_SHARES; i++) {
        fog_buffer_free(&engine->shares[i]);
    }
    struct fog_buffer result = contents_of("result");
    fog_buffer_add_char(&result, '.');
    result.size = status == 0 ? result.size : 0;
    return result;
}

static void try_job(struct engine *cut)
{
    const struct job *job = cut->job;
    struct engine whole = {job, cut->table, .part_size = cut->table.left};
    struct fog_buffer expected = run(job->argv, job->is_one_machines ? NULL : &whole), result = run(job->argv, cut);
    if (cut->damage.is_done) {
        REQUIRE(!result.size);
    } else {
        REQUIRE(result.size == expected.size && memcmp(result.bytes, expected.bytes, result.size) == 0);
    }
    fog_buffer_free(&expected);
    fog_buffer_free(&result);
}

void fuzz(struct fog_cursor input)
{
    struct engine engine = {.job = &jobs[fog_cursor_u8(&input) % FOG_COUNT(jobs)]};
    size_t n_parts = 1 + fog_cursor_u8(&input) % 8;
    engine.damage.countdown = fog_cursor_u8(&input);
    engine.damage.place = fog_cursor_be16(&input);
    engine.damage.bits = fog_cursor_u8(&input);
    engine.table = input;
    engine.part_size = input.left / n_parts + 1;
    if (input.overrun || input.left > 4096) { /* A longer one could need more shares. */
        return;
    }
    char *before = get_current_dir_name(); /* libFuzzer's own files stay where it was started. */
    REQUIRE(chdir(in_scratch("")) == 0);
    put("table", input.next, input.left);
    struct fog_buffer model = run((const char *[]){"train", "table", "-o", "result", "-r", "tree(2)", NULL}, NULL);
    if (model.size) {
        put("model", model.bytes, model.size - 1);
    }
    if (model.size || strcmp(engine.job->argv[1], "model") != 0) {
        try_job(&engine);
    }
    fog_buffer_free(&model);
    REQUIRE(chdir(before) == 0);
    free(before);
}
