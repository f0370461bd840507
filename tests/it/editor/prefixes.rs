//! Every example as it is being typed. `PWC_SEED=N` draws other cursors.

use fastrand::Rng;
use serde_json::json;

use super::session::*;
use crate::support::*;

const QUESTIONS: [&str; 5] = ["completion", "hover", "definition", "codeAction", "inlayHint"];

#[test]
fn a_sample_of_prefixes_gets_an_answer_to_every_question() {
    type_examples(80, QUESTIONS.len());
}

#[test]
#[ignore = "slow"]
fn every_prefix_of_every_example_gets_an_answer() {
    type_examples(1, 1);
}

/// Tries one prefix in so many, and asks it so many different questions. Half of the cursors are at its end, where
/// the text is broken, and the rest are anywhere.
fn type_examples(one_in: u32, questions: usize) {
    let (mut rng, mut session) = (Rng::with_seed(seed()), Session::new());
    let examples = files(repo("examples"), ".pwc.toml");
    for example in &examples {
        session.folder.write(file_name(example), read(example));
    }
    let mut answers = 0;
    for example in &examples {
        let (name, mut whole) = (file_name(example), read(example));
        if rng.bool() {
            whole = whole.replace('\n', "\r\n").replace("/", "/é😀");
        }
        let offsets: Vec<_> = (0..=whole.len()).filter(|offset| whole.is_char_boundary(*offset)).collect();
        for (index, &end) in offsets.iter().enumerate() {
            if rng.u32(..one_in) > 0 {
                continue;
            }
            let prefix = &whole[..end];
            session.open(name, prefix);
            for question in rng.choose_multiple(QUESTIONS, questions) {
                let cursor = if rng.bool() { end } else { offsets[rng.usize(..=index)] };
                let answer = session.at(question, name, position(prefix, cursor));
                if let Some(edit) = answer[0].get("textEdit") {
                    edited(prefix, std::slice::from_ref(edit));
                }
                answers += usize::from(!answer.is_null() && answer != json!([]));
            }
        }
        session.did("didClose", name);
    }
    assert!(answers > 100, "{answers}");
    assert_eq!(session.finish().1, "", "the server logged a panic");
}
