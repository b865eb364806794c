/* What the browser process reads from a tab: a frame, and the JSON in it. The JSON also stands in for a source map. */
#include "ipc/frame.h"
#include "tab/devtools/audit/source_map.h"
#include "tab/net/cookies.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_DEPTH = 50 };

static void rewrite(GString *out, const char *key, struct json value, int depth)
{
    g_autoptr(GString) text = json_as_gstring(value);
    g_autoptr(GBytes) decoded = json_as_base64(value);
    json_equals(value, "a");
    json_as_int(value, 0);
    if (json_kind(value) == JSON_KIND_OBJECT && depth < MAX_DEPTH) {
        json_open_object(out, key);
        for (struct json name, member = JSON_ABSENT; json_next_member(value, &name, &member);) {
            g_autofree char *name_text = json_as_text(name);
            rewrite(out, name_text, member, depth + 1);
        }
        json_close_object(out);
    } else if (json_kind(value) == JSON_KIND_ARRAY && depth < MAX_DEPTH) {
        json_open_array(out, key);
        for (struct json item = JSON_ABSENT; json_next_item(value, &item);)
            rewrite(out, NULL, item, depth + 1);
        json_close_array(out);
    } else if (text) {
        json_put_str(out, key, str_from_gstring(text));
    } else {
        json_put_double(out, key, json_as_double(value, 0));
    }
}

static void read_json(struct json value)
{
    if (!value.data)
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    rewrite(out, NULL, value, 0);
    g_assert(json_check(str_from_gstring(out)).data);
    cookie_free(cookie_from_json(value));
    struct source_map *map = source_map_new(json_source(value));
    for (int line = 0; map && line < 3; line++)
        source_map_find(map, line, 10, &(struct original_place){ 0 });
    source_map_free(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = { (const char *)data, size };
    read_json(json_check(input));
    struct ipc_message message;
    if (ipc_frame_read(input, &message, NULL)) {
        g_autofree struct ipc_message *copy = ipc_message_copy(&message);
        g_autoptr(GError) error = NULL;
        ipc_reply_ok(copy, &error);
        read_json(copy->body);
    }
    return 0;
}
