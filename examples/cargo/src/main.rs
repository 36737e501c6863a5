//! Reads cooked assets from beside the executable, by their generated IDs.

mod assets {
    include!(env!("HOTPOT_IDS"));
}

fn main() -> std::io::Result<()> {
    let folder = std::env::current_exe()?.with_file_name("assets");
    print!("{}", std::fs::read_to_string(folder.join(assets::file::GREETING_TXT.path))?);
    let logo = assets::texture::LOGO.path;
    println!("{logo} is a {} file", String::from_utf8_lossy(&std::fs::read(folder.join(logo))?[..3]));
    Ok(())
}
