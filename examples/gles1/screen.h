/* An OpenGL ES 1.1 context, in an X11 window or with no display. Nothing here is particular to hotpot. */
#pragma once

#include <stdbool.h>

enum { SCREEN_WIDTH = 640, SCREEN_HEIGHT = 480 };

bool screen_open(bool headless);
/* Shows the frame. Returns false once the window is closed or Esc is pressed. */
bool screen_present(void);
/* Writes the frame as a PPM file. */
bool screen_save(const char *path);
void screen_close(void);
