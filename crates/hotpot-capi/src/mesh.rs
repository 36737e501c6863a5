//! Models. C reads their records in place, through declarations generated from the runtime's.

use std::ffi::{c_char, c_void};

use hotpot_runtime::mesh::{
    Clip, Header as hotpot_model_header, Matrix as hotpot_matrix, Model, NONE, Transform as hotpot_transform,
    VertexFormat,
};

use crate::arguments::{Held, Out, buffer, bytes, give, hotpot_internal, inline, nth, null, out_of_range};
use crate::status::{Result, guard, hotpot_status};

/// A view of a `.hmesh` file. Its records are reached through `hotpot_model_parts` and the like.
#[repr(C)]
pub struct hotpot_model {
    /// The start of the file: bounds, conventions, and the length of each table.
    pub header: *const hotpot_model_header,
    /// From positions as a shader reads them to their mesh's space: the identity unless they are quantised.
    pub position_matrix: hotpot_matrix,
    internal: hotpot_internal,
}

/// What each graphics API calls a vertex format. 0 or an empty name means that it has no such format.
#[repr(C)]
pub struct hotpot_vertex_format_info {
    /// The name in `hotpot info`.
    pub name: [c_char; 32],
    /// Bytes in one value.
    pub bytes: u32,
    /// The `size` argument of `glVertexAttribPointer`: the component count, or `GL_BGRA`.
    pub gl_size: u32,
    /// Its `type` argument.
    pub gl_type: u32,
    /// Its `normalized` argument.
    pub gl_normalized: bool,
    /// `VkFormat`.
    pub vulkan: u32,
    /// `DXGI_FORMAT`.
    pub dxgi: u32,
    /// `MTLVertexFormat`.
    pub metal: u32,
    /// WebGPU's `GPUVertexFormat`.
    pub webgpu: [c_char; 32],
}

impl Held for Model<'static> {
    const TAG: [u8; 8] = *b"hp-model";
    const NAME: &'static str = "model";
}

fn view(model: Option<&hotpot_model>) -> Result<&Model<'static>> {
    hotpot_internal::of(model.map(|model| &model.internal))
}

fn moment<'a>(model: &Model<'a>, clip: u32, time: f32) -> Result<Option<(&'a Clip, f32)>> {
    Ok(if clip == NONE { None } else { Some((nth(model.clips(), clip, "clip")?, time)) })
}

/// Opens a model, checking its records but not its vertices or indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_model_open(
    data: *const c_void,
    size: usize,
    model: Out<hotpot_model>,
) -> hotpot_status {
    give(model, || {
        // SAFETY: the header's contract.
        let model = Model::open(unsafe { bytes(data, size) }?)?;
        // From the whole file, since C reaches all of it through this pointer.
        Ok(hotpot_model {
            header: data.cast(),
            position_matrix: model.position_matrix(),
            internal: hotpot_internal::new(model),
        })
    })
}

/// Checks that every index names a vertex. Call it before an untrusted file reaches a driver.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_model_check_indices(model: Option<&hotpot_model>) -> hotpot_status {
    guard(|| Ok(view(model)?.check_indices()?))
}

/// Looks up an attribute's `format`.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_describe_vertex_format(
    format: u8,
    info: Out<hotpot_vertex_format_info>,
) -> hotpot_status {
    give(info, || {
        let known = VertexFormat::ALL.iter().find(|&&known| known as u8 == format);
        let format = known.ok_or_else(|| out_of_range("vertex format", format.into()))?;
        let info = format.info();
        Ok(hotpot_vertex_format_info {
            name: inline(&[info.name]),
            bytes: format.bytes() as u32,
            gl_size: info.gl_size,
            gl_type: info.scalar.gl_type(),
            gl_normalized: info.scalar.is_normalized(),
            vulkan: info.vulkan,
            dxgi: info.dxgi,
            metal: info.metal,
            webgpu: inline(&[info.webgpu]),
        })
    })
}

/// Poses every node at `time` seconds in a clip, or at rest if `clip` is `HOTPOT_NONE`. `locals` and
/// `worlds` each have room for all the nodes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_model_pose(
    model: Option<&hotpot_model>,
    clip: u32,
    time: f32,
    locals: *mut hotpot_transform,
    worlds: *mut hotpot_matrix,
) -> hotpot_status {
    guard(|| {
        let model = view(model)?;
        let count = model.nodes().len();
        // SAFETY: the header's contract.
        let (locals, worlds) = unsafe {
            (
                buffer(locals, count, hotpot_transform::IDENTITY)?,
                buffer(worlds, count, hotpot_matrix::IDENTITY)?,
            )
        };
        model.pose(moment(model, clip, time)?, locals, worlds);
        Ok(())
    })
}

/// Writes, for each joint of a node's skin, the matrix from the mesh's space to the model's. `worlds`
/// is from `hotpot_model_pose`, and `joints` has room for all of the skin's joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_model_joint_matrices(
    model: Option<&hotpot_model>,
    node: u32,
    worlds: *const hotpot_matrix,
    joints: *mut hotpot_matrix,
) -> hotpot_status {
    guard(|| {
        let model = view(model)?;
        let node = nth(model.nodes(), node, "node")?;
        if worlds.is_null() {
            return Err(null("the pose"));
        }
        // SAFETY: the header's contract.
        let matrices =
            model.joint_matrices(node, unsafe { std::slice::from_raw_parts(worlds, model.nodes().len()) });
        // SAFETY: the header's contract.
        let joints = unsafe { buffer(joints, matrices.len(), hotpot_matrix::IDENTITY) }?;
        joints.iter_mut().zip(matrices).for_each(|(joint, matrix)| *joint = matrix);
        Ok(())
    })
}

/// Writes a node's morph weights at `time` seconds in a clip, or at rest if `clip` is `HOTPOT_NONE`.
/// `weights` has room for all of the node's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_model_morph_weights(
    model: Option<&hotpot_model>,
    node: u32,
    clip: u32,
    time: f32,
    weights: *mut f32,
) -> hotpot_status {
    guard(|| {
        let model = view(model)?;
        let count = nth(model.nodes(), node, "node")?.weights.count as usize;
        // SAFETY: the header's contract.
        model.morph_weights(node as usize, moment(model, clip, time)?, unsafe {
            buffer(weights, count, 0.0)
        }?);
        Ok(())
    })
}
