#include "screen.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES/gl.h>
#include <X11/Xlib.h>
#include <X11/keysym.h>
#include <stdio.h>

static Display *x11;
static EGLDisplay display;
static EGLSurface surface;
static EGLContext context;

static Window open_window(void) {
    Window window = XCreateSimpleWindow(x11, DefaultRootWindow(x11), 0, 0, SCREEN_WIDTH, SCREEN_HEIGHT, 0, 0, 0);
    Atom close = XInternAtom(x11, "WM_DELETE_WINDOW", False);
    XSetWMProtocols(x11, window, &close, 1);
    XSelectInput(x11, window, KeyPressMask | StructureNotifyMask);
    XStoreName(x11, window, "Chain");
    XMapWindow(x11, window);
    return window;
}

bool screen_open(bool headless) {
    if (!headless && !(x11 = XOpenDisplay(NULL))) return false;
    display = eglGetPlatformDisplay(headless ? EGL_PLATFORM_SURFACELESS_MESA : EGL_PLATFORM_X11_KHR, x11, NULL);
    const EGLint wanted[] = {
        EGL_RENDERABLE_TYPE, EGL_OPENGL_ES_BIT, EGL_SURFACE_TYPE, headless ? EGL_PBUFFER_BIT : EGL_WINDOW_BIT,
        EGL_DEPTH_SIZE, 16, EGL_BUFFER_SIZE, 24, EGL_NONE,
    };
    const EGLint size[] = {EGL_WIDTH, SCREEN_WIDTH, EGL_HEIGHT, SCREEN_HEIGHT, EGL_NONE};
    EGLConfig config;
    EGLint count;
    if (!eglInitialize(display, NULL, NULL) || !eglChooseConfig(display, wanted, &config, 1, &count) || !count) {
        return false;
    }
    surface = headless ? eglCreatePbufferSurface(display, config, size)
                       : eglCreateWindowSurface(display, config, open_window(), NULL);
    context = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL);
    return surface && context && eglMakeCurrent(display, surface, surface, context);
}

bool screen_present(void) {
    while (XPending(x11)) {
        XEvent event;
        XNextEvent(x11, &event);
        if (event.type == ClientMessage) return false;
        if (event.type == KeyPress && XLookupKeysym(&event.xkey, 0) == XK_Escape) return false;
        if (event.type == ConfigureNotify) glViewport(0, 0, event.xconfigure.width, event.xconfigure.height);
    }
    return eglSwapBuffers(display, surface);
}

bool screen_save(const char *path) {
    static unsigned char pixels[SCREEN_HEIGHT][SCREEN_WIDTH][4];
    glReadPixels(0, 0, SCREEN_WIDTH, SCREEN_HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    fprintf(file, "P6 %d %d 255\n", SCREEN_WIDTH, SCREEN_HEIGHT);
    for (int y = SCREEN_HEIGHT - 1; y >= 0; y--) {
        for (int x = 0; x < SCREEN_WIDTH; x++) fwrite(pixels[y][x], 1, 3, file);
    }
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

void screen_close(void) {
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglDestroySurface(display, surface);
    /* No eglTerminate: it unloads Mesa's driver, whose globals a leak checker then reports. */
}
