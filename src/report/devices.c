#include "report/devices.h"

#include "base/phrase.h"
#include "report/grid.h"
#include "report/members.h"

static bool is_learned(const json_t *device)
{
    return strcmp(text_at(device, "state"), "learned") == 0;
}

static void print_totals(const json_t *devices)
{
    size_t count = json_array_size(devices), learned = 0;
    for (size_t i = 0; i < count; i++) {
        learned += is_learned(json_array_get(devices, i));
    }
    printf("\n%s device%s: %s learned", fog_phrase_count((double)count).text, count == 1 ? "" : "s",
           fog_phrase_count((double)learned).text);
    if (learned < count) {
        printf(", %s still learning", fog_phrase_count((double)(count - learned)).text);
    }
    putchar('\n');
}

void fog_print_devices(const json_t *baseline)
{
    static const char *const keys[] = {"address", "mac", "vendor", "name", "role"};
    static const char *const headings[] = {"ADDRESS",          "MAC",       "VENDOR", "NAME", "ROLE",
                                           "FIRST SEEN (UTC)", "LAST SEEN", "STATE"};
    struct fog_grid grid = {0};
    for (size_t i = 0; i < FOG_COUNT(headings); i++) {
        fog_grid_left(&grid, "%s", headings[i]);
    }
    fog_grid_end_row(&grid);
    const json_t *devices = json_object_get(baseline, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        for (size_t k = 0; k < FOG_COUNT(keys); k++) {
            const char *text = text_at(device, keys[k]);
            fog_grid_left(&grid, "%s", *text ? text : "-");
        }
        for (int is_last = 0; is_last <= 1; is_last++) {
            const char *time = text_at(device, is_last ? "last" : "first");
            fog_grid_left(&grid, "%.10s %.5s", time, time + sizeof "2026-03-01");
        }
        fog_grid_left(&grid, "%s", is_learned(device) ? "learned" : "still learning");
        fog_grid_end_row(&grid);
    }
    fog_grid_print(&grid, stdout);
    print_totals(devices);
}

void fog_print_profiles(const json_t *baseline)
{
    fog_print_devices(baseline);
    const json_t *devices = json_object_get(baseline, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i), *normal = json_object_get(device, "normal");
        if (json_array_size(normal)) {
            printf("\n%s %s\n", text_at(device, "address"), is_learned(device) ? "normally" : "so far");
        }
        for (size_t k = 0; k < json_array_size(normal); k++) {
            printf("    %s\n", json_string_value(json_array_get(normal, k)));
        }
    }
}
