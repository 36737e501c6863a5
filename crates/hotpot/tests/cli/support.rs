use std::path::PathBuf;
use std::process::Command;

/// A temporary folder to run hotpot in, with a cache of its own.
pub struct Project(tempfile::TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn write_png(&self, name: &str, width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) {
        let mut file = std::io::Cursor::new(Vec::new());
        image::RgbaImage::from_fn(width, height, |x, y| texel(x, y).into())
            .write_to(&mut file, image::ImageFormat::Png)
            .unwrap();
        self.write(name, file.into_inner());
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hotpot"));
        command
            .current_dir(self.0.path())
            .env("HOTPOT_CACHE_DIR", self.path(".cache"))
            .env("XDG_CACHE_HOME", self.path(".cache"));
        command
    }

    /// Runs a command line that is split at spaces.
    pub fn run(&self, arguments: &str) -> Outcome {
        let output = self.command().args(arguments.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments);
        assert_eq!(outcome.code, 0, "{arguments}: {}", outcome.stderr);
        outcome
    }
}

impl Outcome {
    /// The last line of standard output.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.stdout.lines().last().unwrap()).unwrap()
    }
}
