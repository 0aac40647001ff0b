#include "report/incident_table.h"

#include <stdio.h>

#include "base/phrase.h"
#include "report/grid.h"

enum { START, LASTED, KIND, ATTACKER, VICTIM, FLOWS, PACKETS, BYTES, CONFIDENCE, N_COLUMNS };
enum { CELL = 80 };

struct line {
    char cells[N_COLUMNS][CELL];
};

static const struct line heading = {
    {"START (UTC)", "LASTED", "KIND", "ATTACKER", "VICTIM", "FLOWS", "PACKETS", "BYTES", "CONFIDENCE"}};

static void describe_party(char cell[CELL], const struct fog_party *party, uint64_t flows,
                           const struct fog_destination *destination)
{
    char text[FOG_ADDRESS_TEXT];
    size_t count = fog_party_count(party, flows);
    fog_address_text(party->busiest.address, text);
    if (count > FOG_PEERS) {
        snprintf(cell, CELL, "about %s addresses", fog_phrase_count((double)count).text);
    } else if (count > 1) {
        snprintf(cell, CELL, "%s +%zu", text, count - 1);
    } else if (destination && fog_destination_has_port(destination)) {
        snprintf(cell, CELL, fog_address_is_v4(party->busiest.address) ? "%s:%u" : "[%s]:%u", text, destination->port);
    } else {
        snprintf(cell, CELL, "%s", text);
    }
}

static struct line line_of(const struct fog_incident *incident)
{
    struct line line;
    char time[FOG_TIME_TEXT];
    fog_time_text(incident->first, time);
    snprintf(line.cells[START], CELL, "%.10s %.8s", time, time + sizeof "2026-03-01");
    snprintf(line.cells[LASTED], CELL, "%s", fog_phrase_duration(fog_seconds(incident->last - incident->first)).text);
    snprintf(line.cells[KIND], CELL, "%s", incident->kind.name);
    if (fog_mac_is_known(&incident->attacker_mac)) {
        fog_mac_text(&incident->attacker_mac, line.cells[ATTACKER]);
    } else {
        describe_party(line.cells[ATTACKER], &incident->attackers, incident->flows, NULL);
    }
    describe_party(line.cells[VICTIM], &incident->victims, incident->flows, &incident->destination);
    snprintf(line.cells[FLOWS], CELL, "%s", fog_phrase_count((double)incident->flows).text);
    snprintf(line.cells[PACKETS], CELL, "%s", fog_phrase_count((double)incident->packets).text);
    snprintf(line.cells[BYTES], CELL, "%s", fog_phrase_bytes((double)incident->bytes).text);
    snprintf(line.cells[CONFIDENCE], CELL, "%.0f%%", 100 * incident->confidence);
    return line;
}

static void add_line(struct fog_grid *grid, const struct line *line, struct fog_anonymizer *anonymizer)
{
    struct fog_buffer shown = {0};
    for (int i = 0; i < N_COLUMNS; i++, shown.size = 0) {
        bool is_number = i == LASTED || i >= FLOWS;
        fog_anonymize_text(anonymizer, line->cells[i], FOG_NAMES_QUOTED, &shown);
        (is_number ? fog_grid_right : fog_grid_left)(grid, "%s", fog_buffer_text(&shown));
    }
    fog_buffer_free(&shown);
}

/* Only where it tells more than the address does. */
static void add_device(struct fog_buffer *out, const struct fog_device_label *device)
{
    char address[FOG_ADDRESS_TEXT], mac[FOG_ADDRESS_TEXT], text[FOG_VENDOR_TEXT];
    const char *vendor = fog_vendor_of(&device->mac, text);
    if (vendor || device->name[0]) {
        fog_buffer_printf(out, "    %s is %s%s%s", fog_address_text(&device->address, address), device->name,
                          vendor && device->name[0] ? ", " : "", vendor ? "made by " : "");
        fog_buffer_printf(out, vendor ? "%s (%s)\n" : "%s\n", vendor ? vendor : "", fog_mac_text(&device->mac, mac));
    }
}

static void add_reasons(struct fog_buffer *out, const struct fog_incident *incident, struct fog_anonymizer *anonymizer)
{
    struct fog_buffer lines = {0};
    for (size_t i = 0; i < FOG_MOST_REASONS && incident->reasons[i][0]; i++) {
        fog_buffer_printf(&lines, "    %s\n", incident->reasons[i]);
    }
    fog_evidence_lines(&incident->evidence, "    ", &lines);
    fog_buffer_text(&lines);
    for (char *rest = lines.bytes, *line; (line = strsep(&rest, "\n")) && *line;) {
        fog_anonymize_text(anonymizer, line, FOG_NAMES_QUOTED | FOG_NAMES_DOTTED, out);
        fog_buffer_add_char(out, '\n');
    }
    fog_buffer_free(&lines);
}

void fog_report_incidents(struct fog_buffer *out, const struct fog_incident *incidents, size_t count,
                          struct fog_anonymizer *anonymizer)
{
    struct fog_grid grid = {0};
    struct fog_buffer beneath = {0};
    add_line(&grid, &heading, NULL);
    fog_grid_end_row(&grid);
    for (size_t i = 0; i < count; i++, beneath.size = 0) {
        const struct fog_incident *incident = &incidents[i];
        struct line line = line_of(incident);
        add_line(&grid, &line, anonymizer);
        if (!anonymizer) {
            add_device(&beneath, &incident->device);
        }
        if (incident->vertical[0]) {
            fog_buffer_printf(&beneath, "    vertical: %s\n", incident->vertical);
        }
        add_reasons(&beneath, incident, anonymizer);
        fog_grid_end_row_above(&grid, fog_buffer_text(&beneath));
    }
    fog_buffer_free(&beneath);
    fog_grid_write(&grid, out);
}
