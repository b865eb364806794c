/* The state that all tabs of a process share. It is read-only after css_warm_up(). */
#include "base/assets.h"
#include "tab/css/engine_state.h"
#include "tab/css/shorthand.h"

#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static const struct css_rule_set *user_agent_rules, *quirks_rules;
static struct css_features *user_agent_features;

static const struct css_rule_set *load(const char *path)
{
    g_autoptr(GPtrArray) sheets = g_ptr_array_new();
    g_ptr_array_add(sheets, css_sheet_new(asset_get(path), (struct css_origin){ 0 }));
    struct css_rule_set *set = css_rule_set_new(sheets, &(struct css_media){ 0 });
    for (size_t i = 0; i < set->rules->len; i++) {
        css_block_freeze(css_rule_at(set, i)->block);
        css_features_add(user_agent_features, css_rule_at(set, i)->selectors);
    }
    return set;
}

static void warm_up(void)
{
    css_properties_warm_up();
    css_shorthands_warm_up();
    css_styles_warm_up();
    user_agent_features = css_features_new();
    user_agent_rules = load("tab/css/user_agent.css");
    quirks_rules = load("tab/css/quirks.css");
}

void css_warm_up(void)
{
    pthread_once(&once, warm_up);
}

const struct css_rule_set *css_user_agent_rules(void)
{
    return user_agent_rules;
}

const struct css_rule_set *css_quirks_rules(void)
{
    return quirks_rules;
}

const struct css_features *css_user_agent_features(void)
{
    return user_agent_features;
}
