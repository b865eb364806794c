#include "tab/net/digest.h"

GBytes *digest_bytes(GChecksumType type, struct str input)
{
    gsize length = (gsize)g_checksum_type_get_length(type);
    guint8 *digest = g_malloc(length);
    g_autoptr(GChecksum) checksum = g_checksum_new(type);
    g_checksum_update(checksum, (const guchar *)input.data, (gssize)input.length);
    g_checksum_get_digest(checksum, digest, &length);
    return g_bytes_new_take(digest, length);
}

char *digest_base64(GChecksumType type, struct str input)
{
    g_autoptr(GBytes) digest = digest_bytes(type, input);
    return g_base64_encode(g_bytes_get_data(digest, NULL), g_bytes_get_size(digest));
}

/* Only the strongest algorithm that is named counts. */
bool integrity_matches(const char *integrity, struct str body)
{
    static const struct {
        const char *prefix;
        GChecksumType type;
    } algorithms[] = { { "sha512-", G_CHECKSUM_SHA512 },
                       { "sha384-", G_CHECKSUM_SHA384 },
                       { "sha256-", G_CHECKSUM_SHA256 } };
    g_autofree char *actual = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms) && !actual; i++) {
        for (struct str rest = str_from(integrity), token; str_next_token(&rest, &token);) {
            if (!str_has_prefix(token, algorithms[i].prefix))
                continue;
            actual = actual ? actual : digest_base64(algorithms[i].type, body);
            g_autofree char *expected = str_dup(str_slice(token, strlen(algorithms[i].prefix), token.length));
            if (strncmp(g_strdelimit(g_strdelimit(expected, "-", '+'), "_", '/'), actual, strcspn(actual, "=")) == 0)
                return true;
        }
    }
    return !actual;
}
