//! Materials in the specular-glossiness model, as metal and roughness.

use glam::Vec3;
use hotpot_runtime::mesh::Factors;

use super::json::Json;
use crate::Result;

pub const EXTENSION: &str = "KHR_materials_pbrSpecularGlossiness";
/// The share of light that what is not metal reflects head on.
const DIELECTRIC: f32 = 0.04;

/// Sets the factors that reflect as much, both diffusely and head on, as those of the extension.
pub fn convert(old: Json, factors: &mut Factors, warnings: &mut Vec<String>) -> Result<()> {
    let diffuse = old.get("diffuseFactor").numbers_or([1.0; 4])?;
    let specular = Vec3::from(old.get("specularFactor").numbers_or([1.0; 3])?).clamp(Vec3::ZERO, Vec3::ONE);
    let glossiness = old.get("glossinessFactor").number_or(1.0)?;
    (factors.base_color, factors.metallic, factors.roughness) = (diffuse, 0.0, 1.0 - glossiness);
    if old.get("specularGlossinessTexture").exists() {
        // The factors only scale the texture, and alone they would mostly make a mirror.
        warnings.push(format!(
            "the specularGlossinessTexture of {EXTENSION} is left out: export metal and roughness"
        ));
        factors.roughness = 1.0 - glossiness / 2.0;
    } else if let head_on = specular.max_element()
        && head_on > DIELECTRIC + 0.001
    {
        // With a share t that is not metal: scattered = base × t, and specular = 0.04 t + base × (1 - t).
        let scattered =
            Vec3::from_slice(&diffuse).clamp(Vec3::ZERO, Vec3::ONE) * (1.0 - head_on) / (1.0 - DIELECTRIC);
        let (most, sum) = (scattered.max_element(), scattered.max_element() + head_on);
        let share = 2.0 * most / (sum + (sum * sum - 4.0 * DIELECTRIC * most).sqrt());
        let base = (scattered + specular - DIELECTRIC * share).clamp(Vec3::ZERO, Vec3::ONE);
        (factors.base_color, factors.metallic) = (base.extend(diffuse[3]).into(), 1.0 - share);
    }
    Ok(())
}
