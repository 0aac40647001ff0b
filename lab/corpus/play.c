/* Passes a trial through the product, as its packets or its records would come. */
#include "corpus/trial.h"
#include "traffic/records/intake.h"
#include "traffic/records/slicer.h"

enum { BATCH = 256 };

static void play_packets(const struct trial *trial, const struct player *player)
{
    struct fog_packet batch[BATCH];
    for (size_t start = 0; start < trial->count; start += BATCH) {
        size_t count = FOG_MIN(trial->count - start, BATCH);
        for (size_t i = 0; i < count; i++) {
            batch[i] = trial->packets[start + i].packet;
        }
        player->packets(player->to, batch, count);
    }
}

static void play_file(const struct trial *trial, const struct player *player)
{
    struct fog_slicer slicer = {0};
    for (size_t i = 0; i < trial->n_records || slicer.count;) {
        struct fog_record slice;
        i += fog_slicer_next(&slicer, i < trial->n_records ? &trial->records[i].record : NULL, &slice);
        player->slices(player->to, &slice, 1);
    }
    fog_slicer_free(&slicer);
}

static void play_live(const struct trial *trial, const struct player *player)
{
    int64_t now = 0;
    for (const struct trial_record *item = trial->records; item < trial->records + trial->n_records; item++) {
        if (item->arrival > now) {
            if (now && item->arrival > now + FOG_INTAKE_WAIT + FOG_SECOND) {
                player->advance(player->to, now + FOG_INTAKE_WAIT + FOG_SECOND);
            }
            player->advance(player->to, now = item->arrival);
        }
        player->records(player->to, &item->record, 1);
    }
}

void trial_play(const struct trial *trial, const struct player *player)
{
    if (trial->view == AS_PACKETS) {
        play_packets(trial, player);
    } else if (trial->n_records) {
        (trial->records->arrival ? play_live : play_file)(trial, player);
    }
}

struct tables {
    struct fog_flow_table *flows;
    struct fog_intake intake;
};

static void add_packets(void *to, const struct fog_packet *packets, size_t count)
{
    fog_flow_table_add(((struct tables *)to)->flows, packets, count);
}

static void add_records(void *to, const struct fog_record *records, size_t count)
{
    struct tables *tables = to;
    fog_intake_add(&tables->intake, tables->flows, records, count);
}

static void add_slices(void *to, const struct fog_record *slices, size_t count)
{
    fog_flow_table_add_slices(((struct tables *)to)->flows, slices, count);
}

static void advance(void *to, int64_t now)
{
    struct tables *tables = to;
    fog_flow_table_advance(tables->flows, now);
    fog_intake_advance(&tables->intake, tables->flows, now);
}

void trial_make_flows(const struct trial *trial, const struct fog_flow_reader *reader)
{
    struct tables tables = {.flows = fog_flow_table_new(FOG_FLOW_TABLE_BUDGET, reader)};
    trial_play(trial, &(struct player){&tables, add_packets, add_records, add_slices, advance});
    fog_intake_advance(&tables.intake, tables.flows, INT64_MAX);
    fog_flow_table_finish(tables.flows);
    fog_flow_table_free(tables.flows);
    fog_intake_free(&tables.intake);
}

void trial_make_rows(const struct trial *trial, fog_judge *judge, void *context)
{
    struct fog_activity *activity = fog_activity_new(FOG_ACTIVITY_BUDGET, judge, context);
    struct fog_flow_reader reader = fog_activity_reader(activity);
    trial_make_flows(trial, &reader);
    fog_activity_free(activity);
}
