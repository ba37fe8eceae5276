//! A file name as a list of words with their roles.

use heck::ToSnakeCase;

use super::lexicon::{Role, find_exact_role, find_role};

/// The initials of surface properties, from which names such as `_OGM` are built.
const CHANNEL_INITIALS: &str = "acdeghmoprst";

/// A file name's words, without trailing qualifiers such as `4k` and `final`.
pub struct Name {
    pub words: Vec<Word>,
}

pub struct Word {
    /// In lowercase.
    pub text: String,
    pub role: Option<Role>,
    /// Whether it is in capitals although the name has lowercase letters, as in `T_Rock_ARM`.
    pub is_capitalized: bool,
    pub is_first: bool,
    pub is_last: bool,
}

impl Name {
    /// Splits `stem` at punctuation, digits and changes of case.
    pub fn parse(stem: &str) -> Self {
        let snake_case = stem.replace(|c: char| c.is_ascii_digit(), " ").to_snake_case();
        let mut texts = join_compounds(snake_case.split('_'));
        while texts.pop_if(|text| find_exact_role(text) == Some(Role::Qualifier)).is_some() {}

        let has_lowercase = stem.contains(char::is_lowercase);
        let word_count = texts.len();
        let words = texts.into_iter().enumerate().map(|(index, text)| Word {
            role: find_role(&text),
            is_capitalized: has_lowercase && stem.contains(&text.to_uppercase()),
            is_first: index == 0,
            is_last: index + 1 == word_count,
            text,
        });
        Self { words: words.collect() }
    }

    /// Whether any word has one of `roles`.
    pub fn contains(&self, roles: &[Role]) -> bool {
        self.words.iter().any(|word| word.has_role(roles))
    }

    /// Whether the last word has one of `roles`.
    pub fn ends_with(&self, roles: &[Role]) -> bool {
        self.words.last().is_some_and(|word| word.has_role(roles))
    }

    /// Whether the name ends with one of `roles` and then a surface property, which is packed into
    /// a spare channel: `rock_alb_ht`, `rock_normal_ao`.
    pub fn packs_property_after(&self, roles: &[Role]) -> bool {
        matches!(&self.words[..], [.., word, last] if word.has_role(roles) && last.is_property())
    }
}

impl Word {
    pub fn has_role(&self, roles: &[Role]) -> bool {
        self.role.is_some_and(|role| roles.contains(&role))
    }

    /// Whether it names a surface property other than opacity.
    pub fn is_property(&self) -> bool {
        self.has_role(&[Role::Scalar, Role::AmbiguousScalar, Role::Adjective])
    }

    /// Whether it could list a property for each channel.
    pub fn is_channel_list(&self) -> bool {
        self.is_capitalized
            && (2..=5).contains(&self.text.len())
            && self.text.chars().all(|initial| CHANNEL_INITIALS.contains(initial))
    }
}

/// Joins adjacent words that form one term: `base` and `color`, or the `or` and `dp` of `ORDp`.
fn join_compounds<'a>(parts: impl Iterator<Item = &'a str>) -> Vec<String> {
    const MIN_COMPOUND_LEN: usize = 3;

    let mut words: Vec<String> = Vec::new();
    for part in parts {
        if let Some(previous) = words.last_mut() {
            let compound = format!("{previous}{part}");
            if compound.len() >= MIN_COMPOUND_LEN && find_exact_role(&compound).is_some() {
                *previous = compound;
                continue;
            }
        }
        words.push(part.to_owned());
    }
    words
}
