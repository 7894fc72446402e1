//! Tells from a helper's own text which technologies it needs.
//!
//! A wrong answer hides a skill that someone relies on, so every step errs towards standby. The name is
//! believed most, then the first heading. Descriptions often name a technology as a mere example, so
//! they count only when the opening sentence and the body agree.

use std::collections::BTreeSet;

use crate::support::ids::TechId;
use crate::support::{text, word_lists};
use crate::technology::needs::{Basis, Breadth, Group, Needs, Requirement};
use crate::technology::{Category, Inference, Mention, Rule, Technologies, Tier, Word, words};

/// How much of a body is read. What a helper is about shows early.
const BODY_BYTES: usize = 12_000;

/// A body this short has had no room to bear anything out.
const BRIEF_BYTES: usize = 800;

/// How often the body must name a technology that only the description gives.
const REPEATS: usize = 3;

fn is_in(list: &str, word: &Word<'_>) -> bool {
    word_lists::has(list, &word.text.to_ascii_lowercase())
}

/// A text with the technologies that it names.
struct Passage<'a> {
    text: &'a str,
    words: Vec<Word<'a>>,
    mentions: Vec<Mention<'a>>,
}

impl<'a> Passage<'a> {
    fn new(text: &'a str, technologies: &'a Technologies) -> Self {
        let words = words(text);
        // Every skill is for some coding agent, so naming one says nothing.
        let mentions = technologies
            .mentions(&words)
            .into_iter()
            .filter(|found| !found.rule.is_coding_agent())
            .collect();
        Self {
            text,
            words,
            mentions,
        }
    }

    fn of(&self, rule: &'a Rule) -> impl Iterator<Item = &Mention<'a>> {
        self.mentions
            .iter()
            .filter(move |found| found.rule.id == rule.id)
    }

    fn before(&self, found: &Mention<'_>) -> Option<&Word<'a>> {
        self.words.get(found.words.start.checked_sub(1)?)
    }

    /// "Built in Rust" and "Rust-based" say what some other product is made of.
    fn is_ingredient(&self, found: &Mention<'_>) -> bool {
        let verb = found
            .words
            .start
            .checked_sub(2)
            .and_then(|index| self.words.get(index));
        verb.is_some_and(|word| word.is(&["built", "written", "powered", "implemented"]))
            || self
                .words
                .get(found.words.end)
                .is_some_and(|word| word.is(&["based", "powered", "compatible", "like", "style"]))
    }

    /// The words that name no technology.
    fn others(&self, named: &[&Mention<'_>]) -> Vec<&Word<'a>> {
        let is_named = |index: usize| named.iter().any(|found| found.words.contains(&index));
        self.words
            .iter()
            .enumerate()
            .filter(|(index, _)| !is_named(*index))
            .map(|(_, word)| word)
            .collect()
    }

    /// The number on or after a technology's name: "vue3", "React 19", "react-v19", but not "12 factor".
    fn version_after(&self, found: &Mention<'_>) -> Option<u32> {
        let last = self.words.get(found.words.end - 1)?.text;
        let attached = Some(last.trim_start_matches(char::is_alphabetic))
            .filter(|digits| !found.rule.id.ends_with(digits));
        let is_count = self
            .words
            .get(found.words.end + 1)
            .is_some_and(|word| is_in("counted", word));
        let next = self
            .words
            .get(found.words.end)
            .filter(|next| matches!(next.gap, " " | "-") && !is_count);
        let major = attached
            .or(next.map(|next| next.text.trim_start_matches('v')))?
            .parse()
            .ok();
        major.filter(|&major| major < 100 && !found.is_term && !found.rule.versioned.is_empty())
    }
}

struct Subject<'a> {
    description: Passage<'a>,
    body: Passage<'a>,
}

pub fn infer(name: &str, description: &str, body: &str, technologies: &Technologies) -> Needs {
    let body = text::prefix(body, BODY_BYTES);
    let passage = |text| Passage::new(text, technologies);
    let subject = Subject {
        description: passage(description),
        body: passage(body),
    };
    let name = passage(name);
    let heading = || {
        let before_code = body.split("```").next()?;
        let heading = passage(
            before_code
                .lines()
                .find_map(|line| line.strip_prefix("# "))?,
        );
        subject.headed(&heading)
    };
    let named = subject.titled(&name, Basis::Name);
    let mut needs = named
        .or_else(heading)
        .or_else(|| subject.described())
        .unwrap_or_default();
    if needs.basis != Basis::Name {
        needs.breadth = Breadth::Narrow;
        needs.doubt = needs
            .doubt
            .or_else(|| subject.unknown_product(&name.others(&[])));
    }
    needs
}

impl<'a> Subject<'a> {
    /// The needs that a name or a heading states.
    fn titled(&self, title: &Passage<'a>, basis: Basis) -> Option<Needs> {
        let is_meant = |found: &&Mention<'a>| {
            let is_stated =
                basis == Basis::Name || self.description.of(found.rule).next().is_some();
            let is_plain = !found.is_ambiguous
                || self.bears_out(found.rule)
                || (basis == Basis::Name && self.is_likely(found, title));
            is_stated && is_plain && !title.is_ingredient(found)
        };
        let meant: Vec<&Mention<'a>> = title.mentions.iter().filter(is_meant).collect();
        let others = title.others(&meant);
        let named: Vec<&Mention<'a>> = meant
            .iter()
            .copied()
            .filter(|found| meant.len() == 1 || !self.is_publisher(found))
            .collect();
        if named.is_empty() {
            return None;
        }
        let is_general = |word: &&Word<'_>| {
            is_in("general", word) || word.text.trim_start_matches('v').parse::<u32>().is_ok()
        };
        let is_whole = others.iter().all(is_general) && named.iter().all(|found| !found.is_term);
        let breadth = if is_whole {
            Breadth::Stack
        } else {
            Breadth::Narrow
        };
        let mut doubt = (basis == Basis::Name)
            .then(|| self.unknown_product(&others))
            .flatten();

        let mut groups: Vec<Group> = Vec::new();
        for found in &named {
            let is_upgrade = others.iter().any(|word| is_in("upgrading", word));
            let is_confirmed = |major: &u32| {
                self.description
                    .of(found.rule)
                    .any(|own| self.description.version_after(own) == Some(*major))
            };
            let is_attached = title.words[found.words.end - 1]
                .text
                .ends_with(char::is_numeric);
            let major = title
                .version_after(found)
                .filter(|major| !is_upgrade && (is_attached || is_confirmed(major)));
            let needed = Requirement {
                technology: found.rule.id.clone(),
                range: major.map(|major| format!("={major}")),
            };
            // A long text that never bears an ambiguous name out may well be about a namesake.
            let is_certain = !found.is_ambiguous
                || self.body.text.len() < BRIEF_BYTES
                || self.bears_out(found.rule);
            let is_binding = is_certain && self.binds(found.rule, &others, named.len());
            let is_alternative = |group: &&mut Group| {
                group
                    .any_of
                    .iter()
                    .any(|own| self.are_alternatives(&own.technology, found.rule))
            };
            match groups.iter_mut().find(is_alternative) {
                Some(group)
                    if group
                        .any_of
                        .iter()
                        .any(|own| own.technology == needed.technology) => {}
                Some(group) => group.any_of.push(needed),
                None => groups.push(Group {
                    any_of: vec![needed],
                    is_binding,
                }),
            }
        }
        let converts = title.words.iter().enumerate().any(|(index, word)| {
            let is_beside =
                |found: &&Mention<'_>| found.words.start == index + 1 || found.words.end == index;
            index > 0
                && index + 1 < title.words.len()
                && is_in("converting", word)
                && named.iter().any(is_beside)
        });
        // "sql-tuning" is about SQL, where "notion-mcp" is only reached through MCP.
        let is_led = named
            .iter()
            .any(|found| found.words.start == 0 && found.rule.inference == Inference::Never);
        if converts {
            // Either side may be the one that a repository has, and an unknown side cannot be ruled out.
            let is_binding = groups.len() > 1 && groups.iter().all(|group| group.is_binding);
            groups = vec![Group {
                any_of: groups.into_iter().flat_map(|group| group.any_of).collect(),
                is_binding,
            }];
            doubt = Some("it is for moving from one thing to another".to_owned());
        } else if !is_whole && !is_led && groups.iter().all(|group| !group.is_binding) {
            doubt = doubt.or(Some("it may be of use in any repository".to_owned()));
        }
        Some(Needs {
            groups,
            basis,
            breadth,
            doubt,
        })
    }

    /// Whether a repository without `rule` has no use for a helper that is named after it.
    fn binds(&self, rule: &Rule, other_words: &[&Word<'_>], technologies_named: usize) -> bool {
        let says = |list: &str| other_words.iter().any(|word| is_in(list, word));
        match rule.inference {
            Inference::Needed => !says("dissecting"),
            Inference::Never => false,
            Inference::Service => !says("operating") && (says("coding") || technologies_named > 1),
        }
    }

    /// Whether an ambiguous word of the name is used as a name: it has a capital in the description, or
    /// stands beside another technology.
    fn is_likely(&self, found: &Mention<'a>, name: &Passage<'a>) -> bool {
        let is_alone = name
            .others(&[found])
            .iter()
            .all(|word| is_in("general", word));
        let is_capitalised = |own: &Mention<'_>| {
            let word = &self.description.words[own.words.start];
            let is_in_title = self
                .description
                .before(own)
                .is_some_and(|before| before.has_capital() && !before.opens_sentence());
            word.has_capital()
                && (is_alone || !(word.opens_sentence() || is_in_title || word.gap == "-"))
        };
        let is_neighbour = |other: &Mention<'_>| {
            !other.is_ambiguous
                && other
                    .rule
                    .implies
                    .iter()
                    .any(|id| found.rule.implies.contains(id))
        };
        self.description.of(found.rule).any(is_capitalised)
            || name.mentions.iter().any(is_neighbour)
    }

    /// Whether the text shows that an ambiguous word means the technology: "go" is the language
    /// beside `go.mod` or a block of Go code, and "Phoenix" is the framework beside Elixir.
    fn bears_out(&self, rule: &'a Rule) -> bool {
        // Half of all skills show some Python or JavaScript, so those are no sign of anything built on them.
        let is_telling = |id: &&TechId| !word_lists::has("ubiquitous", id);
        let hosts = || rule.implies.iter().filter(is_telling);
        let is_kin = |found: &&Mention<'_>| {
            let other = found.rule;
            !found.is_ambiguous
                && (other.id == rule.id
                    || hosts().any(|id| *id == other.id)
                    || other.implies.contains(&rule.id))
        };
        let is_fenced = |label: &str| self.body.text.contains(&format!("```{label}\n"));
        let is_capitalised = |found: &Mention<'_>| {
            let word = &self.description.words[found.words.start];
            word.text == rule.name && !word.opens_sentence() && word.gap != "-"
        };
        self.description.mentions.iter().any(|found| is_kin(&found))
            || self.body.mentions.iter().filter(is_kin).count() >= 2
            || rule
                .extensions
                .iter()
                .map(String::as_str)
                .chain([rule.id.as_str()])
                .chain(hosts().map(TechId::as_str))
                .any(is_fenced)
            || (rule.category == Category::Language
                && self.description.of(rule).any(is_capitalised))
            || self.shows_signature(rule)
    }

    /// Whether the body names one of the technology's files or packages, or runs it as a command.
    fn shows_signature(&self, rule: &Rule) -> bool {
        let body = self.body.text;
        let files = rule
            .files
            .iter()
            .map(|file| file.trim_matches('*'))
            .filter(|file| file.len() > 4 && !file.contains('*'));
        let packages = rule
            .packages
            .values()
            .chain(rule.imports.values())
            .flatten()
            .map(|name| name.trim_end_matches('*'));
        let is_word = |name: &str| name.chars().all(char::is_alphanumeric);
        let is_used = |name: &str| {
            if is_word(name) {
                self.is_installed(name)
            } else {
                body.contains(name)
            }
        };
        let command = format!("{} ", rule.id);
        let is_run = || {
            rule.category != Category::Language
                && body
                    .lines()
                    .filter(|line| line.starts_with(&command))
                    .count()
                    >= 2
        };
        files.chain(packages).any(is_used) || is_run()
    }

    /// Whether the body installs or imports a package of this name.
    fn is_installed(&self, name: &str) -> bool {
        self.body.words.windows(2).any(|pair| {
            let is_quoted = pair[1].gap.ends_with(['\'', '"', '@']);
            let is_command = matches!(pair[0].text, "install" | "import" | "from")
                && pair[1].gap == " "
                && (pair[0].text == "install" || pair[0].gap.ends_with('\n'));
            pair[1].text == name
                && (is_command || (is_quoted && matches!(pair[0].text, "from" | "require")))
        })
    }

    /// A vendor puts its name before what it publishes: "vercel-react-best-practices", from Vercel.
    fn is_publisher(&self, found: &Mention<'a>) -> bool {
        let is_credited = |own: &Mention<'_>| {
            self.description
                .before(own)
                .is_some_and(|word| word.is(&["from", "by"]))
        };
        let mut own = self.description.of(found.rule).peekable();
        let is_vendor = matches!(
            found.rule.category,
            Category::Infrastructure | Category::Data | Category::Ai
        );
        found.words.start == 0
            && is_vendor
            && (own.peek().is_none() || own.all(is_credited))
            && !self.description.text.is_empty()
    }

    /// Whether the description offers the two as a choice: "Jest or Vitest".
    fn are_alternatives(&self, one: &str, other: &Rule) -> bool {
        one == other.id
            || self.description.mentions.windows(2).any(|pair| {
                let ids = [pair[0].rule.id.as_str(), pair[1].rule.id.as_str()];
                let is_joined = pair[1].words.start == pair[0].words.end + 1
                    && self
                        .description
                        .before(&pair[1])
                        .is_some_and(|word| word.is(&["or"]));
                is_joined && ids.contains(&one) && ids.contains(&other.id.as_str())
            })
    }

    /// A word of the name that the text treats as a proper noun or a package, though no rule knows it.
    fn unknown_product(&self, name_words: &[&Word<'_>]) -> Option<String> {
        // "golang-google-wire", for google/wire.
        let is_module_path = |word: &Word<'_>| {
            let is_named = |part: &Word<'_>| name_words.iter().any(|own| own.text == part.text);
            self.description
                .words
                .windows(2)
                .any(|pair| pair[1].gap == "/" && pair[0].text == word.text && is_named(&pair[1]))
        };
        let is_product = |word: &&&Word<'_>| {
            if is_in("general", word)
                || is_in("common", word)
                || word.text.len() < 3
                || word.text.starts_with(char::is_numeric)
            {
                return false;
            }
            let in_prose = |passage: &Passage<'a>| -> Vec<Word<'a>> {
                let same = passage.words.windows(2).filter(|pair| {
                    pair[1].text.eq_ignore_ascii_case(word.text) && pair[1].gap == " "
                });
                // After a capitalised word it may be part of a title, which says nothing.
                same.filter(|pair| !pair[0].has_capital() || !pair[1].has_capital())
                    .map(|pair| pair[1])
                    .collect()
            };
            let uses = [in_prose(&self.description), in_prose(&self.body)].concat();
            let capitalised = uses.iter().filter(|word| word.has_capital()).count();
            capitalised * 4 > uses.len() * 3
                || is_module_path(word)
                || self.is_installed(&word.text.to_ascii_lowercase())
        };
        name_words.iter().find(is_product).map(|word| {
            format!(
                "its name also has `{}`, which kitroute cannot detect",
                word.text
            )
        })
    }

    /// The needs that a heading states. It is looser than a name, so any one technology in it will do.
    fn headed(&self, heading: &Passage<'a>) -> Option<Needs> {
        let needs = self.titled(heading, Basis::Heading)?;
        let any_of: Vec<Requirement> = needs
            .groups
            .into_iter()
            .filter(|group| group.is_binding)
            .flat_map(|group| group.any_of)
            .collect();
        let doubt = needs
            .doubt
            .or((any_of.len() > 1).then(|| "its heading names several technologies".to_owned()));
        (!any_of.is_empty()).then(|| Needs {
            groups: vec![Group {
                any_of,
                is_binding: true,
            }],
            doubt,
            ..needs
        })
    }

    /// The needs that only the description states: any one of the technologies that it names.
    fn described(&self) -> Option<Needs> {
        let Passage {
            words, mentions, ..
        } = &self.description;
        let end_of = |is_end: &dyn Fn(&Word<'_>) -> bool| {
            words
                .iter()
                .skip(1)
                .position(is_end)
                .map_or(words.len(), |at| at + 1)
        };
        let affirmed = end_of(&|word| is_in("excluding", word));
        let stated = end_of(&|word| {
            word.gap.contains(". ") || word.gap.contains(['(', '—']) || is_in("illustrating", word)
        })
        .min(affirmed);
        let is_meant = |found: &&Mention<'a>| {
            let is_certain = !found.is_ambiguous
                || (words[found.words.start].has_capital() && self.bears_out(found.rule));
            found.words.start < affirmed && found.rule.inference != Inference::Never && is_certain
        };
        let meant: Vec<&Mention<'a>> = mentions.iter().filter(is_meant).collect();
        meant
            .iter()
            .find(|found| found.words.start < stated && self.is_subject(found))?;
        let ids: BTreeSet<&str> = meant.iter().map(|found| found.rule.id.as_str()).collect();
        let doubt =
            (ids.len() > 1).then(|| "its description names several technologies".to_owned());
        let any_of = ids.into_iter().map(Requirement::any_version).collect();
        Some(Needs {
            groups: vec![Group {
                any_of,
                is_binding: true,
            }],
            basis: Basis::Description,
            breadth: Breadth::Narrow,
            doubt,
        })
    }

    /// Whether a technology in the description is what the helper is about, not an example, a means or an aside.
    fn is_subject(&self, found: &Mention<'a>) -> bool {
        let (rule, words) = (found.rule, &self.description.words);
        let (before, after) = (self.description.before(found), words.get(found.words.end));
        let is_joint = |word: &Word<'_>| word.is(&["and", "or"]);
        let is_listed = words[found.words.start].gap.contains([',', '/'])
            || before.is_some_and(is_joint)
            || after.is_some_and(|word| word.gap.contains([',', '/']) || is_joint(word));
        // "Edits spreadsheets with Python" is how the helper works, not what the repository is written in.
        let is_means = (!rule.shebangs.is_empty() || rule.id == "docker")
            && !before.is_some_and(|word| word.is(&["for"]))
            && !after.is_some_and(|word| is_in("owning", word));
        let is_kin = |other: &&Mention<'_>| {
            other.rule.id == rule.id || other.rule.implies.contains(&rule.id)
        };
        rule.tier == Tier::Core
            && rule.inference == Inference::Needed
            && rule.category != Category::Data
            && !(is_listed || is_means || self.description.is_ingredient(found))
            && self.body.mentions.iter().filter(is_kin).count() >= REPEATS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `&` between groups, `|` within one, `~` after a group that does not bind, `?` for a doubt.
    #[track_caller]
    fn check(name: &str, description: &str, body: &str, expected: &str) {
        let needs = infer(name, description, body, &Technologies::shipped());
        let group = |group: &Group| {
            let any_of: Vec<String> = group.any_of.iter().map(Requirement::to_string).collect();
            any_of.join("|") + if group.is_binding { "" } else { "~" }
        };
        let groups: Vec<String> = needs.groups.iter().map(group).collect();
        assert_eq!(
            groups.join("&") + if needs.doubt.is_some() { "?" } else { "" },
            expected,
            "{name}"
        );
    }

    #[test]
    fn a_name_with_two_technologies_needs_both() {
        check("django-celery", "Background jobs.", "", "django&celery");
        check(
            "jest-vitest",
            "Unit tests with Jest or Vitest.",
            "",
            "jest|vitest",
        );
    }

    #[test]
    fn an_ordinary_word_is_a_technology_only_where_the_text_bears_it_out() {
        check(
            "go-to-market",
            "Plans a launch. Go through each channel.",
            "Then go on.",
            "",
        );
        check("next-steps", "Lists what to do next.", "", "");
        check("spring-cleaning", "Removes dead files.", "", "");
        check(
            "phoenix-tracing",
            "Traces LLM calls with Phoenix.",
            &"Open a span. ".repeat(99),
            "phoenix~?",
        );
        check("flask-routes", "Adds a Flask route.", "", "flask");
        check(
            "go-errors",
            "Wrapping errors.",
            "```go\nreturn err\n```",
            "go",
        );
        check(
            "phoenix-contexts",
            "Designs contexts.",
            "```elixir\n:ok\n```",
            "phoenix",
        );
    }

    #[test]
    fn an_unknown_product_in_the_name_keeps_a_skill_from_loading() {
        check("wix-to-react", "Converts a site from Wix.", "", "react~?");
        check(
            "python-frobnix",
            "Addons for Frobnix.",
            "Extend the Frobnix server.",
            "python?",
        );
        check(
            "python-logging",
            "Sets up logging.",
            "Configure logging once.",
            "python",
        );
    }

    #[test]
    fn a_publisher_is_not_a_need() {
        check(
            "supabase-postgres-tips",
            "Postgres advice from Supabase.",
            "",
            "postgresql",
        );
    }

    #[test]
    fn a_major_version_in_the_name_is_required_unless_it_is_the_goal() {
        check("react-19", "Patterns for React 19.", "", "react=19");
        check("react-19-upgrade", "Moves an app to React 19.", "", "react");
        check("react-2", "Patterns for React.", "", "react");
        check("react19-patterns", "Patterns.", "", "react=19");
        check("django-12-factor", "Django 12-factor apps.", "", "django");
    }

    #[test]
    fn operating_a_service_needs_no_repository() {
        check("stripe-automation", "Refunds payments.", "", "stripe~?");
        check("stripe-integration", "Adds checkout.", "", "stripe");
    }

    #[test]
    fn a_description_counts_only_with_the_body_behind_it() {
        let body = "Django views, Django forms and Django models.";
        check("web-views", "Writes Django views.", body, "django");
        check("web-views", "Writes Django views.", "Steps.", "");
        check(
            "reviews",
            "Reviews code in frameworks such as Django.",
            body,
            "",
        );
        check("reviews", "Reviews code. Not for Django.", body, "");
        check(
            "sheets",
            "Edits spreadsheets with Python.",
            "Python, Python, Python.",
            "",
        );
    }

    #[test]
    fn a_heading_stands_in_for_a_plain_name() {
        check(
            "authoring",
            "Writes Terraform modules.",
            "# Terraform authoring\n",
            "terraform",
        );
    }
}
