//! The words that announce a secret, in the common languages.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::value::{is_among, is_random};

/// What a keyword announces. People choose passwords, so those may be short and wordy; keys are generated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeywordClass {
    Password,
    Key,
    /// A word that usually means something else, as `pass` does.
    MaybePassword,
    /// The same for keys: most are a table's or a map's.
    MaybeKey,
}

impl KeywordClass {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Password | Self::MaybePassword => "password",
            Self::Key | Self::MaybeKey => "credential",
        }
    }
}

/// Separated by commas. A leading `*` lets the word end a compound, and a trailing one lets it be inflected.
const KEYWORDS: [(KeywordClass, &str); 4] = [
    (
        KeywordClass::Password,
        "*password,*passwd,*passphrase,pass phrase,passcode,pwd,pw,p/w,pswd,psw,pword,psk,requirepass,\
         *passwort*,*passwörter*,*kennwort*,*wachtwoord*,mot de passe,mots de passe,mdp,contraseña,contrasena,\
         contrasenya,senha,palavra-passe,parola*,parolă,*lösenord*,*passord*,*adgangskode*,*kodeord*,*salasan*,\
         hasło,hasła,haslo,heslo,hesla,jelszó*,jelszav*,lozink*,geslo,slaptažod*,şifre*,sifre,kata sandi,kata laluan,\
         mật khẩu,mat khau,парол*,κωδικός,κωδικό,סיסמה,סיסמא,סיסמת,كلمة المرور,كلمة السر,كلمة مرور,رمز عبور,گذرواژه,\
         पासवर्ड,পাসওয়ার্ড,รหัสผ่าน,密码,密碼,口令,パスワード,パスフレーズ,暗証番号,비밀번호,비번,패스워드,암호",
    ),
    (
        KeywordClass::Key,
        "secret,*token,credential,bearer,apikey,accesskey,secretkey,privatekey,authkey,appkey,appsecret,clientsecret,\
         *schlüssel*,geheimnis,zugangsdaten,clé api,clé d'api,clé secrète,jeton,secreto,segredo,segreto,\
         clave api,clave de api,clave secreta,chave api,chave de api,chave secreta,chiave api,токен*,секрет*,\
         密钥,密鑰,秘钥,金鑰,令牌,凭证,憑證,トークン,シークレット,apiキー,秘密鍵,토큰,시크릿,api 키,api키,비밀키,인증키",
    ),
    (KeywordClass::MaybePassword, "pass,pin,login,creds,clave,sandi"),
    (
        KeywordClass::MaybeKey,
        "key,auth,authorization,cookie,dsn,clé,clef,chave,chiave,*sleutel,*nyckel,*nøgle,*nøkkel,klucz*,klíč,anahtar*,\
         kunci,khóa,ключ*,κλειδί,מפתח,مفتاح,キー,鍵,키",
    ),
];

/// The words before `key` that make it a secret one.
const SECRET_KEYS: &str = "api access secret private signing encryption license licence master auth app account client \
    admin service deploy webhook subscription session shared recovery";

/// What a longer name ends in when it is about a secret, and does not hold one: `password_file`, `tokenCount`.
const ABOUT_A_SECRET: &str = "file path dir url uri endpoint name names id ids arn ref type kind count length len \
    limit size ttl expiry expires policy field env var prefix usage";

#[derive(Debug, Clone)]
pub struct Keyword {
    pub class: KeywordClass,
    /// With its inflection.
    pub span: Range<usize>,
}

struct Spelling {
    class: KeywordClass,
    may_end_compound: bool,
    may_be_inflected: bool,
}

static SEARCHER: LazyLock<(AhoCorasick, Vec<Spelling>)> = LazyLock::new(|| {
    let mut words = Vec::new();
    let mut spellings = Vec::new();
    for (class, list) in KEYWORDS {
        for entry in list.split(',') {
            // The searcher ignores the case of ASCII letters only.
            for word in cases_of(entry.trim_matches('*')) {
                words.push(word);
                spellings.push(Spelling {
                    class,
                    may_end_compound: entry.starts_with('*'),
                    may_be_inflected: entry.ends_with('*'),
                });
            }
        }
    }
    let searcher =
        AhoCorasick::builder().ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest).build(words);
    (searcher.expect("the keywords are few"), spellings)
});

fn cases_of(word: &str) -> Vec<String> {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    let mut cases = vec![word.to_owned(), first.to_uppercase() + rest, word.to_uppercase()];
    cases.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    cases
}

/// A letter of a script that has capitals, and so sets its words apart.
fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// Whether two neighbouring characters belong to one word. `dbPassword` is two.
fn is_one_word(left: Option<char>, right: Option<char>) -> bool {
    let (Some(left), Some(right)) = (left, right) else { return false };
    is_cased(left) && is_cased(right) && !(left.is_lowercase() && right.is_uppercase())
}

/// The keywords of a text, in order.
pub fn find(text: &str) -> Vec<Keyword> {
    let (searcher, spellings) = &*SEARCHER;
    let splits_word = |at: usize| is_one_word(text[..at].chars().next_back(), text[at..].chars().next());
    let mut found = Vec::new();
    for hit in searcher.find_iter(text) {
        let spelling = &spellings[hit.pattern()];
        let is_capitalised = matches!(text[hit.range()].as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
        if splits_word(hit.start()) && !spelling.may_end_compound && !is_capitalised {
            continue;
        }
        let mut end = hit.end();
        if spelling.may_be_inflected {
            end += text[end..].chars().take(4).take_while(|c| is_cased(*c)).map(char::len_utf8).sum::<usize>();
        } else if text[end..].starts_with(['s', 'S']) && splits_word(end) {
            end += 1;
        }
        // `$(pwd)` is the working folder.
        let is_a_command = text[..hit.start()].ends_with("$(") && text[end..].starts_with(')');
        if !splits_word(end) && !is_a_command && !is_about_a_secret(&text[end..]) && !is_by_chance(text, hit.range()) {
            found.push(Keyword { class: sharpened(spelling.class, &text[..hit.start()]), span: hit.start()..end });
        }
    }
    found
}

/// Whether it is a few letters of a generated id.
fn is_by_chance(text: &str, span: Range<usize>) -> bool {
    let before = text[..span.start].bytes().rev().take(20).take_while(u8::is_ascii_alphanumeric).count();
    let after = text[span.end..].bytes().take(20).take_while(u8::is_ascii_alphanumeric).count();
    span.len() <= 4 && is_random(&text[span.start - before..span.end + after])
}

fn is_about_a_secret(after: &str) -> bool {
    let rest = after.strip_prefix(['_', '-']).unwrap_or(after);
    let length = rest.bytes().take(12).take_while(u8::is_ascii_alphabetic).count();
    is_among(ABOUT_A_SECRET, &rest[..length])
}

/// `API key` and `DB_PASS` leave none of the doubt that `key` and `pass` do.
fn sharpened(class: KeywordClass, before: &str) -> KeywordClass {
    match class {
        KeywordClass::MaybePassword if before.ends_with(['_', '/']) || before.ends_with("--") => KeywordClass::Password,
        KeywordClass::MaybeKey => {
            let head = before.strip_suffix([' ', '_', '-', '.']).unwrap_or(before);
            let length = head.bytes().rev().take(16).take_while(u8::is_ascii_alphabetic).count();
            let previous = &head[head.len() - length..];
            let last_hump = previous.rfind(char::is_uppercase).map_or(previous, |at| &previous[at..]);
            if is_among(SECRET_KEYS, previous) || is_among(SECRET_KEYS, last_hump) { KeywordClass::Key } else { class }
        }
        _ => class,
    }
}
