AC_PREREQ([2.69])
AC_INIT([tabloop], [0.1.0])
AC_CONFIG_SRCDIR([browser/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AM_PATH_PYTHON([3.9])
PKG_PROG_PKG_CONFIG

dnl TABLOOP_NEED(PKG-CONFIG MODULE, DEBIAN PACKAGE)
AC_DEFUN([TABLOOP_NEED], [
  PKG_CHECK_EXISTS([$1], [modules="$modules $1"], [AC_MSG_ERROR([$1 is missing: install $2])])])
TABLOOP_NEED([qjs >= 0.18], [libqjs-dev (QuickJS-ng), or let ./dev build it])
TABLOOP_NEED([glib-2.0 >= 2.74], [libglib2.0-dev])
TABLOOP_NEED([libevent_core >= 2.1 libevent_pthreads], [libevent-dev])
TABLOOP_NEED([libcurl >= 7.88], [libcurl4-openssl-dev])
TABLOOP_NEED([libpsl], [libpsl-dev])
TABLOOP_NEED([icu-uc >= 72 icu-i18n], [libicu-dev])
TABLOOP_NEED([fontconfig], [libfontconfig-dev])
TABLOOP_NEED([freetype2], [libfreetype-dev])
TABLOOP_NEED([harfbuzz], [libharfbuzz-dev])
TABLOOP_NEED([cairo cairo-ft], [libcairo2-dev])
TABLOOP_NEED([libpng zlib], [libpng-dev])
TABLOOP_NEED([libjpeg], [libjpeg62-turbo-dev])
TABLOOP_NEED([libwebp libwebpdemux], [libwebp-dev])
TABLOOP_NEED([expat], [libexpat1-dev])
TABLOOP_NEED([libseccomp], [libseccomp-dev])
PKG_CHECK_MODULES([DEPS], [$modules])
dnl As system headers, the libraries' own are exempt from our warnings.
DEPS_CFLAGS=`echo " $DEPS_CFLAGS" | sed 's/ -I/ -isystem /g'`
AC_SEARCH_LIBS([DGifOpen], [gif], [], [AC_MSG_ERROR([giflib is missing: install libgif-dev])])
AC_SEARCH_LIBS([wslay_event_recv], [wslay], [], [AC_MSG_ERROR([wslay is missing: install libwslay-dev])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "x$enable_werror" = xyes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([debug], [AS_HELP_STRING([--enable-debug], [check invariants, and free everything before exit])])
AS_IF([test "x$enable_debug" = xyes], [MODE_CPPFLAGS=-DTABLOOP_DEBUG=1], [MODE_CPPFLAGS="-DTABLOOP_DEBUG=0 -DNDEBUG"])

AC_ARG_WITH([sanitizer], [AS_HELP_STRING([--with-sanitizer=LIST], [build with -fsanitize=LIST])])
AS_IF([test -n "$with_sanitizer"],
  [SANITIZER_FLAGS="-fsanitize=$with_sanitizer -fno-sanitize-recover=all -fno-omit-frame-pointer"
   MODE_CPPFLAGS="$MODE_CPPFLAGS -DTABLOOP_SANITIZED=1"],
  [MODE_CPPFLAGS="$MODE_CPPFLAGS -DTABLOOP_SANITIZED=0"])
AC_SUBST([MODE_CPPFLAGS])
AC_SUBST([SANITIZER_FLAGS])
AC_SUBST([SANITIZER], [$with_sanitizer])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
