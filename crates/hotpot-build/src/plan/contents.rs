//! Questions about a source's content that decide a plan, and their answers, remembered between builds.
//!
//! Planning never waits for a file to be read. It goes on with the last answer, or the likeliest one, and
//! notes the question. The open questions are then answered in parallel, and the plan is made again if
//! any answer was a surprise.

use std::collections::HashMap;
use std::sync::Arc;

use hotpot_cook::data_file::{self, Reference};
use hotpot_cook::texture::{self, ImageFile};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::task::{Embedded, Step};
use super::{Planner, Project, Reader};
use crate::job::{Recipe, guarded};
use crate::sources::Source;
use crate::{Digest, paths};

/// How many answers are kept for one source, beyond those of the current build.
const ANSWERS_KEPT: usize = 256;

/// Something to find out about a source, or about an image inside it.
pub struct Question {
    source: Arc<Source>,
    embedded: Option<Embedded>,
    /// The step that would cook the image; `None` asks which images a data file names.
    step: Option<Arc<Step>>,
    /// What the plan was made with.
    assumed: Answer,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Answer {
    ImageFile(Option<ImageFile>),
    /// The images that a data file names, or why it cannot be read.
    Images(Result<Vec<Reference>, String>),
}

/// The answers for one source, each under the hash of its question.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Answers {
    /// A hash of the content that they are for.
    content: u64,
    by_question: Vec<(u64, Answer)>,
}

/// The answers that this build has found, which the journal gives only once it is committed.
#[derive(Default)]
pub struct Found(HashMap<Box<str>, Answers>);

impl Question {
    fn hash(&self) -> u64 {
        let asked = self.step.as_ref().map_or(env!("HOTPOT_CODE").as_bytes(), |step| &step.key.hash);
        xxh3_64_with_seed(asked, self.embedded.as_ref().map_or(0, |image| xxh3_64(&image.digest.hash)))
    }

    /// The answer, or `None` if the source cannot be read, which its job will report.
    fn answer(&self, bytes: &[u8]) -> Option<Answer> {
        let Some(step) = &self.step else {
            let images = guarded(|| data_file::images(paths::split_extension(&self.source.path).1, bytes));
            let images =
                images.map(Option::unwrap_or_default).map_err(|error| error.located(&self.source.path));
            return Some(Answer::Images(images));
        };
        let Recipe::Texture(recipe) = &step.method.recipe else { return None };
        guarded(|| texture::choose_image_file(bytes, recipe)).ok().map(Answer::ImageFile)
    }
}

impl Found {
    fn answers(&self, project: Project, path: &str) -> Option<Answers> {
        self.0.get(path).cloned().or_else(|| project.probes.get(path))
    }

    /// Answers `questions`, and says whether any answer is not the one that was assumed.
    pub fn answer(&mut self, project: Project, mut questions: Vec<Question>) -> bool {
        let reader = Reader::new(project.sources);
        questions.sort_by(|a, b| a.source.path.cmp(&b.source.path));
        let answer_all = |questions: &[Question]| {
            let source = &questions[0].source;
            let digest = project.sources.digest(source, &mut project.sources.inspector()).ok()?;
            let content = xxh3_64(&digest.hash);
            let earlier = self.answers(project, &source.path).filter(|answers| answers.content == content);
            let mut answers = earlier.unwrap_or(Answers { content, by_question: Vec::new() });
            answers.by_question.truncate(ANSWERS_KEPT);
            let (mut is_surprise, mut is_lasting) = (false, true);
            for question in questions {
                let bytes = reader.read(source, question.embedded.as_ref());
                let expected = question.embedded.as_ref().map_or(digest, |image| image.digest);
                is_lasting &= bytes.as_deref().map(Digest::of) == Some(expected);
                // A damaged source keeps the name of its last good output.
                let answer =
                    bytes.and_then(|bytes| question.answer(&bytes)).unwrap_or(question.assumed.clone());
                is_surprise |= answer != question.assumed;
                answers.by_question.insert(0, (question.hash(), answer));
            }
            // An answer that is not saved is only found again.
            let _ = is_lasting.then(|| project.probes.put(&source.path, &answers));
            Some((source.path.clone(), answers, is_surprise))
        };
        let by_source = questions.par_chunk_by(|a, b| Arc::ptr_eq(&a.source, &b.source));
        let mut has_surprise = false;
        for (path, answers, is_surprise) in by_source.filter_map(answer_all).collect::<Vec<_>>() {
            self.0.insert(path, answers);
            has_surprise |= is_surprise;
        }
        has_surprise
    }
}

impl Planner<'_> {
    /// The image file that `step` should make of an image, if any.
    pub(super) fn image_file_for(
        &mut self,
        source: &Arc<Source>,
        embedded: Option<&Embedded>,
        step: &Arc<Step>,
    ) -> Option<ImageFile> {
        let (source, embedded, step) = (source.clone(), embedded.cloned(), Some(step.clone()));
        match self.ask(Question { source, embedded, step, assumed: Answer::ImageFile(None) }) {
            Answer::ImageFile(file) => file,
            Answer::Images(_) => None,
        }
    }

    /// The images that a file names, which are none unless it is a data file that hotpot knows.
    pub(super) fn images_named_by(&mut self, source: &Arc<Source>) -> Result<Vec<Reference>, String> {
        let assumed = Answer::Images(Ok(Vec::new()));
        match self.ask(Question { source: source.clone(), embedded: None, step: None, assumed }) {
            Answer::Images(images) => images,
            Answer::ImageFile(_) => Ok(Vec::new()),
        }
    }

    fn ask(&mut self, mut question: Question) -> Answer {
        question.source.mark_as_shaping_plan();
        let hash = question.hash();
        if let Some(Answers { content, by_question }) =
            self.shared.found.answers(self.project, &question.source.path)
            && let Some((_, answer)) = by_question.into_iter().find(|(asked, _)| *asked == hash)
        {
            let digest = self.sources.digest(&question.source, &mut self.inspector);
            if digest.is_ok_and(|digest| xxh3_64(&digest.hash) == content) {
                return answer;
            }
            question.assumed = answer;
        }
        let assumed = question.assumed.clone();
        self.questions.push(question);
        assumed
    }
}
