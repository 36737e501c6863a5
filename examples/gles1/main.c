/* OpenGL ES 1.1 from one pack: a mipmapped 565 texture, and fixed-point vertices in parts that 16-bit
 * indices can reach. Run `chain`, or `chain --screenshot OUT.ppm` where there is no display. */

#include <GLES/gl.h>
#include <hotpot.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "handheld.h"
#include "screen.h"

static void require(bool condition, const char *otherwise) {
    if (condition) return;
    fprintf(stderr, "error: %s\n", otherwise);
    exit(1);
}

static void check(hotpot_status status) { require(status == HOTPOT_OK, hotpot_last_error()); }

static void upload_texture(const hotpot_pack *pack, hotpot_texture_id id) {
    hotpot_entry entry;
    hotpot_texture texture;
    check(hotpot_pack_get(pack, id.id, &entry));
    check(hotpot_texture_open(entry.data, entry.size, 0, &texture));
    /* OpenGL ES 1 has no sized formats: the internal format is the same as the format. */
    const GLenum format = texture.format.gl_format, type = texture.format.gl_type;
    for (uint32_t level = 0; level < texture.levels; level++) {
        hotpot_texels image;
        check(hotpot_texture_image(&texture, level, 0, 0, &image));
        glPixelStorei(GL_UNPACK_ALIGNMENT, image.row_pitch % 4 == 0 ? 4 : 1);
        glTexImage2D(GL_TEXTURE_2D, level, format, image.width, image.height, 0, format, type, image.data);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    printf("%s: %s, %u levels\n", entry.path, texture.format.name, texture.levels);
}

static void upload_model(const hotpot_pack *pack, hotpot_mesh_id id, hotpot_model *model) {
    hotpot_entry entry;
    check(hotpot_pack_get(pack, id.id, &entry));
    check(hotpot_model_open(entry.data, entry.size, model));
    const hotpot_model_header *header = model->header;
    GLuint buffers[2];
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, header->vertex_data.count, hotpot_model_vertex_data(model), GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, header->index_data.count, hotpot_model_index_data(model), GL_STATIC_DRAW);
    printf("%s: %u parts\n", entry.path, header->parts.count);
}

static void draw_part(const hotpot_model *model, const hotpot_part *part) {
    const hotpot_attribute *attributes = hotpot_part_attributes(model, part);
    for (uint32_t i = 0; i < part->attributes.count; i++) {
        hotpot_vertex_format_info format;
        check(hotpot_describe_vertex_format(attributes[i].format, &format));
        const void *offset = (const void *)(uintptr_t)(part->vertex_offset + attributes[i].offset);
        switch (attributes[i].semantic) {
            case HOTPOT_SEMANTIC_POSITION: glVertexPointer(3, format.gl_type, part->stride, offset); break;
            case HOTPOT_SEMANTIC_NORMAL: glNormalPointer(format.gl_type, part->stride, offset); break;
            case HOTPOT_SEMANTIC_UV0: glTexCoordPointer(2, format.gl_type, part->stride, offset); break;
            default: break;
        }
    }
    glDrawElements(GL_TRIANGLES, part->index_count, GL_UNSIGNED_SHORT, (const void *)(uintptr_t)part->index_offset);
}

static void set_up_scene(void) {
    const GLenum states[] = {GL_TEXTURE_2D, GL_DEPTH_TEST, GL_CULL_FACE, GL_LIGHTING, GL_LIGHT0, GL_COLOR_MATERIAL};
    for (size_t i = 0; i < sizeof states / sizeof *states; i++) glEnable(states[i]);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glLightfv(GL_LIGHT0, GL_POSITION, (const GLfloat[]){-0.4f, 0.6f, 0.7f, 0});
    glClearColor(0.067f, 0.071f, 0.086f, 1);
    glMatrixMode(GL_PROJECTION);
    glFrustumf(-0.4f, 0.4f, -0.3f, 0.3f, 1, 10);
    glMatrixMode(GL_MODELVIEW);
}

/* Batching has baked every link's place into the vertices, so there are no nodes to walk. */
static void draw(const hotpot_model *model, float degrees) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glLoadIdentity();
    glTranslatef(0, 0.1f, -5.2f);
    glRotatef(25, 1, 0, 0);
    glRotatef(degrees, 0, 1, 0);
    for (uint32_t i = 0; i < model->header->parts.count; i++) draw_part(model, &hotpot_model_parts(model)[i]);
    require(glGetError() == GL_NO_ERROR, "OpenGL refused a call");
}

int main(int argc, char **argv) {
    const bool headless = argc == 3 && strcmp(argv[1], "--screenshot") == 0;
    require(argc == 1 || headless, "usage: chain [--screenshot OUT.ppm]");
    require(screen_open(headless), "cannot get an OpenGL ES 1.1 context; --screenshot needs no display");

    /* The build puts the pack beside the program. */
    char path[4096];
    const char *slash = strrchr(argv[0], '/');
    snprintf(path, sizeof path, "%.*shandheld.hpak", slash ? (int)(slash + 1 - argv[0]) : 0, argv[0]);
    hotpot_asset file;
    hotpot_pack pack;
    hotpot_model chain;
    check(hotpot_asset_map(path, &file));
    check(hotpot_pack_open(file.data, file.size, &pack));
    upload_texture(&pack, ASSET_TEXTURE_CORD);
    upload_model(&pack, ASSET_MESH_CHAIN, &chain);

    set_up_scene();
    if (headless) {
        draw(&chain, 0);
        require(screen_save(argv[2]), "cannot write the screenshot");
    } else {
        do {
            struct timespec now;
            clock_gettime(CLOCK_MONOTONIC, &now);
            draw(&chain, 30 * ((float)(now.tv_sec % 12) + (float)now.tv_nsec / 1e9f));
        } while (screen_present());
    }
    screen_close();
    hotpot_asset_release(&file);
    return 0;
}
