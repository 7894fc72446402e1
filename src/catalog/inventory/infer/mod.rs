//! Tells from a helper's own text which technologies it needs.
//!
//! A wrong answer hides a skill that someone relies on, so every step errs towards standby. The
//! name is believed most, then the first heading. Descriptions often name a technology as a mere
//! example, so they count only when the opening sentence and the body agree. Tags, globs and
//! code settle an ambiguous word, and are the last resort.

mod code;
mod description;
mod evidence;
mod passage;
mod product;
mod signs;
mod title;

use self::evidence::Evidence;
use self::passage::Passage;
use crate::support::text;
use crate::technology::Technologies;
use crate::technology::needs::{Breadth, Needs};

/// How much of a body is read. What a helper is about shows early.
const BODY_BYTES: usize = 12_000;

/// What a helper says of itself.
#[derive(Default)]
pub struct Account<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub body: &'a str,
    pub tags: &'a [String],
    pub globs: &'a [String],
}

pub fn infer(account: &Account<'_>, technologies: &Technologies) -> Needs {
    let body = text::prefix(account.body, BODY_BYTES);
    let tags = account.tags.join(", ");
    let evidence = Evidence {
        description: Passage::new(account.description, technologies),
        body: Passage::new(body, technologies),
        tags: Passage::new(&tags, technologies),
        block_languages: code::languages_of_blocks(body, technologies),
        glob_languages: code::languages_of_globs(account.globs, technologies),
    };
    let name = Passage::new(account.name, technologies);
    if let Some(needs) = title::needs_in_name(&name, &evidence) {
        return needs;
    }

    let from_heading = first_heading(body).and_then(|heading| {
        title::needs_in_heading(&Passage::new(heading, technologies), &evidence)
    });
    let Some(mut needs) = from_heading
        .or_else(|| description::needs_in_description(&evidence))
        .or_else(|| signs::needs_in_signs(&name, &evidence, technologies))
    else {
        return Needs::default();
    };
    // The name is about something else, so the helper covers only a part of the technology.
    needs.breadth = Breadth::Narrow;
    if needs.doubt.is_none() {
        needs.doubt = product::unknown_product_doubt(&name.words, &evidence);
    }
    needs
}

/// Only the text before the first block of code is searched, since `# ` starts a comment there.
fn first_heading(body: &str) -> Option<&str> {
    let before_code = body.split("```").next()?;
    before_code.lines().find_map(|line| line.strip_prefix("# "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::technology::needs::Requirement;

    /// `expected` has `&` between groups, `|` within one, `~` after a group that does not bind, and
    /// `?` for a doubt.
    #[track_caller]
    fn check(name: &str, description: &str, body: &str, expected: &str) {
        let account = Account {
            name,
            description,
            body,
            ..Account::default()
        };
        check_account(&account, expected);
    }

    #[track_caller]
    fn check_account(account: &Account<'_>, expected: &str) {
        let name = account.name;
        let needs = infer(account, &Technologies::shipped());
        let mut groups = Vec::new();
        for group in &needs.groups {
            let any_of: Vec<String> = group.any_of.iter().map(Requirement::to_string).collect();
            groups.push(any_of.join("|") + if group.is_binding { "" } else { "~" });
        }
        let doubt = if needs.doubt.is_some() { "?" } else { "" };
        assert_eq!(groups.join("&") + doubt, expected, "{name}");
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
        check("react-18-to-react-19", "Moves an app.", "", "react?");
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
    fn a_tool_that_a_helper_works_with_is_no_need_unless_the_helper_is_for_it() {
        let body = "Docker, Docker, Docker.";
        check("sandbox", "Runs untrusted scripts in Docker.", body, "");
        check("slimming", "Shrinks Docker images.", body, "docker");
    }

    #[test]
    fn tags_and_globs_settle_an_ordinary_word_and_stand_in_for_a_plain_name() {
        for (name, tags, globs, expected) in [
            ("swift-naming", "", "", ""),
            ("swift-naming", "", "**/*.swift", "swift"),
            ("phoenix-contexts", "elixir", "", "phoenix"),
            ("hydration", "angular ssr", "**/*.server.ts", "angular"),
            ("hydration", "ssr angular", "", ""),
            ("naming", "", "**/*.{ts,tsx} *.go", "typescript|go?"),
            ("naming", "", "*.go docs/**", ""),
        ] {
            let list = |text: &str| Vec::from_iter(text.split_whitespace().map(str::to_owned));
            let account = Account {
                name,
                description: "House rules.",
                tags: &list(tags),
                globs: &list(globs),
                ..Account::default()
            };
            check_account(&account, expected);
        }
    }

    #[test]
    fn code_tells_the_language_unless_it_is_one_that_examples_are_usually_in() {
        let blocks = |label: &str, code: &str| format!("```{label}\n{code}\n```\n").repeat(4);
        check(
            "async-streams",
            "Streams data.",
            &blocks("csharp", ""),
            "csharp",
        );
        check("async-streams", "Streams data.", &blocks("python", ""), "");
        let import = blocks("ts", "import { mix } from 'frobnix'");
        check(
            "frobnix",
            "A library for colours.",
            &import,
            "javascript|typescript?",
        );
        check(
            "frobnix",
            "Converts pictures.",
            &blocks("js", "import f from 'frobnix'"),
            "",
        );
        check(
            "fp-options",
            "Handles nulls.",
            &blocks("ts", "import O from 'fp-ts/Option'"),
            "fp-ts",
        );
        let sdk = blocks("ts", "import Stripe from 'stripe'");
        check("stripe-billing", "Bills by the seat.", &sdk, "stripe");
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
