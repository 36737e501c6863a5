//! Amounts of memory, as people write them.

/// Reads an amount such as `512 MiB`, `1.5GB` or `4096`. `KB`, `MB`, `GB` and `TB` are powers of 1000;
/// `KiB`, `MiB`, `GiB` and `TiB`, and their first letters alone, are powers of 1024.
///
/// ```
/// assert_eq!(hotpot_build::parse_size("1.5 MiB"), Ok(3 << 19));
/// assert_eq!(hotpot_build::parse_size("2kb"), Ok(2000));
/// assert!(hotpot_build::parse_size("lots").is_err());
/// ```
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let unit = unit.to_ascii_lowercase();
    let scale = ["k", "m", "g", "t"].into_iter().zip(1..).find_map(|(prefix, power)| {
        match unit.strip_prefix(prefix)? {
            "" | "ib" => Some(1024u64.pow(power)),
            "b" => Some(1000u64.pow(power)),
            _ => None,
        }
    });
    match (number.trim().parse::<f64>(), scale.or(matches!(&*unit, "" | "b").then_some(1))) {
        (Ok(number), Some(scale)) if number >= 0.0 => Ok((number * scale as f64) as u64),
        _ => Err(format!("`{text}` is not a size: write a number and a unit, such as \"512 MiB\"")),
    }
}

/// An amount in the largest binary unit that keeps it at 1 or more.
pub fn format_size(bytes: u64) -> String {
    match bytes.checked_ilog2().unwrap_or(0) / 10 {
        0 => format!("{bytes} B"),
        1 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        2 => format!("{:.1} MiB", bytes as f64 / (1 << 20) as f64),
        _ => format!("{:.2} GiB", bytes as f64 / (1 << 30) as f64),
    }
}
