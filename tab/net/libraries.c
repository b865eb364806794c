#include "tab/net/libraries.h"

#include "base/heap.h"
#include "tab/net/net.h"

#include <dlfcn.h>
#include <pthread.h>

/* Written once, and shared by the tabs of a process. */
static struct libcurl curl;
static struct libpsl psl;

static void *open_library(const char *name, const char **error)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        *error = g_intern_string(dlerror());
    return library;
}

static void load_curl(void)
{
    struct heap *heap = heap_current();
    heap_enter(NULL);
    void *library = open_library("libcurl.so.4", &curl.error);
    if (library) {
#define X(name) curl.name = (typeof(curl.name))dlsym(library, "curl_" #name);
        CURL_FUNCTIONS(X)
#undef X
        CURLcode code = curl.global_init(CURL_GLOBAL_DEFAULT);
        if (code != CURLE_OK)
            curl.error = curl.easy_strerror(code);
    }
    heap_enter(heap);
}

static void load_psl(void)
{
    void *library = open_library("libpsl.so.5", &psl.error);
    if (library) {
#define X(name) psl.name = (typeof(psl.name))dlsym(library, "psl_" #name);
        PSL_FUNCTIONS(X)
#undef X
    }
}

const struct libcurl *libcurl_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_curl);
    return &curl;
}

const struct libpsl *libpsl_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_psl);
    return &psl;
}

void net_warm_up(void)
{
    libcurl_get();
    libpsl_get();
}
