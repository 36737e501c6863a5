// The C side of the loading benchmark. Each function returns a sum of what it read, or 0 if it failed.

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hotpot.h>

// The same consumer as on the Rust side.
uint64_t consume(const void *data, size_t size, bool every_byte);

static void *read_file(const char *path, size_t *size) {
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status)) abort();
    void *data = malloc(*size = (size_t)status.st_size);
    if (!data || read(file, data, *size) != status.st_size) abort();
    close(file);
    return data;
}

uint64_t c_loose(const char *const *files, size_t count, bool every_byte) {
    uint64_t sum = 0;
    for (size_t index = 0, size; index < count; index++) {
        void *data = read_file(files[index], &size);
        sum += consume(data, size, every_byte);
        free(data);
    }
    return sum;
}

// By ID if there are IDs, else by path.
uint64_t c_pack(const char *file, const uint64_t *ids, const char *const *paths, size_t count, bool every_byte) {
    hotpot_asset map;
    hotpot_pack pack;
    hotpot_entry entry;
    uint64_t sum = 0;
    if (hotpot_asset_map(file, &map) || hotpot_pack_open(map.data, map.size, &pack)) return 0;
    for (size_t index = 0; index < count; index++) {
        if (ids ? hotpot_pack_get(&pack, ids[index], &entry) : hotpot_pack_find(&pack, paths[index], &entry)) return 0;
        sum += consume(entry.data, entry.size, every_byte);
    }
    hotpot_asset_release(&map);
    return sum;
}

uint64_t c_vfs(const char *file, const uint64_t *ids, size_t count, bool every_byte) {
    hotpot_vfs *vfs = hotpot_vfs_new();
    hotpot_asset asset;
    uint64_t sum = 0;
    if (hotpot_vfs_mount(vfs, file)) return 0;
    for (size_t index = 0; index < count; index++) {
        if (hotpot_vfs_get(vfs, ids[index], &asset)) return 0;
        sum += consume(asset.data, asset.size, every_byte);
        hotpot_asset_release(&asset);
    }
    hotpot_vfs_free(vfs);
    return sum;
}

// All that an upload needs: both buffers, and each part's range and layout.
static uint64_t prepare_upload(const void *data, size_t size) {
    hotpot_model model;
    if (hotpot_model_open(data, size, &model)) return 0;
    uint64_t sum = consume(hotpot_model_vertex_data(&model), model.header->vertex_data.count, false) +
                   consume(hotpot_model_index_data(&model), model.header->index_data.count, false);
    for (uint32_t index = 0; index < model.header->parts.count; index++) {
        const hotpot_part *part = &hotpot_model_parts(&model)[index];
        sum += part->index_count;
        for (uint32_t attribute = 0; attribute < part->attributes.count; attribute++) {
            hotpot_vertex_format_info info;
            hotpot_describe_vertex_format(hotpot_part_attributes(&model, part)[attribute].format, &info);
            sum += info.vulkan;
        }
    }
    return sum;
}

uint64_t c_read_mesh(const char *file) {
    size_t size;
    void *data = read_file(file, &size);
    uint64_t sum = prepare_upload(data, size);
    free(data);
    return sum;
}

uint64_t c_map_mesh(const char *file) {
    hotpot_asset map;
    if (hotpot_asset_map(file, &map)) return 0;
    uint64_t sum = prepare_upload(map.data, map.size);
    hotpot_asset_release(&map);
    return sum;
}
