#include "detect/devices/siblings.h"

#include "detect/devices/uploads.h"

enum { ENOUGH_SIBLINGS = 2, VENDOR_BYTES = 3 };

bool fog_siblings_do_likewise(const struct fog_inventory *inventory, const struct fog_contact *contact, float sent)
{
    const struct fog_device *device = contact->device;
    size_t found = 0;
    for (const struct fog_device *other = NULL; (other = fog_inventory_next(inventory, other));) {
        const struct fog_profile *profile = other->profile;
        found += other != device && profile && memcmp(&other->mac, &device->mac, VENDOR_BYTES) == 0 &&
                 fog_profile_has_use(profile, contact->use) &&
                 (fog_use_is_peer_to_peer(contact->use) || fog_profile_is_familiar(profile, contact)) &&
                 fog_profiles_are_alike(profile, device->profile) &&
                 2 * fog_uploads_peak(profile, FOG_SENT, contact->minute) >= sent;
        if (found == ENOUGH_SIBLINGS) {
            return true;
        }
    }
    return false;
}
