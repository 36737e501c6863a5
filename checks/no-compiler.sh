#!/bin/sh
# Stands in for a C compiler and archiver where Rust is only type-checked: makes the files asked for, empty.
for argument; do
    case $argument in
        -Fo*) : > "${argument#-Fo}" ;;
        -out:*) : > "${argument#-out:}" ;;
        *.o | *.a | *.lib) [ -e "$argument" ] || : > "$argument" ;;
    esac
done
