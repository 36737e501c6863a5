/* Reads cooked assets from beside the executable, by their generated IDs. */
#include <stdio.h>
#include <string.h>

#include "desktop.h"

/* Reads the start of an asset, and gives how many bytes it got. */
static size_t read_asset(const char *program, const char *path, char *bytes, size_t size) {
    size_t folder = strlen(program);
    while (folder > 0 && !strchr("/\\", program[folder - 1])) folder--;
    char full[4096];
    snprintf(full, sizeof full, "%.*sassets/%s", (int)folder, program, path);
    FILE *file = fopen(full, "rb");
    if (!file) {
        perror(full);
        return 0;
    }
    size = fread(bytes, 1, size, file);
    fclose(file);
    return size;
}

int main(int argc, char **argv) {
    char greeting[256] = "", magic[4] = "";
    if (argc < 1 || !read_asset(argv[0], ASSET_FILE_GREETING_TXT.path, greeting, sizeof greeting - 1) ||
        !read_asset(argv[0], ASSET_TEXTURE_LOGO.path, magic, sizeof magic - 1)) {
        return 1;
    }
    printf("%s%s is a %s file\n", greeting, ASSET_TEXTURE_LOGO.path, magic);
    return 0;
}
