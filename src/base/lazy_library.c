#include "base/lazy_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool find_all(void *library, const char *const *names, char *pointers)
{
    for (; *names; names++, pointers += sizeof(void *)) {
        void *function = dlsym(library, *names);
        if (!function) {
            return false;
        }
        memcpy(pointers, &function, sizeof function);
    }
    return true;
}

bool fog_library_load(const char *file, const char *const *names, void *pointers, bool *is_loaded,
                      struct fog_error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!*is_loaded) {
        void *library = dlopen(file, RTLD_NOW);
        *is_loaded = library && find_all(library, names, pointers);
    }
    bool ok = *is_loaded || fog_fail(err, "this needs the library %s, which does not load: %s", file, dlerror());
    pthread_mutex_unlock(&lock);
    return ok;
}
