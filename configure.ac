AC_PREREQ([2.69])
AC_INIT([cgraph], [0.1.0])
AC_CONFIG_SRCDIR([core/include/cgraph/cgr.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static dlopen])
AC_CANONICAL_HOST

AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_mutex_init], [pthread])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.14])
PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
-Wwrite-strings -Wcast-qual -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AC_SUBST([plugindir], ['${libdir}/cgraph'])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test "$have_check" = no],
  [AC_MSG_WARN([Check was not found, so "make check" will not build])])
