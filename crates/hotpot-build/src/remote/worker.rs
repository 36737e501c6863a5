//! What runs on the farm: `hotpot worker`, in a folder that the server has filled.
//!
//! `jobs.json` lists the jobs, with those that have the same inputs together, and `in/` holds the inputs
//! under their digests. Outputs go in `out/` under theirs, and `products` says which job gave what.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::program;
use crate::cache::Header;
use crate::error::{At, Error, Result};
use crate::job::{Job, Method};

pub(crate) const JOBS: &str = "jobs.json";
pub(crate) const INPUTS: &str = "in";
pub(crate) const OUTPUTS: &str = "out";
pub(crate) const PRODUCTS: &str = "products";

/// Cooks the jobs in `folder`. One that fails is left out, for the build that sent it to run and explain.
pub fn run(folder: &Path) -> Result<()> {
    let (list, outputs, products) = (folder.join(JOBS), folder.join(OUTPUTS), folder.join(PRODUCTS));
    let batches: Vec<Vec<Job>> = serde_json::from_slice(&fs::read(&list).at(&list)?).at(&list)?;
    for Job { method, .. } in batches.iter().flatten() {
        // Other code would put other bytes under the job's key. A salt may follow the version.
        let own = Method::new(method.recipe.clone()).version;
        if !method.version.starts_with(&own) {
            return Err(Error::Project(format!(
                "this worker is version {own}, and the job needs {}",
                method.version
            )));
        }
    }
    fs::create_dir_all(&outputs).at(&outputs)?;
    let cook = |jobs: &Vec<Job>| {
        let inputs = jobs.iter().take(1).flat_map(|job| &job.inputs);
        let inputs = inputs.map(|input| folder.join(INPUTS).join(input.digest.to_string()));
        let inputs = inputs.map(|path| fs::read(&path).at(&path)).collect::<Result<Vec<_>>>()?;
        let results = Job::run_each(&Vec::from_iter(jobs), &Vec::from_iter(inputs.iter().map(Vec::as_slice)));
        let mut headers = Vec::new();
        for (job, product) in jobs.iter().zip(results).filter_map(|(job, result)| Some((job, result.ok()?))) {
            for blob in &product.outputs {
                fs::write(outputs.join(blob.digest.to_string()), &blob.bytes).at(&outputs)?;
            }
            headers.push(Header::new(&job.key(), &product));
        }
        Ok(headers)
    };
    let headers = batches.par_iter().map(cook).collect::<Result<Vec<_>>>()?.concat();
    fs::write(&products, postcard::to_stdvec(&headers).at(&products)?).at(&products)
}

/// Copies the running program with its loader and libraries into `folder`, for another system to send.
pub fn bundle(folder: &Path) -> Result<()> {
    let files = program::own_files()?;
    fs::create_dir_all(folder).at(folder)?;
    if folder.read_dir().at(folder)?.next().is_some() {
        return Err(Error::at(folder, "a bundle needs a new or empty folder"));
    }
    files.iter().try_for_each(|(name, path)| fs::copy(path, folder.join(name)).map(drop).at(folder))
}
