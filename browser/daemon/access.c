#include "browser/daemon/access.h"

#include <dirent.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

bool access_is_same_user(int unix_socket)
{
    struct ucred peer;
    return getsockopt(unix_socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) == 0 &&
           peer.uid == geteuid();
}

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* As /proc/net/tcp writes it, or with `as_v6` as /proc/net/tcp6 does. */
static void append_address(GString *out, const union address *address, bool as_v6)
{
    uint32_t words[4] = { 0, 0, htonl(0xFFFF), address->v4.sin_addr.s_addr };
    if (address->any.sa_family == AF_INET6)
        memcpy(words, &address->v6.sin6_addr, sizeof words);
    g_string_append_c(out, ' ');
    for (size_t i = as_v6 ? 0 : 3; i < G_N_ELEMENTS(words); i++)
        g_string_append_printf(out, "%08X", words[i]);
    g_string_append_printf(out, ":%04X", ntohs(address->v4.sin_port));
}

/* The fields of the kernel's row for the peer's own socket, from its addresses on; or NULL. */
static char **find_peer_row(const union address *peer, const union address *self, bool as_v6)
{
    g_autoptr(GString) ends = g_string_new(NULL);
    append_address(ends, peer, as_v6);
    append_address(ends, self, as_v6);
    FILE *table = fopen(as_v6 ? "/proc/net/tcp6" : "/proc/net/tcp", "re");
    if (!table)
        return NULL;
    char line[512];
    const char *row = NULL;
    while (!row && fgets(line, sizeof line, table))
        row = strstr(line, ends->str);
    fclose(table);
    g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
    for (struct str rest = str_from(row), field; str_next_token(&rest, &field);) {
        g_autofree char *text = str_dup(field);
        g_strv_builder_add(fields, text);
    }
    return row ? g_strv_builder_end(fields) : NULL;
}

static bool process_holds(int pid, const char *link_text)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    bool holds = false;
    for (struct dirent *entry; folder && !holds && (entry = readdir(folder));) {
        char text[64];
        ssize_t length = readlinkat(dirfd(folder), entry->d_name, text, sizeof text);
        holds = length > 0 && str_is((struct str){ text, (size_t)length }, link_text);
    }
    if (folder)
        closedir(folder);
    return holds;
}

static bool belongs_to_a_tab(const struct daemon *daemon, const char *inode)
{
    g_autofree char *link_text = g_strdup_printf("socket:[%s]", inode);
    int last_pid = 0;
    for (GList *link = daemon->tabs.head; link; link = link->next) {
        int pid = tab_pid(((struct daemon_tab *)link->data)->tab);
        if (pid && pid != last_pid && process_holds(pid, link_text))
            return true;
        last_pid = pid;
    }
    return false;
}

const char *access_check_loopback_peer(const struct daemon *daemon, int fd)
{
    enum { UID_FIELD = 6, INODE_FIELD = 8 };
    union address peer = { 0 }, self = { 0 };
    g_auto(GStrv) row = NULL;
    if (getpeername(fd, &peer.any, &(socklen_t){ sizeof peer }) == 0 &&
        getsockname(fd, &self.any, &(socklen_t){ sizeof self }) == 0) {
        if (peer.any.sa_family == AF_INET)
            row = find_peer_row(&peer, &self, false);
        if (!row)
            row = find_peer_row(&peer, &self, true);
    }
    /* A socket that its owner has closed has no inode, and seems to be root's. */
    if (!row || g_strv_length(row) <= INODE_FIELD || g_str_equal(row[INODE_FIELD], "0"))
        return "the connection's owner is unknown";
    if (g_ascii_strtoull(row[UID_FIELD], NULL, 10) != geteuid())
        return "this daemon serves only its own user";
    return belongs_to_a_tab(daemon, row[INODE_FIELD]) ? "this daemon does not serve its own tabs" : NULL;
}

bool access_secrets_match(struct str given, const char *secret)
{
    size_t length = strlen(secret), difference = given.length ^ length;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)secret[i] ^ (i < given.length ? (unsigned char)given.data[i] : 0U);
    return difference == 0;
}
