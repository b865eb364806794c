#include "tab/web/script/import_map.h"

#include "ipc/json.h"

struct rule {
    char *scope; /* empty for "imports" */
    char *specifier;
    struct url *address; /* NULL blocks it */
};

static void rule_fini(void *data)
{
    struct rule *rule = data;
    g_free(rule->scope);
    g_free(rule->specifier);
    url_unref(rule->address);
}

void import_map_fini(struct import_map *map)
{
    g_clear_pointer(&map->rules, g_array_unref);
}

static struct url *parse_url_like(struct str specifier, const struct url *base)
{
    bool is_relative =
        str_has_prefix(specifier, "/") || str_has_prefix(specifier, "./") || str_has_prefix(specifier, "../");
    return url_parse(specifier, is_relative ? base : NULL);
}

static void add_rules(struct import_map *map, struct str scope, struct json imports, const struct url *base)
{
    for (struct json key, value = JSON_ABSENT; json_next_member(imports, &key, &value);) {
        g_autofree char *name = json_as_text(key), *address = json_as_text(value);
        g_autoptr(url_auto) as_url = parse_url_like(str_from(name), base);
        struct rule rule = { str_dup(scope), str_dup(as_url ? as_url->href : str_from(name)),
                             address ? parse_url_like(str_from(address), base) : NULL };
        if (rule.address && g_str_has_suffix(name, "/") && !str_has_suffix(rule.address->href, "/"))
            g_clear_pointer(&rule.address, url_unref);
        g_array_append_val(map->rules, rule);
    }
}

static bool is_object_or_absent(struct json value)
{
    return json_kind(value) == JSON_KIND_OBJECT || json_kind(value) == JSON_KIND_ABSENT;
}

bool import_map_add(struct import_map *map, struct str json, const struct url *base, GError **error)
{
    struct json whole = json_check(str_trim(json)), imports = json_get(whole, "imports"),
                scopes = json_get(whole, "scopes");
    if (json_kind(whole) != JSON_KIND_OBJECT || !is_object_or_absent(imports) || !is_object_or_absent(scopes)) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_FAILED,
                    "an import map must be a JSON object, and so must its \"imports\" and \"scopes\"");
        return false;
    }
    if (!map->rules) {
        map->rules = g_array_new(false, false, sizeof(struct rule));
        g_array_set_clear_func(map->rules, rule_fini);
    }
    add_rules(map, STR(""), imports, base);
    for (struct json key, value = JSON_ABSENT; json_next_member(scopes, &key, &value);) {
        g_autofree char *name = json_as_text(key);
        g_autoptr(url_auto) scope = url_parse(str_from(name), base);
        if (scope)
            add_rules(map, scope->href, value, base);
    }
    return true;
}

static bool covers(const char *pattern, struct str text)
{
    return str_is(text, pattern) || (g_str_has_suffix(pattern, "/") && str_has_prefix(text, pattern));
}

/* The narrowest scope wins, and in it the longest specifier. */
static bool beats(const struct rule *rule, const struct rule *best)
{
    if (!best || strlen(rule->scope) != strlen(best->scope))
        return !best || strlen(rule->scope) > strlen(best->scope);
    return strlen(rule->specifier) > strlen(best->specifier);
}

struct url *import_map_resolve(const struct import_map *map, struct str specifier, const struct url *base)
{
    g_autoptr(url_auto) as_url = parse_url_like(specifier, base);
    struct str name = as_url ? as_url->href : specifier;
    const struct rule *best = NULL;
    for (guint i = 0; map->rules && i < map->rules->len; i++) {
        const struct rule *rule = &g_array_index(map->rules, struct rule, i);
        if (covers(rule->specifier, name) && (!*rule->scope || covers(rule->scope, base->href)) && beats(rule, best))
            best = rule;
    }
    if (!best || !best->address || str_is(name, best->specifier))
        return url_ref(best ? best->address : as_url);
    g_autoptr(url_auto) url = url_parse(str_slice(name, strlen(best->specifier), name.length), best->address);
    return url && str_has_prefix(url->href, best->address->href.data) ? url_ref(url) : NULL;
}
