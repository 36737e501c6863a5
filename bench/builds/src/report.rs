//! How long a report takes to load in a browser. `CHROMIUM` names one, if it is not on the path.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::measure::{Cost, run};
use crate::setting;

/// Prints the time to load `page` and run its script, over that for an empty page.
pub fn time_page(page: &Path) -> io::Result<()> {
    let load = |url: &str| {
        let mut browser = Command::new(setting("CHROMIUM", "chromium".into()));
        browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]);
        browser.arg("--host-resolver-rules=MAP * ~NOTFOUND").args(["--dump-dom", url]).stderr(Stdio::null());
        (0..2).try_fold(Cost::WORST, |best, _| run(&mut browser, "</html>").map(|cost| best.with(cost)))
    };
    let (empty, full) = (load("about:blank")?, load(&format!("file://{}", page.canonicalize()?.display()))?);
    let mib = page.metadata()?.len() as f64 / f64::from(1 << 20);
    println!("{:15}its page of {mib:.1} MiB loads in {:.0} ms", "", full.wall_ms - empty.wall_ms);
    Ok(())
}
