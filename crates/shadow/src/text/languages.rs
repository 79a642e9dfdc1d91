//! Inflections and compounds in the languages other than English.
//!
//! Their endings are too many to try one by one. So a message in such a language gets a token that names the language,
//! and one for the Snowball stem of each of its different words. English mail gets none, and its index stays as small.
//! A stem is written backwards, so that a prefix finds the compounds that end in it.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

use super::term::Term;
use super::words::is_unspaced;

/// Starts the token that names a message's language.
const LANGUAGE_MARK: char = '§';
const STEM_MARK: char = '·';
/// How many tokens are looked at, at the start of a text and again in its middle.
const SAMPLE: usize = 48;
/// Shorter stems end too many words by chance, and shorter words start too many.
const SHORTEST_ENDING: usize = 4;
const SHORTEST_BEGINNING: usize = 6;

/// A place in [`LANGUAGES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Language(usize);

struct Rules {
    code: &'static str,
    algorithm: Algorithm,
    /// Common words, folded, that English mail and its links do not have.
    telltales: &'static str,
    /// Set if it writes compounds as one word. It lists the endings that make a new word, which the stemmer must leave
    /// on: it takes them off long words only, so a compound would have another stem than its last part.
    compounds: Option<&'static str>,
    /// Endings that the stemmer would miss, mostly since folding took their accents, each with one that it knows.
    endings: &'static [(&'static str, &'static str)],
}

const fn plain(code: &'static str, algorithm: Algorithm, telltales: &'static str) -> Rules {
    Rules { code, algorithm, telltales, compounds: None, endings: &[] }
}

const ENGLISH_TELLTALES: &str = "the and you your that with this have are from will would please thanks";

#[rustfmt::skip]
static LANGUAGES: [Rules; 15] = [
    Rules { compounds: Some("ung heit keit lich isch ig ik end"), ..plain("de", Algorithm::German,
        "der die das und ist nicht fur mit sie ihre ihr wir ich ein eine auf von bitte danke hallo grusse sind zum im") },
    Rules { compounds: Some("ing heid lijk baar bar ig end"), ..plain("nl", Algorithm::Dutch,
        "het een niet voor zijn wij uw ik op dat deze naar bij groet bedankt beste jouw wordt ook") },
    Rules { compounds: Some("het lig ig"), endings: &[("an", "a")], ..plain("sv", Algorithm::Swedish,
        "och att ar inte jag det som ett till fran hej tack halsningar din har pa") },
    Rules { compounds: Some("hed lig ig"), ..plain("da", Algorithm::Danish,
        "og ikke jeg det som til fra hej tak hilsen af din har pa venlig") },
    Rules { compounds: Some("het lig ig"), ..plain("no", Algorithm::Norwegian,
        "og ikke jeg det som til fra hei takk hilsen av din har pa vennlig") },
    Rules { compounds: Some(""), ..plain("fi", Algorithm::Finnish,
        "ja ei etta ovat kiitos terveisin tama olen mutta kanssa myos voit sinun") },
    Rules { compounds: Some(""), ..plain("hu", Algorithm::Hungarian,
        "az hogy nem egy vagy koszonom udvozlettel kedves tisztelt csak ezt") },
    Rules { endings: &[("ees", "ées"), ("ee", "ée")], ..plain("fr", Algorithm::French,
        "le les des et est une vous votre vos nous pour dans pas sur avec merci bonjour cordialement je du que") },
    Rules { endings: &[("cion", "ción"), ("ias", "ías"), ("ia", "ía")], ..plain("es", Algorithm::Spanish,
        "el los las que por para una del su sus gracias hola saludos esta usted muy pero") },
    Rules { endings: &[("coes", "ção"), ("cao", "ção"), ("oes", "ão"), ("ao", "ão")], ..plain("pt", Algorithm::Portuguese,
        "nao que por para uma voce seu sua obrigado obrigada ola esta sao em da dos ao") },
    plain("it", Algorithm::Italian, "il di che una sono della gli grazie ciao saluti questo alla nel suo sua tua del"),
    plain("ro", Algorithm::Romanian, "si pentru este sunt cu pe multumesc buna dumneavoastra acest sau"),
    plain("tr", Algorithm::Turkish, "bir icin bu ile tesekkurler merhaba sayin olarak daha cok degil"),
    Rules { endings: &[("ыи", "ый"), ("ои", "ой"), ("еи", "ей")], ..plain("ru", Algorithm::Russian,
        "и в не на что с по для это вы ваш ваша ваши мы спасибо здравствуите") },
    plain("el", Algorithm::Greek, "και το να για με την του σασ απο ειναι"),
];

/// Each telltale word with its languages, as one bit each. English has the bit after the others'.
static TELLTALES: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
    let mut telltales = HashMap::<_, u32>::default();
    for (bit, words) in LANGUAGES.iter().map(|rules| rules.telltales).chain([ENGLISH_TELLTALES]).enumerate() {
        for word in words.split(' ') {
            *telltales.entry(word).or_default() |= 1 << bit;
        }
    }
    telltales
});

/// The languages that a word tells of, as in [`TELLTALES`].
fn languages_told_by(word: &str) -> Option<u32> {
    /// A bill's whole text may be "Stromrechnung März", with no common word. These endings are German alone.
    const GERMAN_ENDINGS: [&str; 5] = ["ung", "ungen", "heit", "keit", "schaft"];
    const GERMAN: u32 = 1;
    let is_german = || word.len() > "Fahrenheit".len() && GERMAN_ENDINGS.iter().any(|ending| word.ends_with(ending));
    TELLTALES.get(word).copied().or_else(|| is_german().then_some(GERMAN))
}

/// Adds the language and the stems to the tokens of a message's subject, body and other text.
pub(crate) fn with_stems(mut columns: [String; 3]) -> [String; 3] {
    if let Some(language) = Language::of(&columns) {
        for tokens in &mut columns {
            language.add_stems(tokens);
        }
        columns[1] += &format!(" {}", language.token());
    }
    columns
}

impl Language {
    /// The language other than English in which these tokens are written, wholly or in good part.
    pub(super) fn of(columns: &[String]) -> Option<Self> {
        let mut seen = Vec::new();
        for tokens in columns {
            let (start, middle) = tokens.split_at(tokens.floor_char_boundary(tokens.len() / 2));
            let (rest_of_word, middle) = middle.split_once(' ').unwrap_or((middle, ""));
            for half in [&tokens[..start.len() + rest_of_word.len()], middle] {
                seen.extend(
                    half.split_ascii_whitespace()
                        .take(SAMPLE)
                        .filter_map(|token| Some((token, languages_told_by(token)?))),
                );
            }
        }
        seen.sort_unstable();
        seen.dedup();
        // A word of two letters may be an abbreviation, so it counts for half.
        let score = |bit: usize| -> usize {
            let own = seen.iter().filter(|(_, languages)| *languages & (1 << bit) != 0);
            own.map(|(word, _)| if word.len() > 2 { 2 } else { 1 }).sum()
        };
        let best = (0..LANGUAGES.len()).rev().max_by_key(|bit| score(*bit))?;
        (score(best) > score(LANGUAGES.len()).clamp(1, 7)).then_some(Self(best))
    }

    pub fn token(self) -> String {
        format!("{LANGUAGE_MARK}{}", self.rules().code)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..LANGUAGES.len()).map(Self)
    }

    /// The language whose token [`with_stems`] has put at the end of a body's tokens.
    pub fn named_at_end(tokens: &str) -> Option<Self> {
        let code = tokens.rsplit(' ').next()?.strip_prefix(LANGUAGE_MARK)?;
        Self::all().find(|language| language.rules().code == code)
    }

    pub(super) fn add_stems(self, tokens: &mut String) {
        let words = HashSet::from_iter(tokens.split(' ').filter(|token| has_stem(token)));
        let mut stems = Vec::from_iter(words.into_iter().map(|word| self.stem_token(&self.stem(word))));
        stems.sort_unstable();
        stems.dedup();
        for stem in stems {
            tokens.extend([" ", &stem]);
        }
    }

    /// The terms that find the forms of a folded word in this language, and the compounds that start or end with it.
    pub(super) fn terms(self, word: &str) -> Vec<Term> {
        if !has_stem(word) {
            return Vec::new();
        }
        let (stem, has_compounds) = (self.stem(word), self.rules().compounds.is_some());
        let prefix = has_compounds && stem.chars().count() >= SHORTEST_ENDING;
        let mut terms = vec![Term { tokens: self.stem_token(&stem), prefix, language: None }];
        if stem != word {
            // A stemmer may cut more off a word than off its longer forms: "fatura" is the stem of "faturalar" only.
            terms.push(Term::whole(self.stem_token(word)));
        }
        if has_compounds && word.chars().count() >= SHORTEST_BEGINNING {
            terms.push(Term { tokens: word.into(), prefix: true, language: Some(self) });
        }
        terms
    }

    fn stem(self, word: &str) -> String {
        let rules = self.rules();
        let respelled =
            rules.endings.iter().find_map(|(bare, full)| Some(format!("{}{full}", word.strip_suffix(bare)?)));
        let stem = super::fold(&Stemmer::create(rules.algorithm).stem(respelled.as_deref().unwrap_or(word)));
        let removed = word.strip_prefix(&stem).unwrap_or("");
        let kept = rules.compounds.unwrap_or("").split(' ').find(|ending| removed.starts_with(ending));
        stem + kept.unwrap_or("")
    }

    fn stem_token(self, stem: &str) -> String {
        [STEM_MARK].into_iter().chain(self.rules().code.chars()).chain(stem.chars().rev()).collect()
    }

    fn rules(self) -> &'static Rules {
        &LANGUAGES[self.0]
    }
}

fn has_stem(token: &str) -> bool {
    (3..=60).contains(&token.chars().count()) && token.chars().all(|c| c.is_alphabetic() && !is_unspaced(c))
}
