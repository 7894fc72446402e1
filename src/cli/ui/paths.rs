//! Shortens the paths on screen. A short path still leads to the same file when it is pasted into a
//! shell in the working folder.

use std::cmp::Reverse;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use crate::support::env::Env;

pub struct ShortPaths {
    cwd: PathBuf,
    home: Option<PathBuf>,
    repo: Option<PathBuf>,
    /// Starts of paths and what they are shortened to, the longest first.
    abbreviations: Vec<(String, String)>,
}

impl ShortPaths {
    pub fn new(env: &Env) -> Self {
        let mut paths = Self {
            cwd: env.cwd().to_owned(),
            home: env.home(),
            repo: None,
            abbreviations: Vec::new(),
        };
        if let Some(home) = env.home() {
            paths.abbreviate(&home, "~/".to_owned());
        }
        paths.abbreviate(env.cwd(), String::new());
        paths
    }

    pub fn set_repository(&mut self, repo: &Path) {
        self.abbreviate(repo, format!("{}{MAIN_SEPARATOR}", self.shortest(repo)));
        self.repo = Some(repo.to_owned());
    }

    /// A folder keeps the first abbreviation that it gets. So `~/.claude` keeps its `~` in the home
    /// folder, and is not mistaken for a project's.
    fn abbreviate(&mut self, folder: &Path, short: String) {
        // Shortening the root folder would make every absolute path look relative.
        if folder.parent().is_some() {
            let start = format!("{}{MAIN_SEPARATOR}", folder.display());
            self.abbreviations.push((start, short));
            self.abbreviations
                .sort_by_key(|(start, _)| Reverse(start.len()));
        }
    }

    /// The text with each absolute path at the start of a word shortened.
    pub fn shorten_in(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (start, short) in &self.abbreviations {
            text = text.replace(&format!(" {start}"), &format!(" {short}"));
            if let Some(rest) = text.strip_prefix(start) {
                text = format!("{short}{rest}");
            }
        }
        text
    }

    /// A scan names a file from the repository's root. This makes such a path absolute, so that it
    /// is shortened like any other. What names no file there, such as a shipped page, stays.
    pub fn locate(&self, path: &str) -> String {
        if let Some(repo) = &self.repo
            && *repo != self.cwd
            && repo.join(path).symlink_metadata().is_ok()
        {
            return repo.join(path).display().to_string();
        }
        path.to_owned()
    }

    /// An absolute path in its shortest form, as one word of a shell command.
    pub fn argument(&self, path: &Path) -> String {
        let short = self.shortest(path);
        // A shell does not expand a `~` within quotes.
        match short.strip_prefix("~/") {
            Some(rest) => format!("~/{}", quoted(rest)),
            None => quoted(&short),
        }
    }

    /// An absolute path as it is, from the working folder or from `~`: whichever is shortest.
    fn shortest(&self, path: &Path) -> String {
        let mut forms = vec![path.display().to_string()];
        if let Some(home) = &self.home
            && let Ok(rest) = path.strip_prefix(home)
            && !rest.as_os_str().is_empty()
        {
            forms.push(format!("~/{}", rest.display()));
        }
        forms.extend(self.relative(path));
        forms
            .into_iter()
            .min_by_key(String::len)
            .unwrap_or_default()
    }

    /// The way from the working folder to `path`. None if they are on different drives.
    fn relative(&self, path: &Path) -> Option<String> {
        let mut way = PathBuf::new();
        for ancestor in self.cwd.ancestors() {
            if let Ok(rest) = path.strip_prefix(ancestor) {
                way.extend(rest);
                let way = way.display().to_string();
                return Some(match way.chars().next() {
                    None => ".".to_owned(),
                    // These would be read as a flag and as a home folder.
                    Some('-' | '~') => format!("./{way}"),
                    Some(_) => way,
                });
            }
            way.push(Component::ParentDir);
        }
        None
    }
}

/// The text as one word of a shell command.
pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and it would not be printed either.
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn paths(cwd: &str, repo: &str) -> ShortPaths {
        let env = Env::new(cwd.into(), [("HOME".into(), "/home/ann".into())]);
        let mut paths = ShortPaths::new(&env);
        paths.set_repository(Path::new(repo));
        paths
    }

    #[test]
    fn an_argument_is_the_shortest_form_that_a_shell_reads_back() {
        for (cwd, path, expected) in [
            ("/home/ann/shop", "/home/ann/shop", "."),
            ("/home/ann/shop", "/home/ann/shop/web", "web"),
            ("/home/ann/code/shop", "/home/ann/code/blog", "../blog"),
            ("/srv/a/b", "/home/ann/my shop", "~/'my shop'"),
            ("/home/ann/a/b", "/srv/shop", "/srv/shop"),
            ("/srv", "/srv/-x", "./-x"),
        ] {
            assert_eq!(paths(cwd, cwd).argument(Path::new(path)), expected);
        }
    }

    #[test]
    fn a_path_in_a_text_leads_from_the_working_folder() {
        let text = "/home/ann/shop/web/a and /home/ann/shop/b, not /home/ann/c";
        for (cwd, expected) in [
            ("/home/ann/shop", "web/a and b, not ~/c"),
            ("/home/ann/shop/web", "a and ../b, not ~/c"),
            ("/home/ann", "shop/web/a and shop/b, not ~/c"),
            ("/", "~/shop/web/a and ~/shop/b, not ~/c"),
        ] {
            assert_eq!(paths(cwd, "/home/ann/shop").shorten_in(text), expected);
        }
    }
}
