#include "traffic/keyed_hash.h"

#include <stdlib.h>

uint64_t fog_hash_key[6];

__attribute__((constructor)) static void choose_key(void)
{
    arc4random_buf(fog_hash_key, sizeof fog_hash_key);
}
