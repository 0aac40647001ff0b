#include "cluster/shares.h"

#include "base/input.h"
#include "base/random.h"

enum {
    /* The bytes that fitting takes for a row: copies of its cells, its scores, and its part of a forest. */
    ROW_BYTES = 256,
    FEATURE_BYTES = 32,
    CLASS_BYTES = 32,
    BLOCK_TAG = 0x73776f72 /* Starts each block, so that a share never looks compressed. */
};

struct dealing {
    uint64_t n_shares, n_kept, seed;
};

struct block_head {
    uint64_t tag, size, inverted_size; /* The size is needed before the checksum can be found. */
};

struct dealer {
    struct fog_work *work;
    struct dealing dealing;
    uint64_t *dealt; /* By class. */
};

uint64_t fog_share_rows(const struct fog_spread_table *spread, size_t n_features)
{
    uint64_t bytes = ROW_BYTES + FEATURE_BYTES * n_features + CLASS_BYTES * spread->classes.count;
    return FOG_MIN(FOG_MAX((spread->cluster->worker_megabytes << 20) / bytes, FOG_MOST_CLASSES), FOG_MOST_ROWS / 2);
}

size_t fog_shares_needed(const struct fog_spread_table *spread, size_t n_features)
{
    return (spread->n_rows - 1) / fog_share_rows(spread, n_features) + 1;
}

static size_t next_share(struct dealer *dealer, uint8_t class)
{
    uint64_t n_shares = dealer->dealing.n_shares, card = dealer->dealt[class]++;
    struct fog_random turn = fog_random_start(dealer->dealing.seed, card / n_shares << 8 | class);
    return (card + fog_random_below(&turn, (uint32_t)n_shares)) % n_shares;
}

static void emit_block(struct fog_work *work, struct fog_table *table, struct fog_subset rows, size_t share)
{
    struct block_head head = {.tag = BLOCK_TAG};
    FOG_PASS(&work->result, head);
    fog_pass_rows(&work->result, table, rows);
    head.size = work->result_bytes.size + FOG_SEAL_SIZE;
    head.inverted_size = ~head.size;
    memcpy(work->result_bytes.bytes, &head, sizeof head);
    fog_work_emit(work, share);
}

static void deal_rows(void *context, struct fog_table *table, const uint8_t *labels, struct fog_arena *scratch)
{
    struct dealer *dealer = context;
    size_t n_shares = dealer->dealing.n_shares;
    uint32_t *share_of = fog_arena_take(scratch, table->n_rows, sizeof *share_of);
    uint32_t *sorted = fog_arena_take(scratch, table->n_rows, sizeof *sorted);
    size_t *places = fog_arena_alloc(scratch, n_shares + 1, sizeof *places);
    for (size_t row = 0; row < table->n_rows; row++) {
        share_of[row] = next_share(dealer, labels[row]);
        places[share_of[row] + 1]++;
    }
    for (size_t share = 0; share < n_shares; share++) {
        places[share + 1] += places[share];
    }
    for (size_t row = 0; row < table->n_rows; row++) {
        sorted[places[share_of[row]]++] = row;
    }
    for (size_t share = 0, start = 0; share < dealer->dealing.n_kept; start = places[share++]) {
        if (places[share] > start) {
            emit_block(dealer->work, table, (struct fog_subset){sorted + start, places[share] - start}, share);
        }
    }
}

bool fog_work_deal(struct fog_work *work, struct fog_error *err)
{
    struct fog_table table = {0};
    struct fog_spread_table spread;
    struct dealer dealer = {.work = work};
    fog_spread_join(&spread, work, &table);
    FOG_PASS(&work->orders, dealer.dealing);
    size_t index, n_cells = FOG_MIN(FOG_MAX(dealer.dealing.n_shares, 16), 128) << 16;
    bool ok = fog_part_find(work, &index, err);
    dealer.dealt = spread.class_starts + index * spread.classes.count;
    ok = ok && fog_part_read(work, n_cells, deal_rows, &dealer, err);
    fog_table_free(&table);
    return ok;
}

static void load_block(void *table, uint64_t key, struct fog_archive *block)
{
    (void)key;
    fog_cursor_take(&block->in, sizeof(struct block_head));
    fog_pass_rows(block, table, (struct fog_subset){0});
}

static bool deal(struct fog_spread_table *spread, struct dealing dealing, bool to_driver, struct fog_error *err)
{
    struct fog_round round;
    fog_spread_begin_round(spread, &round, FOG_ROUND_DEAL);
    FOG_PASS(&round.orders, dealing);
    return fog_round_run(&round, spread->cluster, fog_tasks_on_parts(spread, to_driver ? 0 : dealing.n_kept),
                         load_block, spread->table, err);
}

bool fog_spread_deal(struct fog_spread_table *spread, size_t n_shares, size_t n_kept, uint64_t seed,
                     struct fog_error *err)
{
    return deal(spread, (struct dealing){n_shares, n_kept, seed}, false, err);
}

uint8_t *fog_spread_gather(struct fog_spread_table *spread, size_t n_shares, uint64_t seed, struct fog_error *err)
{
    struct fog_table *table = spread->table;
    fog_table_empty(table);
    if (!deal(spread, (struct dealing){n_shares, 1, seed}, true, err)) {
        return NULL;
    }
    return fog_labels_read(table, spread->target, &spread->labelling, &spread->classes, &table->arena, err);
}

static bool read_blocks(struct fog_input *input, struct fog_table *table, struct fog_arena *scratch,
                        struct fog_error *err)
{
    struct fog_archive block = {.arena = scratch};
    struct block_head head;
    while (fog_input_peek(input, sizeof head, &block.in, err)) {
        if (!block.in.left) {
            return true;
        }
        FOG_PASS(&block, head);
        if (fog_archive_check(&block, head.size == ~head.inverted_size) &&
            !fog_input_peek(input, head.size, &block.in, err)) {
            break;
        }
        block.in.left = FOG_MIN(block.in.left, head.size);
        if (!fog_cluster_unseal(&block)) {
            return fog_fail(err, "a share of the rows is damaged");
        }
        load_block(table, 0, &block);
        fog_input_skip(input, head.size);
    }
    return false;
}

bool fog_work_read_share(struct fog_work *work, struct fog_task *task, struct fog_error *err)
{
    static const char *const name = "the share";
    struct fog_table *table = &task->table;
    work->names = work->task->n_paths == 1 ? &name : NULL;
    struct fog_input *input = fog_input_open(name, err);
    bool ok = input && read_blocks(input, table, &work->arena, err);
    fog_input_close(input);
    task->labels =
        ok ? fog_labels_read(table, task->target, &task->labelling, &task->classes, &table->arena, err) : NULL;
    return task->labels;
}
