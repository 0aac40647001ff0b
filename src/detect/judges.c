#include "detect/judges.h"

struct fog_judges *fog_judges_new(const struct fog_models *models, struct fog_incidents *incidents)
{
    struct fog_judges *judges = fog_alloc(1, sizeof *judges);
    judges->verticals = models->verticals;
    judges->panels = fog_alloc(1 + models->verticals.count, sizeof *judges->panels);
    for (size_t i = 0; i <= models->verticals.count; i++) {
        const struct fog_models *own = i ? &models->of_vertical[i - 1] : models;
        if (own->count) {
            judges->panels[i].of_activity = fog_activity_judge_new(own, incidents);
            judges->panels[i].of_flows = own->of_flows ? fog_flow_judge_new(own->of_flows, incidents) : NULL;
        }
    }
    return judges;
}

void fog_judges_free(struct fog_judges *judges)
{
    if (judges) {
        for (size_t i = 0; i <= judges->verticals.count; i++) {
            fog_activity_judge_free(judges->panels[i].of_activity);
            fog_flow_judge_free(judges->panels[i].of_flows);
        }
        free(judges->panels);
        free(judges);
    }
}

static const struct fog_panel *panel_of(const struct fog_judges *judges, const struct fog_vertical *vertical)
{
    const struct fog_panel *own = vertical ? &judges->panels[1 + (vertical - judges->verticals.items)] : NULL;
    return own && own->of_activity ? own : judges->panels;
}

static const struct fog_vertical *vertical_of_row(const struct fog_judges *judges, const struct fog_activity_row *row)
{
    const struct fog_subject *subject = row->subject;
    const struct fog_address *pair = subject->key.address;
    return fog_vertical_of(judges->verticals, row->scope->any_actor ? NULL : &pair[FOG_ACTOR],
                           row->scope->any_target ? subject->peers.address : &pair[FOG_TARGET], subject->key.network);
}

void fog_judges_add_rows(struct fog_judges *judges, struct fog_activity_row *rows, size_t count)
{
    for (size_t start = 0, end; start < count; start = end) {
        const struct fog_vertical *vertical = vertical_of_row(judges, &rows[start]);
        end = judges->verticals.count ? start + 1 : count;
        while (end < count && vertical_of_row(judges, &rows[end]) == vertical) {
            end++;
        }
        fog_activity_judge_rows(panel_of(judges, vertical)->of_activity, rows + start, end - start,
                                fog_vertical_bar(vertical).lean);
    }
}

void fog_judges_add_flow(struct fog_judges *judges, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    const struct fog_address *pair = flow->tuple.address;
    unsigned actor = fog_flow_actor(flow);
    const struct fog_vertical *vertical =
        fog_vertical_of(judges->verticals, &pair[actor], &pair[!actor], fog_tuple_network(&flow->tuple));
    struct fog_flow_judge *judge = panel_of(judges, vertical)->of_flows;
    if (judge) {
        fog_flow_judge_add(judge, flow, detail, fog_vertical_bar(vertical).lean);
    }
}

void fog_judges_flush(struct fog_judges *judges)
{
    for (size_t i = 0; i <= judges->verticals.count; i++) {
        if (judges->panels[i].of_flows) {
            fog_flow_judge_flush(judges->panels[i].of_flows);
        }
    }
}

static void list_model(json_t *list, const struct fog_classifier *classifier, const char *vertical)
{
    if (classifier) {
        json_t *model = fog_classifier_json(classifier);
        json_object_update_new(model, json_pack("{ss*}", "vertical", vertical));
        json_array_append_new(list, model);
    }
}

json_t *fog_judges_models(const struct fog_judges *judges)
{
    json_t *list = json_array();
    for (size_t i = 0; i <= judges->verticals.count; i++) {
        const struct fog_panel *panel = &judges->panels[i];
        const char *vertical = i ? judges->verticals.items[i - 1].name : NULL;
        for (size_t scope = 0; panel->of_activity && scope < FOG_N_SCOPES; scope++) {
            list_model(list, fog_activity_judge_classifier(panel->of_activity, scope), vertical);
        }
        list_model(list, panel->of_flows ? fog_flow_judge_classifier(panel->of_flows) : NULL, vertical);
    }
    return list;
}
