//! Version ranges as manifests of any ecosystem declare them, and as helpers require them.
//!
//! The only question is whether two ranges can be met together, so exclusions and pre-releases are
//! dropped.

/// Longer text is not taken for a range. It is more likely a hash or a token.
const MAX_RANGE_BYTES: usize = 60;

/// The major, minor and patch numbers of a release.
type Version = [u64; 3];

/// The positions in a [`Version`].
const MAJOR: usize = 0;
const MINOR: usize = 1;
const PATCH: usize = 2;

const LOWEST: Version = [0; 3];
const HIGHEST: Version = [u64::MAX; 3];

/// The versions that lie in any of one or more intervals.
#[derive(Clone, Debug, PartialEq)]
pub struct Range(Vec<Interval>);

impl Range {
    /// Parses alternatives such as `^18 || ^19`, or Elixir's `~> 1.7 or ~> 2.0`.
    ///
    /// None for anything that is not a range: a URL, a tag, a variable. The scan relies on this to
    /// keep such text out of what it records.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > MAX_RANGE_BYTES || !text.chars().all(is_range_char) {
            return None;
        }
        let intervals: Vec<Interval> = text
            .replace(" or ", "|")
            .replace(" and ", ",")
            .split('|')
            .filter(|alternative| !alternative.is_empty())
            .map(Interval::parse)
            .collect::<Option<_>>()?;
        if intervals.is_empty() {
            return None;
        }
        Some(Self(intervals))
    }

    /// Whether some version lies in both ranges.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0
            .iter()
            .any(|a| other.0.iter().any(|b| !a.intersection(b).is_empty()))
    }

    /// The major version of the oldest release in the range.
    pub fn major(&self) -> u64 {
        self.0
            .iter()
            .map(|interval| interval.start[MAJOR])
            .min()
            .unwrap_or(0)
    }
}

fn is_range_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || ".*^~<>=!|, +-".contains(c)
}

/// The versions from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Interval {
    start: Version,
    end: Version,
}

impl Interval {
    const ALL: Self = Self {
        start: LOWEST,
        end: HIGHEST,
    };

    /// Parses comparisons that must all hold: `>=1.2, <2`, `>= 1.2 < 2`, or npm's `1.2 - 1.9`.
    /// None also if they allow no version, or every version, which says nothing.
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let hyphen_range = text
            .split_once(" - ")
            .map(|(from, to)| format!(">={from},<={to}"));
        let mut rest = hyphen_range.as_deref().unwrap_or(text);
        let mut interval = Self::ALL;
        while !rest.is_empty() {
            let (operator, after) = rest.split_at(rest.find(|c| !"^~<>=! ".contains(c))?);
            let (version, after) = after.split_once([',', ' ']).unwrap_or((after, ""));
            let allowed = Self::of_comparison(operator.trim(), PartialVersion::parse(version)?)?;
            interval = interval.intersection(&allowed);
            rest = after.trim_start_matches([',', ' ']);
        }
        if interval == Self::ALL || interval.is_empty() {
            return None;
        }
        Some(interval)
    }

    /// The versions that one comparison, such as `>=1.2`, allows. None for an unknown operator.
    fn of_comparison(operator: &str, operand: PartialVersion) -> Option<Self> {
        let PartialVersion {
            version,
            last_given,
        } = operand;
        let (start, end) = match operator {
            // `1.2` allows any `1.2.x`.
            "" | "=" | "==" | "===" => (version, bump(version, last_given)),
            ">=" => (version, HIGHEST),
            ">" => (bump(version, PATCH), HIGHEST),
            "<" => (LOWEST, version),
            "<=" => (LOWEST, bump(version, last_given)),
            // The first number that is not zero is fixed: `^1.2` ends at 2, and `^0.2` at 0.3.
            "^" => {
                let first_nonzero = version.iter().position(|&n| n > 0).unwrap_or(PATCH);
                (version, bump(version, first_nonzero.min(last_given)))
            }
            // The minor version is fixed if it is given: `~1.2` ends at 1.3, and `~1` at 2.
            "~" => (version, bump(version, last_given.min(MINOR))),
            // Only the last number given may grow: `~=1.2` ends at 2, and `~> 1.2.3` at 1.3.
            "~=" | "~>" => (version, bump(version, last_given.saturating_sub(1))),
            "!=" => return Some(Self::ALL),
            _ => return None,
        };
        Some(Self { start, end })
    }

    fn intersection(&self, other: &Self) -> Self {
        Self {
            start: self.start.max(other.start),
            end: self.end.min(other.end),
        }
    }

    fn is_empty(&self) -> bool {
        self.start >= self.end
    }
}

/// A version that may leave out its later numbers, which count as zero.
struct PartialVersion {
    version: Version,
    /// The position of the last number that was written: [`MINOR`] for `1.2` and for `1.2.x`.
    last_given: usize,
}

impl PartialVersion {
    /// Parses the leading numbers of `1.2`, `v1.2.3`, `4.x`, `19.0.0-rc.1` or `16-alpine`.
    fn parse(text: &str) -> Option<Self> {
        let release = text.trim_start_matches('v').split(['-', '+']).next()?;
        let mut version = LOWEST;
        let mut last_given = None;
        for (position, part) in (MAJOR..=PATCH).zip(release.split('.')) {
            let Ok(number) = part.parse() else {
                break;
            };
            version[position] = number;
            last_given = Some(position);
        }
        Some(Self {
            version,
            last_given: last_given?,
        })
    }
}

/// The first version past `version` that differs from it at `position`: 1.3.0 for 1.2.3 at `MINOR`.
fn bump(mut version: Version, position: usize) -> Version {
    version[position] = version[position].saturating_add(1);
    version[position + 1..].fill(0);
    version
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_of_each_ecosystem_meet_or_miss() {
        let cases = [
            ("^18.2.0", ">=19", false),
            ("^18 || ^19", ">=19", true),
            (">=0.114,<1.0", ">=1", false),
            (">= 3.9", "=3.12", true),
            ("~=5.1", "=5", true),
            ("~=5.1", ">=6", false),
            ("~> 7.1.2", ">=7.2", false),
            ("~> 1.7 or ~> 2.0", "=2", true),
            ("^0.14.2", ">=0.15", false),
            ("16-alpine", "=16", true),
            ("v1.2.3", "<1", false),
            ("4.x", ">=4,<5", true),
            ("1 - 2", "=2", true),
            ("19.0.0-rc.1", ">=19", true),
        ];
        for (declared, required, expected) in cases {
            let overlap = Range::parse(declared)
                .unwrap()
                .overlaps(&Range::parse(required).unwrap());
            assert_eq!(overlap, expected, "{declared} against {required}");
        }
    }

    #[test]
    fn what_is_no_range_is_refused() {
        for text in [
            "",
            "*",
            "latest",
            "workspace:*",
            "git+https://u:p@host/x#1",
            "${V}",
            ">=",
            ">=2,<1",
            "=>1",
        ] {
            assert_eq!(Range::parse(text), None, "{text}");
        }
    }
}
