//! Times hotpot's encoders beside their peers on one thread, and checks each against its target.
//!
//! `bench-encoders [--chart FILE.svg] [WORD…]` runs the rows whose names hold every word, as in
//! `bc1 fast photo`; `bc4,bc5` stands for either. Images come from the folders of `$HOTPOT_CORPUS`.

#[cfg(feature = "astc")]
mod astc;
#[cfg(feature = "basis")]
mod basis;
#[cfg(feature = "bc")]
mod bc;
#[cfg(feature = "bptc")]
mod bptc;
mod chart;
mod corpus;
#[cfg(feature = "etc")]
mod etc;
mod pvrtc;
mod race;
mod report;
mod row;

use std::collections::BTreeMap;
use std::error::Error;

use row::Row;

fn rows() -> Vec<Row> {
    let families: &[fn() -> Vec<Row>] = &[
        #[cfg(feature = "bc")]
        bc::rows,
        #[cfg(feature = "bptc")]
        bptc::rows,
        #[cfg(feature = "etc")]
        etc::rows,
        #[cfg(feature = "astc")]
        astc::rows,
        pvrtc::rows,
    ];
    families.iter().flat_map(|rows| rows()).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut words, mut chart_path) = (Vec::new(), None);
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--chart" => chart_path = Some(arguments.next().ok_or("--chart needs a file")?),
            _ => words.push(argument),
        }
    }

    let wanted = |name: &str| {
        words.iter().all(|any| any.split(',').any(|word| name.split(' ').any(|part| part == word)))
    };
    let mut folders = BTreeMap::new();
    let mut chart = chart::Chart::default();
    println!("{}", report::HEADER);
    for row in rows() {
        for &folder in row.folders {
            let name = format!("{} {folder}", row.name());
            if !wanted(&name) {
                continue;
            }
            if !folders.contains_key(folder) {
                folders.insert(folder, corpus::load(folder)?);
            }
            let results = race::run(&row, &folders[folder])?;
            println!("{}", report::line(&row, folder, &results));
            chart.add(&row, folder, &results);
        }
    }
    #[cfg(feature = "basis")]
    let any_basis = basis::report(wanted)?;
    #[cfg(not(feature = "basis"))]
    let any_basis = false;
    if folders.is_empty() && !any_basis {
        return Err(format!("no row is named {}", words.join(" ")).into());
    }
    if let Some(path) = chart_path {
        std::fs::write(path, chart.svg())?;
    }
    Ok(())
}
