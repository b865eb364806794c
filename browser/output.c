#include "browser/output.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_surrogate(struct str text)
{
    return text.length >= 3 && text.data[0] == '\xED' && (text.data[1] & 0xE0) == 0xA0;
}

/* Takes one character off the front of `text`, and gives U+FFFD for what is not UTF-8. */
static gunichar take_character(struct str *text)
{
    gunichar c = text->data[0] ? g_utf8_get_char_validated(text->data, (gssize)MIN(text->length, 4)) : 0;
    size_t length = c <= 0x10FFFF ? (size_t)g_unichar_to_utf8(c, NULL) : is_surrogate(*text) ? 3 : 1;
    *text = str_slice(*text, length, text->length);
    return c <= 0x10FFFF ? c : 0xFFFD;
}

/* Gives the columns that it takes. */
static size_t append_visible(GString *out, gunichar c)
{
    if (g_unichar_iscntrl(c)) {
        g_string_append_printf(out, "\\x%02x", c);
        return 4;
    }
    g_string_append_unichar(out, c);
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

void output_append_safe(GString *out, struct str text)
{
    while (text.length) {
        gunichar c = take_character(&text);
        if (c == '\n' || c == '\t')
            g_string_append_c(out, (char)c);
        else if (c != '\r' || !str_has_prefix(text, "\n"))
            append_visible(out, c);
    }
}

size_t output_append_cell(GString *out, struct str text, size_t max_columns)
{
    size_t columns = 0, cut_length = out->len, cut_columns = 0;
    while (text.length) {
        gunichar c = take_character(&text);
        columns += append_visible(out, c < 0x80 && is_ascii_space((int)c) ? ' ' : c);
        if (columns < max_columns) {
            cut_length = out->len;
            cut_columns = columns;
        } else if (max_columns && columns > max_columns) {
            g_string_append(g_string_truncate(out, cut_length), "…");
            return cut_columns + 1;
        }
    }
    return columns;
}

static bool write_all(int fd, struct str text)
{
    while (text.length) {
        ssize_t written = write(fd, text.data, text.length);
        if (written >= 0)
            text = str_slice(text, (size_t)written, text.length);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void output_write(FILE *stream, struct str text)
{
    if (write_all(fileno(stream), text) || stream == stderr)
        return;
    fprintf(stderr, "tabloop: cannot write to stdout: %s\n", g_strerror(errno));
    _exit(TABLOOP_ERROR_FAILED);
}

/* A page's strings may hold lone surrogates, which UTF-8 has no place for. */
static void append_without_surrogates(GString *out, struct str text)
{
    size_t at = out->len;
    str_append(out, text);
    for (char *lead; (lead = memchr(out->str + at, 0xED, out->len - at)); at++) {
        at = (size_t)(lead - out->str);
        if (is_surrogate(str_slice(str_from_gstring(out), at, out->len)))
            g_string_overwrite(out, at, "\uFFFD");
    }
}

void output_append(GString *out, FILE *stream, struct str text)
{
    if (output_is_terminal(stream))
        output_append_safe(out, text);
    else
        append_without_surrogates(out, text);
}

void output_line(FILE *stream, struct str text)
{
    g_autoptr(GString) line = g_string_sized_new(text.length + 1);
    output_append(line, stream, text);
    output_write(stream, str_from_gstring(g_string_append_c(line, '\n')));
}

void output_json(const GString *members)
{
    g_autoptr(GString) line = g_string_new("{\"version\":1");
    if (members->len)
        str_append(g_string_append_c(line, ','), str_from_gstring(members));
    output_line(stdout, str_from_gstring(g_string_append_c(line, '}')));
}

void output_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) line = g_string_new("tabloop: ");
    output_append_safe(line, str_from(text));
    output_write(stderr, str_from_gstring(g_string_append_c(line, '\n')));
}

bool output_is_terminal(FILE *stream)
{
    static enum { UNKNOWN, NO, YES } known[2];
    int which = stream == stderr;
    if (known[which] == UNKNOWN)
        known[which] = isatty(fileno(stream)) ? YES : NO;
    return known[which] == YES;
}

bool output_has_colour(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return output_is_terminal(stream) && !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool refuse_path(const char *path, int code, GError **error)
{
    g_set_error(error, TABLOOP_ERROR, code, "cannot write %s: %s", path, g_strerror(errno));
    return false;
}

/* Closes `fd`, which may be -1 from a failed open(). */
static bool fill(int fd, struct str content)
{
    if (fd < 0)
        return false;
    bool written = write_all(fd, content);
    int cause = errno;
    if (close(fd) != 0 && written)
        return false;
    errno = cause;
    return written;
}

static bool replace_file(const char *path, mode_t mode, struct str content)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_build_filename(folder, ".tabloop-XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, (int)mode);
    if (fill(fd, content) && rename(draft, path) == 0)
        return true;
    int cause = errno;
    if (fd >= 0)
        unlink(draft);
    errno = cause;
    return false;
}

bool output_save(const char *path, struct str content, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return fill(open(path, O_WRONLY | O_CLOEXEC), content) || refuse_path(path, TABLOOP_ERROR_FAILED, error);

    /* Ctrl-C waits, so that it leaves no draft behind. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    g_autofree char *behind_links = realpath(path, NULL);
    bool saved = replace_file(behind_links ? behind_links : path, exists ? status.st_mode & 0777 : 0666, content) ||
                 refuse_path(path, TABLOOP_ERROR_FAILED, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return saved;
}

bool output_check_path(const char *path, GError **error)
{
    if (!path)
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        errno = EISDIR;
        return refuse_path(path, TABLOOP_ERROR_USAGE, error);
    }
    g_autofree char *folder = g_path_get_dirname(path);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    return access(exists ? path : folder, W_OK) == 0 || refuse_path(path, TABLOOP_ERROR_USAGE, error);
}
