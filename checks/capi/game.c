// Uses the whole C API on the version 1 fixtures. It is valid C99 and C++11.
//
// Usage: game FIXTURES SCRATCH

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hotpot.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, hotpot_last_error()), exit(1)))
#define OK(call) CHECK((call) == HOTPOT_OK)

static const char *join(const char *folder, const char *name) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void check_texture(const hotpot_asset *asset) {
    hotpot_texture texture;
    hotpot_texels whole, reduced;
    hotpot_stored_level stored;
    OK(hotpot_texture_open(asset->data, asset->size, 0, &texture));
    CHECK(texture.width == 24 && texture.height == 16 && texture.levels == 5 && texture.shape == HOTPOT_SHAPE_2D);
    CHECK(!strcmp(texture.format.name, "bc1") && !strcmp(texture.format.webgpu, "bc1-rgba-unorm-srgb"));
    CHECK(texture.format.srgb && texture.format.dxgi == 72 && texture.format.gl_internal_format == 0x8C4C);
    OK(hotpot_texture_image(&texture, 1, 0, 0, &whole));
    CHECK(whole.width == 12 && whole.size == 48 && whole.row_pitch == 24);

    OK(hotpot_texture_open(asset->data, asset->size, 1, &texture));
    OK(hotpot_texture_image(&texture, 0, 0, 0, &reduced));
    CHECK(texture.width == 12 && texture.levels == 4 && texture.skipped_levels == 1 && reduced.data == whole.data);
    CHECK(hotpot_texture_image(&texture, 4, 0, 0, &reduced) == HOTPOT_ERROR_ARGUMENT && !reduced.data);
    CHECK(hotpot_texture_stored_level(&texture, 0, &stored) == HOTPOT_ERROR_ARGUMENT);
}

static void check_model(const hotpot_asset *asset) {
    hotpot_model model;
    OK(hotpot_model_open(asset->data, asset->size, &model));
    OK(hotpot_model_check_indices(&model));
    CHECK(model.header->file_size == asset->size && model.header->bounds.max[1] > 1.99f);

    const hotpot_part *part = hotpot_model_parts(&model);
    CHECK(model.header->parts.count == 1 && part->topology == HOTPOT_TOPOLOGY_TRIANGLES);
    CHECK(part->vertex_count == 4 && part->index_count == 6 && part->index_format == HOTPOT_INDEX_FORMAT_U16);
    uint32_t stride = 0;
    for (uint32_t index = 0; index < part->attributes.count; index++) {
        hotpot_vertex_format_info info;
        OK(hotpot_describe_vertex_format(hotpot_part_attributes(&model, part)[index].format, &info));
        stride += info.bytes;
    }
    CHECK(stride == part->stride && model.header->vertex_data.count == 4 * stride);
    CHECK(hotpot_morph_positions(&model, hotpot_part_morphs(&model, part))[2].value == 1);

    const hotpot_material *material = &hotpot_model_materials(&model)[part->material];
    const hotpot_texture_use *use = hotpot_material_textures(&model, material);
    CHECK(material->factors.base_color[1] == 0.5f && use->slot == HOTPOT_SLOT_BASE_COLOR && use->scale[1] == 1);
    CHECK(!strcmp(hotpot_image_path(&model, &hotpot_model_images(&model)[use->image]), "brick.dds"));
    const hotpot_clip *clip = hotpot_model_clips(&model);
    CHECK(!strcmp(hotpot_clip_name(&model, clip), "wave") && clip->duration == 2);
    CHECK(hotpot_channel_times(&model, &hotpot_clip_channels(&model, clip)[1])[1].value == 2);

    uint32_t flag = 0;
    while (strcmp(hotpot_node_name(&model, &hotpot_model_nodes(&model)[flag]), "flag")) CHECK(++flag < 3);
    hotpot_transform locals[3];
    hotpot_matrix worlds[3], joints[2];
    float weight;
    OK(hotpot_model_pose(&model, 0, 1, locals, worlds));
    OK(hotpot_model_joint_matrices(&model, flag, worlds, joints));
    OK(hotpot_model_morph_weights(&model, flag, 0, 1, &weight));
    CHECK(joints[0].columns[3][0] == 0 && joints[1].columns[3][0] == 2 && weight == 0.5f);
    OK(hotpot_model_pose(&model, HOTPOT_NONE, 1, locals, worlds));
    CHECK(hotpot_model_pose(&model, 1, 1, locals, worlds) == HOTPOT_ERROR_ARGUMENT);
}

static void check_atlas(const hotpot_asset *asset) {
    hotpot_atlas atlas;
    hotpot_animation walk;
    hotpot_sprite sprite, same;
    hotpot_page page;
    OK(hotpot_atlas_open(asset->data, asset->size, &atlas));
    CHECK(atlas.page_count == 2 && atlas.sprite_count == 5 && atlas.animation_count == 1);
    OK(hotpot_atlas_animation(&atlas, 0, &walk));
    OK(hotpot_atlas_find_animation(&atlas, walk.name, &walk));
    OK(hotpot_animation_frame(&walk, walk.frame_count - 1, &sprite));
    CHECK(!strcmp(sprite.name, "sprites/walk_10.png") && sprite.size[1] == 5 && sprite.offset[0] == 2);
    OK(hotpot_atlas_get(&atlas, hotpot_id_of(sprite.name), &same));
    CHECK(same.name == sprite.name);
    OK(hotpot_atlas_sprite(&atlas, 4, &same));
    CHECK(same.name == sprite.name);
    OK(hotpot_atlas_page(&atlas, sprite.page, &page));
    CHECK(!strncmp(page.name, "sprites-", 8) && sprite.uvs[0][1] == (float)sprite.position[1] / (float)page.size[1]);
    CHECK(hotpot_atlas_find(&atlas, "nobody", &sprite) == HOTPOT_ERROR_NOT_FOUND && strstr(hotpot_last_error(), "nobody"));
}

static void check_pack(const char *file, bool is_compressed) {
    hotpot_asset map;
    hotpot_pack pack;
    hotpot_entry entry;
    char text[440];
    OK(hotpot_asset_map(file, &map));
    OK(hotpot_pack_open(map.data, map.size, &pack));
    for (uint32_t index = 0; index < pack.entry_count; index++) {
        OK(hotpot_pack_entry(&pack, index, &entry));
        OK(hotpot_entry_verify(&entry));
        CHECK(entry.id == hotpot_id_of(entry.path));
        OK(hotpot_pack_get(&pack, entry.id, &entry));
    }
    OK(hotpot_pack_find(&pack, "text/a.txt", &entry));
    CHECK(entry.size == sizeof text && (is_compressed ? !entry.data : (uintptr_t)entry.data % 64 == 0));
    CHECK(hotpot_entry_read(&entry, text, sizeof text - 1) == HOTPOT_ERROR_ARGUMENT);
    OK(hotpot_entry_read(&entry, text, sizeof text));
    CHECK(!memcmp(text + 418, "All work and no play. ", 22));

    unsigned char *copy = (unsigned char *)memcpy(malloc(map.size), map.data, map.size);
    CHECK(hotpot_pack_open(copy, map.size - 1, &pack) == HOTPOT_ERROR_TRUNCATED);
    CHECK(hotpot_pack_find(&pack, "text/a.txt", &entry) == HOTPOT_ERROR_ARGUMENT);
    copy[map.size - 1]++;
    CHECK(hotpot_pack_open(copy, map.size, &pack) == HOTPOT_ERROR_DAMAGED);
    copy[4]++;
    CHECK(hotpot_pack_open(copy, map.size, &pack) == HOTPOT_ERROR_NEWER_VERSION);
    copy[0]++;
    CHECK(hotpot_pack_open(copy, map.size, &pack) == HOTPOT_ERROR_WRONG_KIND);
    free(copy);
    hotpot_asset_release(&map);
    hotpot_asset_release(&map);
}

static void count_path(void *user, const char *path, uint64_t id) {
    *(int *)user += id == hotpot_id_of(path);
}

static int reloads;

static void reload(void *vfs, const char *path, uint64_t id, hotpot_change change) {
    hotpot_asset asset;
    OK(hotpot_vfs_get((hotpot_vfs *)vfs, id, &asset));
    CHECK(!strcmp(path, "brick.dds") && change == HOTPOT_MODIFIED && asset.size == 3);
    hotpot_asset_release(&asset);
    reloads++;
}

int main(int count, char **arguments) {
    CHECK(count == 3);
    const char *fixtures = arguments[1], *scratch = arguments[2];
    check_pack(join(fixtures, "plain.hpak"), false);
    check_pack(join(fixtures, "lz4.hpak"), true);
    check_pack(join(fixtures, "zstd.hpak"), true);

    hotpot_vfs *vfs = hotpot_vfs_new();
    hotpot_asset texture, model, atlas, missing;
    int paths = 0;
    hotpot_vfs_set_verify(vfs, true);
    CHECK(hotpot_vfs_mount(vfs, join(scratch, "absent.hpak")) == HOTPOT_ERROR_IO && strstr(hotpot_last_error(), "absent"));
    OK(hotpot_vfs_mount(vfs, join(fixtures, "plain.hpak")));
    OK(hotpot_vfs_find(vfs, "brick.dds", &texture));
    OK(hotpot_vfs_mount(vfs, join(fixtures, "zstd.hpak")));
    OK(hotpot_vfs_mount(vfs, scratch));
    OK(hotpot_vfs_get(vfs, hotpot_id_of("flag.hmesh"), &model));
    OK(hotpot_vfs_find(vfs, "sprites.hatlas", &atlas));
    OK(hotpot_vfs_list(vfs, count_path, &paths));
    CHECK(paths == 11 && hotpot_vfs_contains(vfs, hotpot_id_of("text/empty.txt")) && !hotpot_vfs_contains(vfs, 1));
    CHECK(hotpot_vfs_get(vfs, 1, &missing) == HOTPOT_ERROR_NOT_FOUND);
    hotpot_asset_release(&missing);

    FILE *file = fopen(join(scratch, "brick.dds"), "wb");
    CHECK(file && fputs("new", file) >= 0 && !fclose(file));
    OK(hotpot_vfs_reload(vfs, reload, vfs));
    CHECK(reloads == 1 && !remove(join(scratch, "brick.dds")));
    OK(hotpot_vfs_unmount(vfs, scratch));
    CHECK(hotpot_vfs_unmount(vfs, scratch) == HOTPOT_ERROR_NOT_FOUND);
    CHECK(hotpot_vfs_find(NULL, "a", &missing) == HOTPOT_ERROR_ARGUMENT);
    CHECK(hotpot_vfs_find(vfs, NULL, &missing) == HOTPOT_ERROR_ARGUMENT);
    CHECK(hotpot_vfs_find(vfs, "\xFF", &missing) == HOTPOT_ERROR_ARGUMENT);
    CHECK(hotpot_vfs_find(vfs, "brick.dds", NULL) == HOTPOT_ERROR_ARGUMENT);

    // Assets outlive the file system that they came from.
    hotpot_vfs_free(vfs);
    check_texture(&texture);
    check_model(&model);
    check_atlas(&atlas);
    hotpot_asset_release(&texture);
    hotpot_asset_release(&model);
    hotpot_asset_release(&atlas);
    puts("ok");
    return 0;
}
