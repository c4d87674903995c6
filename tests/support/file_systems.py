"""The file systems of clusters, many of which have no locks."""

import os

import pytest

# SQLite locks from C, where only a library that is loaded first can stand in for the system.
WITHOUT_LOCKS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>

int flock(int file, int operation) { errno = ERROR; return -1; }

int fcntl64(int file, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    /* F_GETLK, F_SETLK and F_SETLKW */
    if (command >= 5 && command <= 7) { errno = ERROR; return -1; }
    return ((int (*)(int, int, void *))dlsym(RTLD_NEXT, "fcntl64"))(file, command, argument);
}
int fcntl(int, int, ...) __attribute__((alias("fcntl64")));
"""


def refuse_locks(monkeypatch, number):
    """Within this process, `flock` fails with this error number."""

    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
