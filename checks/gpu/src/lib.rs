//! The checks are in `tests`. They need Mesa, so run them with `cargo test -p check-gpu -- --ignored`.
