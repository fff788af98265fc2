//! What a key of another alphabet is on a Latin keyboard, so that commands work without switching layouts.

const LATIN: &str = "qwertyuiop[]asdfghjkl;'zxcvbnm,.";

/// What the keys of [`LATIN`] type in other layouts. A space stands for a key that types no letter there.
const LAYOUTS: [&str; 7] = [
    "йцукенгшщзхъфывапролджэячсмитьбю",
    "           ї і        є         ",
    " ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ  ",
    "  קראטוןםפ  שדגכעיחלךף זסבהנמצתץ",
    "ضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوز",
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ  ",
    "ๆไำพะัีรนยบลฟหกดเ้่าสวงผปแอิืทมใ",
];

pub fn latin(typed: char) -> char {
    if typed.is_ascii() {
        return typed;
    }
    let lower = typed.to_lowercase().next().unwrap_or(typed);
    let position = LAYOUTS.iter().find_map(|layout| layout.chars().position(|letter| letter == lower));
    match position.and_then(|at| LATIN.chars().nth(at)) {
        Some(';') if typed != lower => ':',
        Some(key) if typed != lower => key.to_ascii_uppercase(),
        Some(key) => key,
        None => typed,
    }
}

pub fn is_cyrillic(typed: char) -> bool {
    ('\u{400}'..='\u{4ff}').contains(&typed)
}

/// On a Cyrillic layout, the key for `/` and `?` types `.` and `,`.
pub fn latin_punctuation(typed: char) -> char {
    match typed {
        '.' => '/',
        ',' => '?',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_has_every_key_in_its_place() {
        for layout in LAYOUTS {
            assert_eq!(layout.chars().count(), LATIN.len(), "{layout}");
        }
        assert_eq!(String::from_iter("ойПЖіξחㅓé".chars().map(latin)), "jqG:sjjjé");
    }
}
