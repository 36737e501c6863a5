//! The choices that jobs made, in words. Most jobs say what many others do, so each list is stored once.

use std::collections::HashSet;
use std::sync::Mutex;

use super::Journal;
use crate::error::Result;
use crate::locked;

/// Stands for a list of choices.
pub type Token = [u8; 8];

pub struct Choices {
    pub journal: Journal,
    /// Those that have been put since the last commit.
    added: Mutex<HashSet<Token>>,
}

fn key(token: Token) -> String {
    format!("{:x}", u64::from_le_bytes(token))
}

impl Choices {
    pub fn new(journal: Journal) -> Self {
        Self { journal, added: Mutex::default() }
    }

    pub fn put(&self, choices: &[String]) -> Result<Token> {
        let token = xxhash_rust::xxh3::xxh3_64(choices.join("\n").as_bytes()).to_le_bytes();
        if locked(&self.added).insert(token) && self.get(token) != choices {
            self.journal.put(&key(token), &choices)?;
            self.journal.flush()?;
        }
        Ok(token)
    }

    pub fn get(&self, token: Token) -> Vec<String> {
        self.journal.get(&key(token)).unwrap_or_default()
    }

    /// Saves the new lists. Once they far outnumber the `jobs`, drops those that are not `used`.
    pub fn commit(&mut self, jobs: usize, used: impl Iterator<Item = Token>) -> Result<()> {
        locked(&self.added).clear();
        if self.journal.len() > 2 * jobs + 100 {
            let used: HashSet<_> = used.map(key).collect();
            self.journal
                .keys()
                .filter(|&key| !used.contains(key))
                .try_for_each(|key| self.journal.remove(key))?;
        }
        self.journal.commit()
    }
}
