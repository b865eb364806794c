/* Shows ThreadSanitizer the order that GLib keeps with futexes and atomics, which it cannot see inside a library that
 * was built without it. GLib's slice allocator must be off too: G_SLICE=always-malloc. */
#include <glib.h>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

void g_mutex_lock(GMutex *mutex)
{
    REAL(g_mutex_lock)(mutex);
    __tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
    __tsan_release(mutex);
    REAL(g_mutex_unlock)(mutex);
}

static thread_local GDestroyNotify clear_box;

static void acquire_and_clear(void *box)
{
    __tsan_acquire(box);
    if (clear_box)
        clear_box(box);
}

void g_atomic_rc_box_release_full(void *box, GDestroyNotify clear)
{
    __tsan_release(box);
    clear_box = clear;
    REAL(g_atomic_rc_box_release_full)(box, acquire_and_clear);
}

void g_atomic_rc_box_release(void *box)
{
    g_atomic_rc_box_release_full(box, NULL);
}

gboolean g_atomic_ref_count_dec(gatomicrefcount *count)
{
    __tsan_release(count);
    gboolean was_last = REAL(g_atomic_ref_count_dec)(count);
    if (was_last)
        __tsan_acquire(count);
    return was_last;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean is_first = REAL(g_once_init_enter)(location);
    __tsan_acquire((void *)location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    REAL(g_once_init_leave)(location, result);
}

/* The first error makes a lock that all later ones take. */
__attribute__((constructor)) static void make_first_error(void)
{
    g_error_free(g_error_new_literal(G_FILE_ERROR, 0, ""));
}

void g_bytes_unref(GBytes *bytes)
{
    if (!bytes)
        return;
    __tsan_release(bytes);
    __tsan_acquire(bytes);
    REAL(g_bytes_unref)(bytes);
}
#endif
