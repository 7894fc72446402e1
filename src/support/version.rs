//! Version ranges as manifests of any ecosystem declare them, and as helpers require them.
//!
//! The only question is whether two ranges can be met together, so exclusions and pre-releases are dropped.

type Number = [u64; 3];

const LOWEST: Number = [0; 3];
const HIGHEST: Number = [u64::MAX; 3];

/// A union of half-open intervals.
#[derive(Clone, Debug, PartialEq)]
pub struct Range(Vec<(Number, Number)>);

impl Range {
    /// None for anything that is not a range: a URL, a tag, a variable. Such text is never recorded.
    pub fn parse(text: &str) -> Option<Self> {
        let plain = |c: char| c.is_ascii_alphanumeric() || ".*^~<>=!|, +-".contains(c);
        if text.len() > 60 || !text.chars().all(plain) {
            return None;
        }
        let text = text.replace(" or ", "|").replace(" and ", ",");
        let intervals = text
            .split('|')
            .filter(|part| !part.is_empty())
            .map(interval);
        Some(Self(intervals.collect::<Option<_>>()?)).filter(|range| !range.0.is_empty())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0
            .iter()
            .any(|a| other.0.iter().any(|b| a.0.max(b.0) < a.1.min(b.1)))
    }

    /// The major version of the oldest release in the range.
    pub fn major(&self) -> u64 {
        self.0.iter().map(|(low, _)| low[0]).min().unwrap_or(0)
    }
}

fn interval(text: &str) -> Option<(Number, Number)> {
    let (mut low, mut high) = (LOWEST, HIGHEST);
    let text = text.trim();
    let spelled_out = text
        .split_once(" - ")
        .map(|(from, to)| format!(">={from},<={to}"));
    let mut rest = spelled_out.as_deref().unwrap_or(text);
    while !rest.is_empty() {
        let (operator, after) = rest.split_at(rest.find(|c| !"^~<>=! ".contains(c))?);
        let (version, after) = after.split_at(after.find([',', ' ']).unwrap_or(after.len()));
        rest = after.trim_start_matches([',', ' ']);
        let (number, given) = number(version)?;
        let (from, to) = match operator.trim() {
            "" | "=" | "==" | "===" => (number, next(number, given - 1)),
            ">=" => (number, HIGHEST),
            ">" => (next(number, 2), HIGHEST),
            "<" => (LOWEST, number),
            "<=" => (LOWEST, next(number, given - 1)),
            "^" => (
                number,
                next(
                    number,
                    number
                        .iter()
                        .position(|&n| n > 0)
                        .unwrap_or(2)
                        .min(given - 1),
                ),
            ),
            "~" => (number, next(number, (given - 1).min(1))),
            "~=" | "~>" => (number, next(number, given.saturating_sub(2))),
            "!=" => (LOWEST, HIGHEST),
            _ => return None,
        };
        (low, high) = (low.max(from), high.min(to));
    }
    ((low, high) != (LOWEST, HIGHEST) && low < high).then_some((low, high))
}

/// A version's first three numbers, and how many of them were given.
fn number(text: &str) -> Option<(Number, usize)> {
    let release = text.trim_start_matches('v').split(['-', '+']).next()?;
    let mut number = LOWEST;
    let mut given = 0;
    for (slot, part) in number
        .iter_mut()
        .zip(release.split('.').map_while(|part| part.parse().ok()))
    {
        *slot = part;
        given += 1;
    }
    (given > 0).then_some((number, given))
}

/// The first version past `number` that differs from it at `position`.
fn next(mut number: Number, position: usize) -> Number {
    number[position] = number[position].saturating_add(1);
    number[position + 1..].fill(0);
    number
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
