//! The report as one HTML file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Analysis, CloseUp};

impl Analysis {
    /// The data as one line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report is plain data")
    }

    /// A page that needs no other file and no network.
    pub fn to_html(&self) -> String {
        let close_up = |it: &CloseUp| json!({"path": it.path, "images": it.images.each_ref().map(|png| BASE64_STANDARD.encode(png))});
        let close_ups: Vec<Value> =
            self.platforms.iter().map(|it| it.close_ups.iter().map(close_up).collect()).collect();
        // Inside a script element only `<` is special, and in JSON it can only be inside a string.
        let data = format!(r#"{{"report":{},"closeUps":{}}}"#, self.to_json(), Value::from(close_ups))
            .replace('<', "\\u003c");
        let script = [include_str!("treemap.js"), include_str!("page.js")].concat();
        format!(include_str!("page.html"), style = include_str!("page.css"), data = data, script = script)
    }
}
