/* The file of `flows --labels`: rules that a person typed, or a labelled log. */
#include "fuzz.h"
#include "traffic/labels/labeller.h"

void fuzz(struct fog_cursor input)
{
    struct fog_error err;
    struct fog_labeller *labeller = fog_labeller_open(as_file(input, 0), false, &err);
    if (labeller) {
        struct fog_flow flow = {
            .tuple = {{fog_address_v4(0x0a000005), fog_address_v4(0xc000020a)}, {40000, 80}, .protocol = IPPROTO_TCP},
            .first = START,
            .last = START + FOG_SECOND,
            .packets = {1},
        };
        fog_label_flow(labeller, &flow);
        fog_labeller_report(labeller);
    }
    fog_labeller_free(labeller);
}
