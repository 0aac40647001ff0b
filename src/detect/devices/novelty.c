#include "detect/devices/novelty.h"

#include "detect/devices/describe.h"
#include "detect/devices/siblings.h"
#include "traffic/flow/outcome.h"

/* With so many, one more says little: it picks its ports as it goes, or it is a hub. */
enum { MANY_ODD_PORTS = 3, MANY_NEIGHBOURS = 6, STUN = 3478 };

/* Logins, files, and the control of other machines. */
static bool gives_access(enum fog_service service)
{
    return fog_service_has_logins(service) || service == FOG_SERVICE_INDUSTRIAL || service == FOG_SERVICE_SNMP;
}

static bool is_web(enum fog_service service)
{
    return service == FOG_SERVICE_HTTP || service == FOG_SERVICE_TLS;
}

/* Of the services that it calls in one zone, housekeeping aside. */
struct repertoire {
    size_t all, odd;
};

static struct repertoire repertoire_of(const struct fog_profile *profile, uint32_t zone)
{
    struct repertoire repertoire = {0};
    for (size_t i = 0; i < fog_known_count(FOG_KNOWN(profile->uses)); i++) {
        uint32_t use = profile->uses[i].key;
        if ((use & (FOG_USE_LOCAL | FOG_USE_SERVED)) == zone && !fog_use_is_housekeeping(use)) {
            repertoire.all++;
            repertoire.odd += fog_use_service(use) == FOG_SERVICE_OTHER;
        }
    }
    return repertoire;
}

/* Updates come over the web, and live video over UDP, both too seldom to be learned. */
static float evidence_of_new_service(const struct fog_contact *contact, struct repertoire repertoire)
{
    const struct fog_flow *flow = contact->flow;
    bool is_local = contact->use & FOG_USE_LOCAL, is_udp = flow->tuple.protocol == IPPROTO_UDP;
    bool is_odd = fog_use_service(contact->use) == FOG_SERVICE_OTHER;
    if (gives_access(flow->service)) {
        return 3.5F;
    }
    if (fog_use_is_peer_to_peer(contact->use) || (is_udp && (uint16_t)contact->use == STUN)) {
        return is_local ? 0 : 0.8F;
    }
    if (!is_local && (is_web(fog_use_service(contact->use)) || (is_udp && is_odd))) {
        return 1.2F;
    }
    return is_odd && repertoire.odd >= MANY_ODD_PORTS ? 1.2F : 2.6F;
}

static float evidence_outside(const struct fog_contact *contact)
{
    const struct fog_profile *profile = contact->device->profile;
    if (fog_profile_has_use(profile, contact->use)) {
        return 0;
    }
    struct repertoire repertoire = repertoire_of(profile, 0);
    return evidence_of_new_service(contact, repertoire) + (repertoire.all ? 0 : 1.5F) +
           (fog_contact_is_unlooked(contact) ? 1.2F : 0) - (fog_profile_is_familiar(profile, contact) ? 2 : 0) -
           (fog_profile_wanders(profile) ? 1.3F : 0);
}

static float evidence_of_new_neighbour(const struct fog_contact *contact)
{
    const struct fog_profile *profile = contact->device->profile;
    if (profile->neighbours_met >= MANY_NEIGHBOURS || fog_profile_wanders(profile)) {
        return 0;
    }
    size_t recent = 0;
    for (size_t i = 0; i < fog_known_count(FOG_KNOWN(profile->neighbours)); i++) {
        const struct fog_known *neighbour = &profile->neighbours[i];
        recent += (neighbour->key & 1) == FOG_CLIENT && !fog_is_old(neighbour->since, contact->minute);
    }
    /* One that is itself new may have been installed for it, or have replaced its server. */
    const struct fog_profile *other = contact->neighbour ? contact->neighbour->profile : NULL;
    return (other && other->is_learned ? 2.4F : 1) + (fog_service_has_logins(contact->flow->service) ? 1.3F : 0) +
           0.7F * (float)recent;
}

static float evidence_locally(const struct fog_contact *contact)
{
    const struct fog_profile *profile = contact->device->profile;
    bool has_called = fog_known_find(FOG_KNOWN(profile->neighbours), fog_known_neighbour(contact->peer, FOG_CLIENT));
    bool was_called = fog_known_find(FOG_KNOWN(profile->neighbours), fog_known_neighbour(contact->peer, FOG_SERVER));
    float evidence = 0;
    if (!fog_profile_has_use(profile, contact->use)) {
        evidence = evidence_of_new_service(contact, repertoire_of(profile, FOG_USE_LOCAL));
    } else if (!has_called && !fog_use_is_peer_to_peer(contact->use)) {
        evidence = evidence_of_new_neighbour(contact);
    }
    /* Devices call their subscribers back, and ask their router to open ports. */
    bool is_expected = (was_called || (contact->neighbour && contact->neighbour->is_router)) &&
                       !is_web(contact->flow->service) && !gives_access(contact->flow->service);
    return evidence - (is_expected ? 2 : 0) - (fog_profile_wanders(profile) ? 1.3F : 0);
}

/* A local client answers for its own calls. */
static float evidence_as_server(const struct fog_contact *contact)
{
    const struct fog_profile *profile = contact->device->profile;
    bool is_new = !(contact->use & FOG_USE_LOCAL) && !fog_profile_has_use(profile, contact->use);
    return is_new && !fog_profile_is_familiar(profile, contact) && !fog_profile_wanders(profile) ? 3 : 0;
}

/* Without a SYN, the client is a guess. */
static bool knows_the_client(const struct fog_flow *flow, unsigned side)
{
    if (flow->tuple.protocol == IPPROTO_TCP && !(flow->lacks & FOG_LACKS_FLAGS)) {
        return fog_flow_shows(flow, FOG_SIGN_SYN, FOG_CLIENT);
    }
    bool is_plain = fog_port_rank(flow->tuple.port[FOG_SERVER]) > fog_port_rank(flow->tuple.port[FOG_CLIENT]);
    return side == FOG_CLIENT && (flow->tuple.protocol != IPPROTO_TCP || is_plain);
}

static void explain(const struct fog_baseline *baseline, const struct fog_contact *contact, struct fog_buffer *out)
{
    const struct fog_profile *profile = contact->device->profile;
    bool is_served = contact->side == FOG_SERVER, is_local = contact->use & FOG_USE_LOCAL;
    fog_buffer_add_text(out, is_served ? "got an answer on " : "used ");
    fog_use_describe(contact->use, out);
    if (is_served) {
        fog_buffer_add_text(out, ", which the device has never served to the outside");
    } else {
        fog_buffer_add_text(out, is_local ? " of its neighbour " : " of ");
        fog_contact_describe_peer(contact, fog_lookups_text(&baseline->lookups, contact->domain), out);
        fog_buffer_add_text(out, fog_profile_has_use(profile, contact->use) ? ", whom it has never called"
                                 : is_local                                 ? ", a service that is new for it locally"
                                                                            : ", a service that is new for it");
    }
    fog_buffer_add_text(out, is_served ? "\nnormally the device " : "\nnormally it ");
    if (fog_profile_has_use(profile, contact->use)) {
        fog_describe_neighbours(profile, out);
    } else {
        fog_describe_uses(profile, contact->use & (FOG_USE_LOCAL | FOG_USE_SERVED), out);
    }
    if (fog_contact_is_unlooked(contact) && !is_served) {
        fog_buffer_add_text(out, "\nit did not look that address up by name");
    }
}

bool fog_novelty_judge(const struct fog_baseline *baseline, const struct fog_contact *contact,
                       struct fog_suspicion *suspicion)
{
    if (fog_use_is_housekeeping(contact->use) || !knows_the_client(contact->flow, contact->side)) {
        return false;
    }
    suspicion->evidence = contact->side == FOG_SERVER    ? evidence_as_server(contact)
                          : contact->use & FOG_USE_LOCAL ? evidence_locally(contact)
                                                         : evidence_outside(contact);
    if (suspicion->evidence < FOG_ENOUGH_SIGNS) {
        return false;
    }
    /* Asking the siblings takes long, so a repeat does not. */
    struct fog_profile_now *now = &contact->device->profile->now;
    if (now->strange_use != contact->use && fog_siblings_do_likewise(baseline->inventory, contact, 0)) {
        return false;
    }
    now->strange_use = contact->use;
    suspicion->tally = fog_tally_of(contact->flow, false);
    explain(baseline, contact, &suspicion->reasons);
    return true;
}
