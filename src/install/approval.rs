//! Who may approve an install.
//!
//! Three things need a person: the gate's questions, the loss of local edits, and a helper that
//! only the repository's wiki vouches for. A person at a terminal is asked. A script can answer the
//! first two with flags, though never with `--yes`. An agent can answer none.

use anyhow::{Result, bail};

use super::gate::Answers;
use super::offer::Offer;
use crate::support::error::Hinted;

/// Who wants the install.
#[derive(Clone, Copy)]
pub enum Approver<'a> {
    /// A person at a terminal, who may have answered in advance.
    Person(&'a Answers),
    /// A command line with no terminal, which has only its flags.
    Script(&'a Answers),
    /// An agent. `command` is what the user can run instead.
    Agent { command: &'a str },
}

pub enum Approval {
    /// Nothing needs a person, so the usual consent is enough.
    Granted,
    /// The person must see the offer and agree to it, even after `--yes`.
    AskPerson,
    /// It needs a person, and there is none to ask.
    Refused(Hinted),
}

/// Something that only a person may agree to.
#[derive(Clone, Copy)]
enum Question {
    Gate,
    LocalEdits,
    RepositorySource,
}

/// Says whether `approver` may have `offer` installed. Fails if the gate blocks it, which nobody
/// can overrule.
pub fn decide(offer: &Offer, approver: Approver<'_>) -> Result<Approval> {
    offer.gate.refuse_if_blocked()?;
    let answers = match approver {
        Approver::Person(answers) | Approver::Script(answers) => answers,
        Approver::Agent { .. } => &Answers::default(),
    };
    let Some(question) = first_open_question(offer, answers) else {
        return Ok(Approval::Granted);
    };
    Ok(match approver {
        Approver::Person(_) => Approval::AskPerson,
        Approver::Script(_) => Approval::Refused(refuse_script(offer, question)),
        Approver::Agent { command } => Approval::Refused(refuse_agent(offer, question, command)),
    })
}

/// Fails unless an agent may install `offer`. `command` is what the user can run instead.
pub(super) fn ensure_agent_may_install(offer: &Offer, command: &str) -> Result<()> {
    if let Approval::Refused(refusal) = decide(offer, Approver::Agent { command })? {
        bail!(refusal);
    }
    Ok(())
}

/// Fails unless an agent may so much as put `offer` forward. Only the gate counts here, since
/// filing an update for review replaces nothing.
pub(super) fn ensure_agent_may_submit(offer: &Offer, command: &str) -> Result<()> {
    let hint = leave_to_user(command);
    offer.gate.refuse_if_asks(&Answers::default(), &hint)
}

/// The hint for an agent that has been refused.
pub(super) fn leave_to_user(command: &str) -> String {
    format!("the user can run `{command}`")
}

fn first_open_question(offer: &Offer, answers: &Answers) -> Option<Question> {
    if offer.gate.is_open_question(answers) {
        Some(Question::Gate)
    } else if offer.replaces_local_edits() && !answers.discard_edits {
        Some(Question::LocalEdits)
    } else if offer.from_repository {
        Some(Question::RepositorySource)
    } else {
        None
    }
}

fn refuse_script(offer: &Offer, question: Question) -> Hinted {
    match question {
        Question::Gate => offer.gate.unanswered(format!(
            "run this in a terminal, or read the files and pass --approve {}",
            offer.gate.short_hash()
        )),
        Question::LocalEdits => Hinted::new(
            format!("{} has local edits, so nothing was changed", offer.id),
            "run this in a terminal, or pass --discard-edits",
        ),
        Question::RepositorySource => Hinted::new(unvouched(offer), "run this in a terminal"),
    }
}

fn refuse_agent(offer: &Offer, question: Question, command: &str) -> Hinted {
    let hint = leave_to_user(command);
    match question {
        Question::Gate => offer.gate.unanswered(hint),
        Question::LocalEdits => Hinted::new("it has local edits, so nothing was changed", hint),
        Question::RepositorySource => Hinted::new(unvouched(offer), hint),
    }
}

fn unvouched(offer: &Offer) -> String {
    format!(
        "only this repository's wiki says where {} comes from, so a person must see that",
        offer.id
    )
}
