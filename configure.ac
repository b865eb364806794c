AC_PREREQ([2.69])
AC_INIT([tabloop], [0.1.0])
AC_CONFIG_SRCDIR([browser/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#if __GNUC__ < 16 && __clang_major__ < 22
#error too old
#endif]])], [], [AC_MSG_ERROR([$CC is too old: install GCC 16 or later, or name it in CC])])
dnl CSS values are unions that are compared by their bytes. Clang clears a union's spare bytes unasked.
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#ifdef __clang__
#error
#endif]])], [AC_SUBST([PADDING_FLAGS], [-fzero-init-padding-bits=all])])
AM_PROG_AR
AC_PROG_RANLIB
AC_PATH_PROG([PYTHON], [python3])
AS_IF([test -z "$PYTHON"], [AC_MSG_ERROR([python3 is missing: install python3])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing: install pkg-config])])

dnl TABLOOP_NEED(PKG-CONFIG MODULES, DEBIAN PACKAGE, [linked or opened])
AC_DEFUN([TABLOOP_NEED], [
  PKG_CHECK_EXISTS([$1], [m4_default([$3], [linked])="$m4_default([$3], [linked]) $1"],
    [AC_MSG_ERROR([$1 is missing: install $2])])])
dnl TABLOOP_NEED_PLAIN(LIBRARY, FUNCTION, DEBIAN PACKAGE), for those that pkg-config doesn't know
AC_DEFUN([TABLOOP_NEED_PLAIN], [
  AC_CHECK_LIB([$1], [$2], [DEPS_LIBS="$DEPS_LIBS -l$1"], [AC_MSG_ERROR([lib$1 is missing: install $3])])])

linked= opened=
TABLOOP_NEED([qjs >= 0.18], [libqjs-dev (QuickJS-ng), or let ./dev build it])
TABLOOP_NEED([glib-2.0 >= 2.74], [libglib2.0-dev])
TABLOOP_NEED([libevent_core >= 2.1 libevent_pthreads], [libevent-dev])
TABLOOP_NEED([icu-i18n icu-uc >= 72], [libicu-dev])
TABLOOP_NEED([cairo cairo-ft], [libcairo2-dev])
TABLOOP_NEED([fontconfig], [libfontconfig-dev])
TABLOOP_NEED([harfbuzz], [libharfbuzz-dev])
TABLOOP_NEED([freetype2], [libfreetype-dev])
TABLOOP_NEED([libpng zlib], [libpng-dev])
TABLOOP_NEED([libjpeg], [libjpeg62-turbo-dev])
TABLOOP_NEED([libwebpdemux libwebp], [libwebp-dev])
TABLOOP_NEED([expat], [libexpat1-dev])
TABLOOP_NEED([libseccomp], [libseccomp-dev])
dnl The program opens these when a page first needs them, so the build takes only their headers.
TABLOOP_NEED([libcurl >= 7.88], [libcurl4-openssl-dev], [opened])
TABLOOP_NEED([libpsl], [libpsl-dev], [opened])

dnl As system headers, the libraries' own are exempt from our warnings.
DEPS_CFLAGS=`echo " " $($PKG_CONFIG --cflags "$linked $opened") | sed 's/ -I/ -isystem /g'`
DEPS_LIBS=`$PKG_CONFIG --libs "$linked"`
TABLOOP_NEED_PLAIN([gif], [DGifOpen], [libgif-dev])
TABLOOP_NEED_PLAIN([wslay], [wslay_event_recv], [libwslay-dev])

AC_ARG_ENABLE([quick-start],
  [AS_HELP_STRING([--enable-quick-start], [link statically the libraries that are slowest to load])])
AS_IF([test "x$enable_quick_start" = xyes], [
  static="-lcairo -lpixman-1 -lfontconfig -lexpat -ljpeg -lwebpdemux -lwebp -lgif -lseccomp"
  static="$static -licui18n -licuuc -licudata -lstdc++"
  shared=
  for flag in $DEPS_LIBS; do
    AS_CASE([" $static "], [*" $flag "*], [], [shared="$shared $flag"])
  done
  DEPS_LIBS="-static-libgcc -Wl,-Bstatic $static -Wl,-Bdynamic $shared"])
AC_SUBST([DEPS_CFLAGS])
AC_SUBST([DEPS_LIBS])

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
