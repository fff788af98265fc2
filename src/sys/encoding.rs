//! How a file's bytes spell its text. An edit must keep the other bytes, so each character's width is known too.

use encoding_rs::WINDOWS_1252;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    /// Latin-1, read as its superset Windows-1252.
    Latin1,
    /// UTF-8 with stray Latin-1 bytes, as appending to a file from two programs leaves it.
    Mixed,
    Utf16 {
        big_endian: bool,
    },
}

/// The text of a file that is only read, without its byte order mark.
pub fn decode(bytes: &[u8]) -> String {
    match detect(bytes) {
        (Encoding::Utf8, bom) => str::from_utf8(&bytes[bom..]).unwrap_or_default().to_owned(),
        (encoding, bom) => characters(&bytes[bom..], encoding).into_iter().map(|(c, _)| c).collect(),
    }
}

/// The encoding, and how many bytes the byte order mark takes.
pub fn detect(bytes: &[u8]) -> (Encoding, usize) {
    let head = &bytes[..bytes.len().min(256)];
    let zeros = |parity| head.iter().skip(parity).step_by(2).filter(|byte| **byte == 0).count();
    let unmarked = |parity| head.len() >= 4 && zeros(parity) * 3 > head.len() && zeros(1 - parity) == 0;
    let bom = match bytes {
        [0xff, 0xfe, ..] => return (Encoding::Utf16 { big_endian: false }, 2),
        [0xfe, 0xff, ..] => return (Encoding::Utf16 { big_endian: true }, 2),
        [0xef, 0xbb, 0xbf, ..] => 3,
        _ if unmarked(1) => return (Encoding::Utf16 { big_endian: false }, 0),
        _ if unmarked(0) => return (Encoding::Utf16 { big_endian: true }, 0),
        _ => 0,
    };
    if std::str::from_utf8(bytes).is_ok() {
        (Encoding::Utf8, bom)
    } else if bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) {
        (Encoding::Latin1, bom)
    } else {
        (Encoding::Mixed, bom)
    }
}

/// What these characters were, if they are UTF-8 that was once read as Latin-1: `é` for `Ã©`.
pub fn ungarbled(run: &str) -> Option<String> {
    let (bytes, _, is_unmappable) = WINDOWS_1252.encode(run);
    let meant = str::from_utf8(&bytes).ok().filter(|_| !is_unmappable)?;
    // A real `É»` or `ß“` reads as one rare letter.
    (run.starts_with(['Ã', 'Â', 'â', 'ð']) || meant.chars().count() > 1).then(|| meant.to_owned())
}

/// Each character with the number of bytes that it came from.
pub fn characters(bytes: &[u8], encoding: Encoding) -> Vec<(char, usize)> {
    let mut found = Vec::with_capacity(bytes.len());
    if let Encoding::Utf16 { big_endian } = encoding {
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let (pairs, odd) = bytes.as_chunks();
        let decoded = char::decode_utf16(pairs.iter().copied().map(unit));
        found.extend(decoded.map(|c| c.map_or((char::REPLACEMENT_CHARACTER, 2), |c| (c, 2 * c.len_utf16()))));
        found.extend(odd.iter().map(|_| (char::REPLACEMENT_CHARACTER, 1)));
        return found;
    }
    for chunk in bytes.utf8_chunks() {
        found.extend(chunk.valid().chars().map(|c| (c, c.len_utf8())));
        found.extend(WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0.chars().map(|c| (c, 1)));
    }
    found
}
