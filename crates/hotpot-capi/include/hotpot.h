// hotpot's runtime for C99 and C++: cooked textures, meshes, atlases and packs, with no parsing.
// Generated from the hotpot-capi crate: do not edit.
//
//     hotpot_vfs *vfs = hotpot_vfs_new();
//     hotpot_asset asset;
//     hotpot_texture texture;
//     hotpot_texels texels;
//     if (hotpot_vfs_mount(vfs, "desktop.hpak") || hotpot_vfs_find(vfs, "ui/button.dds", &asset) ||
//         hotpot_texture_open(asset.data, asset.size, 0, &texture) ||
//         hotpot_texture_image(&texture, 0, 0, 0, &texels))
//         die(hotpot_last_error());
//     upload(texture.format.vulkan, texels.width, texels.height, texels.data, texels.size);
//     hotpot_asset_release(&asset);
//     hotpot_vfs_free(vfs);
//
// The contract of every call:
// - Any bytes are safe to open. They may have any alignment.
// - A view (a pack, entry, texture, model, atlas or animation) borrows the bytes that it was opened on, as
//   do the pointers that come from it. Keep them alive and unchanged meanwhile. A view needs no freeing.
// - The last argument takes the result, and is zeroed if the call fails.
// - A pointer is NULL, which is an error and not a crash, or points to as much as the call says.
// - Strings are UTF-8, on Windows too.
// - There is no global state. Views may be shared between threads.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Where a record may name another by its index, this names none.
#define HOTPOT_NONE 0xFFFFFFFFu

// The records of an .hmesh file, as they lie in it.
#pragma pack(push, 1)

// A run of records somewhere in the file. Each has an accessor at the end of this header, such as
// `hotpot_part_attributes` for `hotpot_part.attributes`.
typedef struct hotpot_span {
    // Bytes from the start of the file.
    uint32_t offset;
    // How many records there are.
    uint32_t count;
} hotpot_span;

// Numbers that are safe to read at any address.
typedef struct hotpot_u32 { uint32_t value; } hotpot_u32;
typedef struct hotpot_f32 { float value; } hotpot_f32;

// How an attribute is stored: see `hotpot_describe_vertex_format`.
typedef uint8_t hotpot_vertex_format;
enum {
    HOTPOT_VERTEX_FORMAT_FLOAT32X2 = 0,
    HOTPOT_VERTEX_FORMAT_FLOAT32X3 = 1,
    HOTPOT_VERTEX_FORMAT_FLOAT32X4 = 2,
    HOTPOT_VERTEX_FORMAT_UNORM16X2 = 3,
    HOTPOT_VERTEX_FORMAT_UNORM16X4 = 4,
    HOTPOT_VERTEX_FORMAT_SNORM8X4 = 5,
    HOTPOT_VERTEX_FORMAT_UNORM8X4 = 6,
    HOTPOT_VERTEX_FORMAT_UNORM8X4_BGRA = 7,
    HOTPOT_VERTEX_FORMAT_UINT8X4 = 8,
    HOTPOT_VERTEX_FORMAT_UINT16X4 = 9,
    HOTPOT_VERTEX_FORMAT_FIXED32X2 = 10,
    HOTPOT_VERTEX_FORMAT_FIXED32X3 = 11,
    HOTPOT_VERTEX_FORMAT_FIXED32X4 = 12,
};

// What a part's indices are a list of. There are no strips, so no index restarts anything.
typedef uint8_t hotpot_topology;
enum {
    // One index each.
    HOTPOT_TOPOLOGY_POINTS = 1,
    // Two indices each.
    HOTPOT_TOPOLOGY_LINES = 2,
    // Three indices each.
    HOTPOT_TOPOLOGY_TRIANGLES = 3,
};

// The width of a part's indices; the code is the size in bytes.
typedef uint8_t hotpot_index_format;
enum {
    // 16 bits, never 65535.
    HOTPOT_INDEX_FORMAT_U16 = 2,
    // 32 bits.
    HOTPOT_INDEX_FORMAT_U32 = 4,
};

// What an attribute means.
typedef uint8_t hotpot_semantic;
enum {
    // xyz.
    HOTPOT_SEMANTIC_POSITION = 0,
    // A unit vector in xyz.
    HOTPOT_SEMANTIC_NORMAL = 1,
    // A unit vector in xyz; the bitangent, which points up the image, is `cross(normal, xyz) * w`.
    HOTPOT_SEMANTIC_TANGENT = 2,
    // Texture coordinates.
    HOTPOT_SEMANTIC_UV0 = 3,
    // A second set of texture coordinates.
    HOTPOT_SEMANTIC_UV1 = 4,
    // A third set.
    HOTPOT_SEMANTIC_UV2 = 5,
    // A fourth set.
    HOTPOT_SEMANTIC_UV3 = 6,
    // RGBA, in linear light unless the attribute is marked sRGB. Alpha is always linear.
    HOTPOT_SEMANTIC_COLOR0 = 7,
    // A second colour.
    HOTPOT_SEMANTIC_COLOR1 = 8,
    // Four indices into the joints of the node's skin.
    HOTPOT_SEMANTIC_JOINTS = 9,
    // The weights of those joints, which sum to one.
    HOTPOT_SEMANTIC_WEIGHTS = 10,
};

// What a material uses a texture for.
typedef uint8_t hotpot_slot;
enum {
    // Colour and alpha.
    HOTPOT_SLOT_BASE_COLOR = 0,
    // Roughness in green, metalness in blue.
    HOTPOT_SLOT_METALLIC_ROUGHNESS = 1,
    // A tangent-space normal map.
    HOTPOT_SLOT_NORMAL = 2,
    // Ambient occlusion in red.
    HOTPOT_SLOT_OCCLUSION = 3,
    // Emitted colour.
    HOTPOT_SLOT_EMISSIVE = 4,
    // Specular colour.
    HOTPOT_SLOT_SPECULAR = 5,
    // Opacity, in an image of its own.
    HOTPOT_SLOT_OPACITY = 6,
    // Roughness, in an image of its own.
    HOTPOT_SLOT_ROUGHNESS = 7,
    // Metalness, in an image of its own.
    HOTPOT_SLOT_METALLIC = 8,
    // Glossiness or the specular exponent.
    HOTPOT_SLOT_GLOSSINESS = 9,
    // Height or displacement.
    HOTPOT_SLOT_HEIGHT = 10,
    // Ambient colour.
    HOTPOT_SLOT_AMBIENT = 11,
};

// What texture coordinates outside 0 to 1 do.
typedef uint8_t hotpot_wrap;
enum {
    // They tile.
    HOTPOT_WRAP_REPEAT = 0,
    // They stop at the edge.
    HOTPOT_WRAP_CLAMP = 1,
    // They tile, every other tile mirrored.
    HOTPOT_WRAP_MIRROR = 2,
};

// What a material does with alpha.
typedef uint8_t hotpot_alpha_mode;
enum {
    // Ignores it.
    HOTPOT_ALPHA_MODE_OPAQUE = 0,
    // Discards what is under the cutoff.
    HOTPOT_ALPHA_MODE_MASK = 1,
    // Blends by it.
    HOTPOT_ALPHA_MODE_BLEND = 2,
};

// What a channel animates.
typedef uint8_t hotpot_property;
enum {
    // Three numbers a key.
    HOTPOT_PROPERTY_TRANSLATION = 0,
    // A quaternion (xyzw) a key.
    HOTPOT_PROPERTY_ROTATION = 1,
    // Three numbers a key.
    HOTPOT_PROPERTY_SCALE = 2,
    // One number for each morph target of the node's mesh.
    HOTPOT_PROPERTY_WEIGHTS = 3,
};

// How a channel gets from one key to the next, as in glTF.
typedef uint8_t hotpot_interpolation;
enum {
    // It jumps.
    HOTPOT_INTERPOLATION_STEP = 0,
    // In a straight line, or the shortest arc for rotations.
    HOTPOT_INTERPOLATION_LINEAR = 1,
    // On a Hermite spline: each key is an in-tangent, a value and an out-tangent.
    HOTPOT_INTERPOLATION_CUBIC = 2,
};

// How a file departs from glTF's conventions.
typedef struct hotpot_conventions {
    // The axes are left-handed: the forward axis is mirrored.
    bool left_handed;
    // The corners of a triangle run clockwise when it is seen from the front.
    bool clockwise;
    // Texture coordinates start at the bottom left, not the top left.
    bool uv_bottom_left;
    // Z is up, not Y.
    bool z_up;
} hotpot_conventions;

// A box along the axes.
typedef struct hotpot_bounds {
    // The least coordinates.
    float min[3];
    // The greatest coordinates.
    float max[3];
} hotpot_bounds;

// The start of a file.
typedef struct hotpot_model_header {
    // `MAGIC`.
    uint8_t magic[4];
    // `VERSION`.
    uint32_t version;
    // The size of the whole file.
    uint32_t file_size;
    // The conventions that everything is stored in.
    hotpot_conventions conventions;
    // The box around the model at rest, with nodes, skins and morphs applied.
    hotpot_bounds bounds;
    // The most that storing it moved any coordinate of a position, in its mesh's units.
    float position_error;
    // The most that storing it moved any texture coordinate.
    float uv_error;
    // One vertex buffer for all parts.
    hotpot_span vertex_data;
    // One index buffer for all parts and their levels of detail.
    hotpot_span index_data;
    // The draws of all meshes.
    hotpot_span parts;
    // The meshes.
    hotpot_span meshes;
    // The scene graph, parents before their children.
    hotpot_span nodes;
    // The materials.
    hotpot_span materials;
    // The images that materials use.
    hotpot_span images;
    // The skins.
    hotpot_span skins;
    // The animations.
    hotpot_span clips;
} hotpot_model_header;

// An affine transform of column vectors, stored as four columns.
typedef struct hotpot_matrix {
    float columns[4][4];
} hotpot_matrix;

// A scale, then a rotation, then a translation.
typedef struct hotpot_transform {
    // The translation.
    float translation[3];
    // A unit quaternion, xyzw.
    float rotation[4];
    // The scale.
    float scale[3];
} hotpot_transform;

// One draw call.
typedef struct hotpot_part {
    // What the indices are a list of.
    hotpot_topology topology;
    // The width of the indices.
    hotpot_index_format index_format;
    // Bytes from one vertex to the next: a multiple of 4.
    uint16_t stride;
    // An index into the materials, or `NONE`.
    uint32_t material;
    // Bytes from the start of the vertex buffer to the vertex that index 0 names.
    uint32_t vertex_offset;
    // How many vertices there are.
    uint32_t vertex_count;
    // Bytes from the start of the index buffer to the first index.
    uint32_t index_offset;
    // How many indices there are.
    uint32_t index_count;
    // The box around the vertices, in the mesh's space.
    hotpot_bounds bounds;
    // What is in a vertex.
    hotpot_span attributes;
    // Simpler versions over the same vertices, the most detailed first.
    hotpot_span lods;
    // One for each morph target of the mesh.
    hotpot_span morphs;
    // The triangles again, in clusters.
    hotpot_span meshlets;
    // The vertices of all meshlets, as indices into the part's.
    hotpot_span meshlet_vertices;
    // The triangles of all meshlets, as three indices into a meshlet's vertices each.
    hotpot_span meshlet_triangles;
} hotpot_part;

// One field of a vertex. Its first three components mean `base + scale * stored`.
//
// Only positions and texture coordinates have a base and scale other than 0 and 1. All
// positions in a file have the same ones, and their scale is the same on each axis.
typedef struct hotpot_attribute {
    // What it means.
    hotpot_semantic semantic;
    // How it is stored.
    hotpot_vertex_format format;
    // Bytes from the start of the vertex.
    uint16_t offset;
    // Added last.
    float base[3];
    // Multiplies what the shader reads.
    float scale[3];
} hotpot_attribute;

// A simpler version of a part.
typedef struct hotpot_lod {
    // Bytes from the start of the index buffer to the first index.
    uint32_t index_offset;
    // How many indices there are.
    uint32_t index_count;
    // An estimate of its distance from the full surface, in the mesh's units.
    float error;
} hotpot_lod;

// What one morph target adds at weight 1: three floats a vertex, or nothing.
typedef struct hotpot_morph {
    // Added to positions, after their base and scale.
    hotpot_span positions;
    // Added to normals.
    hotpot_span normals;
    // Added to tangents.
    hotpot_span tangents;
} hotpot_morph;

// A cluster of up to 64 vertices and 124 triangles.
typedef struct hotpot_meshlet {
    // Where its vertices start in `Part::meshlet_vertices`.
    uint32_t first_vertex;
    // Where its triangles start in `Part::meshlet_triangles`, in bytes.
    uint32_t triangle_offset;
    // How many vertices it has.
    uint32_t vertex_count;
    // How many triangles it has.
    uint32_t triangle_count;
    // The centre of a sphere around it.
    float center[3];
    // The radius of that sphere.
    float radius;
    // The direction that its triangles face.
    float cone_axis[3];
    // All face away if `dot(center - eye, cone_axis) >= cone_cutoff * length(center - eye) + radius`.
    float cone_cutoff;
} hotpot_meshlet;

// Parts that are placed together.
typedef struct hotpot_mesh {
    // The name, which may be empty.
    hotpot_span name;
    // The index of its first part.
    uint32_t first_part;
    // How many parts it has.
    uint32_t part_count;
    // The name of each morph target.
    hotpot_span morph_names;
} hotpot_mesh;

// A place in the scene graph.
typedef struct hotpot_node {
    // The name, which may be empty.
    hotpot_span name;
    // The index of an earlier node, or `NONE`.
    uint32_t parent;
    // The mesh drawn here, or `NONE`.
    uint32_t mesh;
    // The skin that places the mesh instead of this node's transform, or `NONE`.
    uint32_t skin;
    // From this node's space to its parent's, at rest.
    hotpot_transform local;
    // From this node's space to the model's, at rest.
    hotpot_matrix world;
    // The weight at rest of each morph target of the mesh.
    hotpot_span weights;
} hotpot_node;

// All of a material but its name and textures.
typedef struct hotpot_factors {
    // RGBA.
    float base_color[4];
    // Emitted light, which may exceed 1.
    float emissive[3];
    // The specular colour of an OBJ or FBX material; black otherwise.
    float specular[3];
    // Metalness.
    float metallic;
    // Roughness.
    float roughness;
    // The least alpha that `AlphaMode::Mask` keeps.
    float alpha_cutoff;
    // What alpha does.
    hotpot_alpha_mode alpha_mode;
    // Whether back faces are drawn.
    bool double_sided;
    // Whether lights are ignored.
    bool unlit;
    // Zero.
    uint8_t reserved;
} hotpot_factors;

// A surface, in glTF's metallic-roughness model. Colours are linear and multiply their textures.
typedef struct hotpot_material {
    // The name, which may be empty.
    hotpot_span name;
    // Its textures.
    hotpot_span textures;
    // Its numbers.
    hotpot_factors factors;
} hotpot_material;

// A material's use of an image.
typedef struct hotpot_texture_use {
    // An index into the images.
    uint32_t image;
    // What it is for.
    hotpot_slot slot;
    // Which set of texture coordinates it takes, from 0.
    uint8_t uv_set;
    // Across, then down.
    hotpot_wrap wrap[2];
    // Whether it is magnified without filtering.
    bool nearest;
    // Zero.
    uint8_t reserved[3];
    // The scale of a normal map or the strength of occlusion; 1 otherwise.
    float strength;
    // Added to the coordinates last, as in `KHR_texture_transform`.
    float offset[2];
    // The turn of the coordinates, in radians.
    float rotation;
    // Multiplies the coordinates first.
    float scale[2];
} hotpot_texture_use;

// An image: in another file, or in this one.
typedef struct hotpot_image {
    // Its path from this file's folder, with `/` separators; only a name if it has `data`.
    hotpot_span path;
    // The image file that the source embedded, when the model was cooked without its textures.
    hotpot_span data;
} hotpot_image;

// The nodes that deform a mesh.
typedef struct hotpot_skin {
    // The name, which may be empty.
    hotpot_span name;
    // The node of each joint.
    hotpot_span joints;
    // For each joint, from the mesh's space to the joint's.
    hotpot_span inverse_binds;
} hotpot_skin;

// An animation.
typedef struct hotpot_clip {
    // The name, which may be empty.
    hotpot_span name;
    // The time of the last key, in seconds.
    float duration;
    // What moves.
    hotpot_span channels;
} hotpot_clip;

// The keys of one property of one node.
typedef struct hotpot_channel {
    // An index into the nodes.
    uint32_t node;
    // What it animates.
    hotpot_property property;
    // What happens between keys.
    hotpot_interpolation interpolation;
    // Zero.
    uint16_t reserved;
    // The time of each key in seconds, rising.
    hotpot_span times;
    // The numbers of each key.
    hotpot_span values;
} hotpot_channel;

#pragma pack(pop)

// How a call went. After any but `HOTPOT_OK`, `hotpot_last_error` says why.
typedef enum hotpot_status {
    // It succeeded.
    HOTPOT_OK = 0,
    // No asset, sprite or animation has that name or ID.
    HOTPOT_ERROR_NOT_FOUND = 1,
    // The bytes are another kind of file.
    HOTPOT_ERROR_WRONG_KIND = 2,
    // The file is cut short.
    HOTPOT_ERROR_TRUNCATED = 3,
    // The file contradicts its format or a checksum.
    HOTPOT_ERROR_DAMAGED = 4,
    // The file was written by a later release.
    HOTPOT_ERROR_NEWER_VERSION = 5,
    // The file uses something that this library does not read.
    HOTPOT_ERROR_UNSUPPORTED = 6,
    // The operating system refused.
    HOTPOT_ERROR_IO = 7,
    // A pointer is NULL, an index is out of range, a buffer is too small or a struct is not open.
    HOTPOT_ERROR_ARGUMENT = 8,
    // A bug in hotpot.
    HOTPOT_ERROR_INTERNAL = 9,
} hotpot_status;

// How a texture's images fit together.
typedef enum hotpot_shape {
    // One image.
    HOTPOT_SHAPE_2D = 0,
    // Layers of one size.
    HOTPOT_SHAPE_ARRAY = 1,
    // Six square faces: +X, -X, +Y, -Y, +Z, -Z.
    HOTPOT_SHAPE_CUBE = 2,
    // Layers of six faces.
    HOTPOT_SHAPE_CUBE_ARRAY = 3,
    // A volume, whose depth halves with each level.
    HOTPOT_SHAPE_3D = 4,
} hotpot_shape;

// What happened to an asset.
typedef enum hotpot_change {
    // No layer had it.
    HOTPOT_ADDED = 0,
    // It has other contents, was written again, or comes from another layer.
    HOTPOT_MODIFIED = 1,
    // No layer has it now.
    HOTPOT_REMOVED = 2,
} hotpot_change;

// Packs and folders seen as one tree, in which later mounts hide earlier ones. Calls that take it as
// `const` may run on several threads at once.
typedef struct hotpot_vfs hotpot_vfs;

// Private to the library. It may be copied along with the struct that holds it, except in an asset.
typedef struct hotpot_internal {
    uint64_t tag;
    uint64_t words[20];
} hotpot_internal;

// A view of a `.hatlas` file.
typedef struct hotpot_atlas {
    // The number of textures.
    uint32_t page_count;
    // The number of sprites.
    uint32_t sprite_count;
    // The number of animations.
    uint32_t animation_count;
    struct hotpot_internal internal;
} hotpot_atlas;

// Where a result goes.
typedef struct hotpot_atlas *Out_hotpot_atlas;

// One texture of an atlas.
typedef struct hotpot_page {
    // The texture's file name. It lies in the same folder as the atlas.
    const char *name;
    // Width and height in texels.
    uint32_t size[2];
    // Whether the bottom row is stored first. A sprite's `uvs` allow for it.
    bool flipped;
    // Whether colour is multiplied by alpha.
    bool premultiplied;
} hotpot_page;

// Where a result goes.
typedef struct hotpot_page *Out_hotpot_page;

// One picture on a page. Pairs are x and y in texels, from the top left.
typedef struct hotpot_sprite {
    // The path of its source.
    const char *name;
    // The index of its page.
    uint32_t page;
    // The corner of the rectangle that it covers on the page.
    uint32_t position[2];
    // Its size after trimming, upright.
    uint32_t size[2];
    // Where the trimmed picture lay in its source.
    uint32_t offset[2];
    // The size of its source.
    uint32_t source_size[2];
    // Texture coordinates for the upright picture's top left, top right, bottom right and bottom left.
    float uvs[4][2];
    // Whether it lies turned a quarter clockwise.
    bool rotated;
} hotpot_sprite;

// Where a result goes.
typedef struct hotpot_sprite *Out_hotpot_sprite;

// Sprites whose names differ only in a final number.
typedef struct hotpot_animation {
    // What the names share: "hero/walk" for "hero/walk_01.png".
    const char *name;
    // The number of frames.
    uint32_t frame_count;
    struct hotpot_internal internal;
} hotpot_animation;

// Where a result goes.
typedef struct hotpot_animation *Out_hotpot_animation;

// A view of a `.hmesh` file. Its records are reached through `hotpot_model_parts` and the like.
typedef struct hotpot_model {
    // The start of the file: bounds, conventions, and the length of each table.
    const hotpot_model_header *header;
    // From positions as a shader reads them to their mesh's space: the identity unless they are quantised.
    hotpot_matrix position_matrix;
    struct hotpot_internal internal;
} hotpot_model;

// Where a result goes.
typedef struct hotpot_model *Out_hotpot_model;

// What each graphics API calls a vertex format. 0 or an empty name means that it has no such format.
typedef struct hotpot_vertex_format_info {
    // The name in `hotpot info`.
    char name[32];
    // Bytes in one value.
    uint32_t bytes;
    // The `size` argument of `glVertexAttribPointer`: the component count, or `GL_BGRA`.
    uint32_t gl_size;
    // Its `type` argument.
    uint32_t gl_type;
    // Its `normalized` argument.
    bool gl_normalized;
    // `VkFormat`.
    uint32_t vulkan;
    // `DXGI_FORMAT`.
    uint32_t dxgi;
    // `MTLVertexFormat`.
    uint32_t metal;
    // WebGPU's `GPUVertexFormat`.
    char webgpu[32];
} hotpot_vertex_format_info;

// Where a result goes.
typedef struct hotpot_vertex_format_info *Out_hotpot_vertex_format_info;

// A view of a `.hpak` file.
typedef struct hotpot_pack {
    // The number of assets.
    uint32_t entry_count;
    struct hotpot_internal internal;
} hotpot_pack;

// Where a result goes.
typedef struct hotpot_pack *Out_hotpot_pack;

// One asset in a pack.
typedef struct hotpot_entry {
    // Its path within the platform's folder.
    const char *path;
    // Its ID.
    uint64_t id;
    // The asset in place, or NULL if it is compressed: then use `hotpot_entry_read`.
    const void *data;
    // The size of the asset, decompressed.
    size_t size;
    struct hotpot_internal internal;
} hotpot_entry;

// Where a result goes.
typedef struct hotpot_entry *Out_hotpot_entry;

// A pixel format in a colour space, and what each graphics API calls it. 0 or an empty name means that
// the API has no such format.
typedef struct hotpot_pixel_format {
    // The name in settings and in `hotpot info`.
    char name[32];
    // Texels across a block: 1 when uncompressed.
    uint32_t block_width;
    // Texels down a block.
    uint32_t block_height;
    // Bytes in a block.
    uint32_t block_bytes;
    // Whether colour is on the sRGB curve. The codes below say so where they can.
    bool srgb;
    // OpenGL's sized or compressed internal format.
    uint32_t gl_internal_format;
    // The `format` argument of `glTexImage`, and before OpenGL ES 3 the internal format too; 0 for blocks.
    uint32_t gl_format;
    // Its `type` argument; 0 for blocks.
    uint32_t gl_type;
    // `VkFormat`.
    uint32_t vulkan;
    // `DXGI_FORMAT`.
    uint32_t dxgi;
    // `MTLPixelFormat`.
    uint32_t metal;
    // WebGPU's `GPUTextureFormat`.
    char webgpu[32];
} hotpot_pixel_format;

// A view of a texture file.
typedef struct hotpot_texture {
    // The layout of the texels.
    struct hotpot_pixel_format format;
    // How the images fit together.
    enum hotpot_shape shape;
    // Texels across level 0.
    uint32_t width;
    // Texels down level 0.
    uint32_t height;
    // Slices in level 0; 1 unless the texture is 3D.
    uint32_t depth;
    // Mip levels; at least 1.
    uint32_t levels;
    // Array layers; at least 1.
    uint32_t layers;
    // 6 for cubes, else 1.
    uint32_t faces;
    // How many of the file's largest levels are left out.
    uint32_t skipped_levels;
    // The part of level 0, from its first texel, that is picture and not padding.
    uint32_t true_size[2];
    // KTX 2's `supercompressionScheme`. Unless it is 0, use `hotpot_texture_stored_level`.
    uint32_t supercompression;
    // Whether colour is already multiplied by alpha.
    bool premultiplied;
    // Whether the bottom row is stored first.
    bool bottom_up;
    // The source of red, green, blue and alpha, out of `rgba01`. It is "rgba" in hotpot's own files.
    char swizzle[5];
    struct hotpot_internal internal;
} hotpot_texture;

// Where a result goes.
typedef struct hotpot_texture *Out_hotpot_texture;

// One level of one layer and face, with all its depth slices.
typedef struct hotpot_texels {
    // The bytes that a graphics API takes.
    const void *data;
    // How many there are.
    size_t size;
    // Bytes from one row of blocks to the next. Only KTX 1 pads rows, to 4 bytes.
    size_t row_pitch;
    // Texels across.
    uint32_t width;
    // Texels down.
    uint32_t height;
    // Slices; 1 unless the texture is 3D.
    uint32_t depth;
} hotpot_texels;

// Where a result goes.
typedef struct hotpot_texels *Out_hotpot_texels;

// One level of a KTX 2 file, as it is stored.
typedef struct hotpot_stored_level {
    // The bytes in the file.
    const void *data;
    // How many there are.
    size_t size;
    // Their size when decompressed: the level's images in order, with no padding.
    uint64_t decompressed_size;
} hotpot_stored_level;

// Where a result goes.
typedef struct hotpot_stored_level *Out_hotpot_stored_level;

// The bytes of a cooked file. They stay valid until `hotpot_asset_release`, whatever is reloaded,
// unmounted or freed.
typedef struct hotpot_asset {
    // The first byte.
    const void *data;
    // The number of bytes.
    size_t size;
    struct hotpot_internal internal;
} hotpot_asset;

// Where a result goes.
typedef struct hotpot_asset *Out_hotpot_asset;

// Hears of one asset. `path` is valid during the call. It may load from the file system.
typedef void (*hotpot_on_path)(void *user, const char *path, uint64_t id);

// Hears of one changed asset. `path` is valid during the call. It may load from the file system.
typedef void (*hotpot_on_change)(void *user, const char *path, uint64_t id, enum hotpot_change change);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens an atlas.
enum hotpot_status hotpot_atlas_open(const void *data, size_t size, Out_hotpot_atlas atlas);

// A page by its index.
enum hotpot_status hotpot_atlas_page(const struct hotpot_atlas *atlas, uint32_t index, Out_hotpot_page page);

// A sprite by its index. They are in the natural order of their names.
enum hotpot_status hotpot_atlas_sprite(const struct hotpot_atlas *atlas,
                                       uint32_t index,
                                       Out_hotpot_sprite sprite);

// The sprite that has this ID, in constant time.
enum hotpot_status hotpot_atlas_get(const struct hotpot_atlas *atlas, uint64_t id, Out_hotpot_sprite sprite);

// The sprite of this name, in constant time.
enum hotpot_status hotpot_atlas_find(const struct hotpot_atlas *atlas,
                                     const char *name,
                                     Out_hotpot_sprite sprite);

// An animation by its index. They are sorted by name.
enum hotpot_status hotpot_atlas_animation(const struct hotpot_atlas *atlas,
                                          uint32_t index,
                                          Out_hotpot_animation animation);

// The animation of this name.
enum hotpot_status hotpot_atlas_find_animation(const struct hotpot_atlas *atlas,
                                               const char *name,
                                               Out_hotpot_animation animation);

// The sprite that an animation shows at a frame.
enum hotpot_status hotpot_animation_frame(const struct hotpot_animation *animation,
                                          uint32_t frame,
                                          Out_hotpot_sprite sprite);

// Opens a model, checking its records but not its vertices or indices.
enum hotpot_status hotpot_model_open(const void *data, size_t size, Out_hotpot_model model);

// Checks that every index names a vertex. Call it before an untrusted file reaches a driver.
enum hotpot_status hotpot_model_check_indices(const struct hotpot_model *model);

// Looks up an attribute's `format`.
enum hotpot_status hotpot_describe_vertex_format(uint8_t format, Out_hotpot_vertex_format_info info);

// Poses every node at `time` seconds in a clip, or at rest if `clip` is `HOTPOT_NONE`. `locals` and
// `worlds` each have room for all the nodes.
enum hotpot_status hotpot_model_pose(const struct hotpot_model *model,
                                     uint32_t clip,
                                     float time,
                                     hotpot_transform *locals,
                                     hotpot_matrix *worlds);

// Writes, for each joint of a node's skin, the matrix from the mesh's space to the model's. `worlds`
// is from `hotpot_model_pose`, and `joints` has room for all of the skin's joints.
enum hotpot_status hotpot_model_joint_matrices(const struct hotpot_model *model,
                                               uint32_t node,
                                               const hotpot_matrix *worlds,
                                               hotpot_matrix *joints);

// Writes a node's morph weights at `time` seconds in a clip, or at rest if `clip` is `HOTPOT_NONE`.
// `weights` has room for all of the node's.
enum hotpot_status hotpot_model_morph_weights(const struct hotpot_model *model,
                                              uint32_t node,
                                              uint32_t clip,
                                              float time,
                                              float *weights);

// Opens a pack, checking its index but reading none of its assets.
enum hotpot_status hotpot_pack_open(const void *data, size_t size, Out_hotpot_pack pack);

// The entry that has this ID, in constant time.
enum hotpot_status hotpot_pack_get(const struct hotpot_pack *pack, uint64_t id, Out_hotpot_entry entry);

// The entry at this path, in constant time.
enum hotpot_status hotpot_pack_find(const struct hotpot_pack *pack, const char *path, Out_hotpot_entry entry);

// An entry by its index. They are sorted by path.
enum hotpot_status hotpot_pack_entry(const struct hotpot_pack *pack, uint32_t index, Out_hotpot_entry entry);

// Decompresses or copies an entry into `out`, which has room for `capacity` bytes.
enum hotpot_status hotpot_entry_read(const struct hotpot_entry *entry, void *out, size_t capacity);

// Reads all of an entry's stored bytes and compares them with their checksum.
enum hotpot_status hotpot_entry_verify(const struct hotpot_entry *entry);

// Why this thread's last failed call failed, in UTF-8. Never NULL; valid until its next failure.
const char *hotpot_last_error(void);

// Opens a texture, reading its header and none of its texels.
//
// Up to `skip_levels` of the largest mip levels are left out, for a lower quality setting; 0 keeps all.
// Skipping stops at the last level, and at the last that is whole blocks if the first is.
enum hotpot_status hotpot_texture_open(const void *data,
                                       size_t size,
                                       uint32_t skip_levels,
                                       Out_hotpot_texture texture);

// One image of a texture, in place.
enum hotpot_status hotpot_texture_image(const struct hotpot_texture *texture,
                                        uint32_t level,
                                        uint32_t layer,
                                        uint32_t face,
                                        Out_hotpot_texels texels);

// One level of a KTX 2 file, for a decompressor or transcoder.
enum hotpot_status hotpot_texture_stored_level(const struct hotpot_texture *texture,
                                               uint32_t level,
                                               Out_hotpot_stored_level stored);

// The ID of the asset at this path, or of the sprite of this name, as in the generated ID files.
// NULL, or text that is not UTF-8, gives 0.
uint64_t hotpot_id_of(const char *path);

// Maps a file into memory, so that only the parts which are used are read. The file may be replaced or
// deleted meanwhile, but must not be rewritten in place.
enum hotpot_status hotpot_asset_map(const char *path, Out_hotpot_asset asset);

// Lets go of an asset's bytes. NULL, an asset that failed to load, and one already released are ignored.
void hotpot_asset_release(struct hotpot_asset *asset);

// A file system with nothing in it.
struct hotpot_vfs *hotpot_vfs_new(void);

// Frees a file system. NULL is ignored.
void hotpot_vfs_free(struct hotpot_vfs *vfs);

// Whether to check every pack entry against its checksum as it is loaded. Compressed ones always are.
void hotpot_vfs_set_verify(struct hotpot_vfs *vfs, bool verify);

// Lays a pack or a folder over what is mounted. A pack is mapped, as by `hotpot_asset_map`.
enum hotpot_status hotpot_vfs_mount(struct hotpot_vfs *vfs, const char *path);

// Removes what was mounted from `path`.
enum hotpot_status hotpot_vfs_unmount(struct hotpot_vfs *vfs, const char *path);

// Loads the asset that has this ID. From an uncompressed pack, nothing is copied or allocated.
enum hotpot_status hotpot_vfs_get(const struct hotpot_vfs *vfs, uint64_t id, Out_hotpot_asset asset);

// Loads the asset at this path, such as "ui/button.dds".
enum hotpot_status hotpot_vfs_find(const struct hotpot_vfs *vfs, const char *path, Out_hotpot_asset asset);

// Whether any layer has the asset with this ID.
bool hotpot_vfs_contains(const struct hotpot_vfs *vfs, uint64_t id);

// Calls `on_path` for every asset, in the order of their paths.
enum hotpot_status hotpot_vfs_list(const struct hotpot_vfs *vfs, hotpot_on_path on_path, void *user);

// Looks at every layer again, and calls `on_change`, unless it is NULL, for each asset that now loads
// differently. It costs one `stat` for an unchanged pack and one for each loose file. After an error,
// nothing has changed.
enum hotpot_status hotpot_vfs_reload(struct hotpot_vfs *vfs, hotpot_on_change on_change, void *user);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// What each span of a model's records holds. Names and paths end with a NUL.

static inline const uint8_t *hotpot_model_vertex_data(const hotpot_model *model) {
    return (const uint8_t *)((const char *)model->header + model->header->vertex_data.offset);
}

static inline const uint8_t *hotpot_model_index_data(const hotpot_model *model) {
    return (const uint8_t *)((const char *)model->header + model->header->index_data.offset);
}

static inline const hotpot_part *hotpot_model_parts(const hotpot_model *model) {
    return (const hotpot_part *)((const char *)model->header + model->header->parts.offset);
}

static inline const hotpot_mesh *hotpot_model_meshes(const hotpot_model *model) {
    return (const hotpot_mesh *)((const char *)model->header + model->header->meshes.offset);
}

static inline const hotpot_node *hotpot_model_nodes(const hotpot_model *model) {
    return (const hotpot_node *)((const char *)model->header + model->header->nodes.offset);
}

static inline const hotpot_material *hotpot_model_materials(const hotpot_model *model) {
    return (const hotpot_material *)((const char *)model->header + model->header->materials.offset);
}

static inline const hotpot_image *hotpot_model_images(const hotpot_model *model) {
    return (const hotpot_image *)((const char *)model->header + model->header->images.offset);
}

static inline const hotpot_skin *hotpot_model_skins(const hotpot_model *model) {
    return (const hotpot_skin *)((const char *)model->header + model->header->skins.offset);
}

static inline const hotpot_clip *hotpot_model_clips(const hotpot_model *model) {
    return (const hotpot_clip *)((const char *)model->header + model->header->clips.offset);
}

static inline const hotpot_attribute *hotpot_part_attributes(const hotpot_model *model, const hotpot_part *record) {
    return (const hotpot_attribute *)((const char *)model->header + record->attributes.offset);
}

static inline const hotpot_lod *hotpot_part_lods(const hotpot_model *model, const hotpot_part *record) {
    return (const hotpot_lod *)((const char *)model->header + record->lods.offset);
}

static inline const hotpot_morph *hotpot_part_morphs(const hotpot_model *model, const hotpot_part *record) {
    return (const hotpot_morph *)((const char *)model->header + record->morphs.offset);
}

static inline const hotpot_meshlet *hotpot_part_meshlets(const hotpot_model *model, const hotpot_part *record) {
    return (const hotpot_meshlet *)((const char *)model->header + record->meshlets.offset);
}

static inline const hotpot_u32 *hotpot_part_meshlet_vertices(const hotpot_model *model, const hotpot_part *record) {
    return (const hotpot_u32 *)((const char *)model->header + record->meshlet_vertices.offset);
}

static inline const uint8_t *hotpot_part_meshlet_triangles(const hotpot_model *model, const hotpot_part *record) {
    return (const uint8_t *)((const char *)model->header + record->meshlet_triangles.offset);
}

static inline const hotpot_f32 *hotpot_morph_positions(const hotpot_model *model, const hotpot_morph *record) {
    return (const hotpot_f32 *)((const char *)model->header + record->positions.offset);
}

static inline const hotpot_f32 *hotpot_morph_normals(const hotpot_model *model, const hotpot_morph *record) {
    return (const hotpot_f32 *)((const char *)model->header + record->normals.offset);
}

static inline const hotpot_f32 *hotpot_morph_tangents(const hotpot_model *model, const hotpot_morph *record) {
    return (const hotpot_f32 *)((const char *)model->header + record->tangents.offset);
}

static inline const char *hotpot_mesh_name(const hotpot_model *model, const hotpot_mesh *record) {
    return (const char *)((const char *)model->header + record->name.offset);
}

static inline const hotpot_span *hotpot_mesh_morph_names(const hotpot_model *model, const hotpot_mesh *record) {
    return (const hotpot_span *)((const char *)model->header + record->morph_names.offset);
}

static inline const char *hotpot_node_name(const hotpot_model *model, const hotpot_node *record) {
    return (const char *)((const char *)model->header + record->name.offset);
}

static inline const hotpot_f32 *hotpot_node_weights(const hotpot_model *model, const hotpot_node *record) {
    return (const hotpot_f32 *)((const char *)model->header + record->weights.offset);
}

static inline const char *hotpot_material_name(const hotpot_model *model, const hotpot_material *record) {
    return (const char *)((const char *)model->header + record->name.offset);
}

static inline const hotpot_texture_use *hotpot_material_textures(const hotpot_model *model, const hotpot_material *record) {
    return (const hotpot_texture_use *)((const char *)model->header + record->textures.offset);
}

static inline const char *hotpot_image_path(const hotpot_model *model, const hotpot_image *record) {
    return (const char *)((const char *)model->header + record->path.offset);
}

static inline const uint8_t *hotpot_image_data(const hotpot_model *model, const hotpot_image *record) {
    return (const uint8_t *)((const char *)model->header + record->data.offset);
}

static inline const char *hotpot_skin_name(const hotpot_model *model, const hotpot_skin *record) {
    return (const char *)((const char *)model->header + record->name.offset);
}

static inline const hotpot_u32 *hotpot_skin_joints(const hotpot_model *model, const hotpot_skin *record) {
    return (const hotpot_u32 *)((const char *)model->header + record->joints.offset);
}

static inline const hotpot_matrix *hotpot_skin_inverse_binds(const hotpot_model *model, const hotpot_skin *record) {
    return (const hotpot_matrix *)((const char *)model->header + record->inverse_binds.offset);
}

static inline const char *hotpot_clip_name(const hotpot_model *model, const hotpot_clip *record) {
    return (const char *)((const char *)model->header + record->name.offset);
}

static inline const hotpot_channel *hotpot_clip_channels(const hotpot_model *model, const hotpot_clip *record) {
    return (const hotpot_channel *)((const char *)model->header + record->channels.offset);
}

static inline const hotpot_f32 *hotpot_channel_times(const hotpot_model *model, const hotpot_channel *record) {
    return (const hotpot_f32 *)((const char *)model->header + record->times.offset);
}

static inline const hotpot_f32 *hotpot_channel_values(const hotpot_model *model, const hotpot_channel *record) {
    return (const hotpot_f32 *)((const char *)model->header + record->values.offset);
}
