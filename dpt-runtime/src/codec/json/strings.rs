//! Finds the end of a JSON string and unescapes it, many bytes at a time.

use super::Read;

const UNFINISHED: &str = "a string is not closed";
pub(super) const BLOCK: usize = 64;

/// How many bytes of `word` come before a quote, a backslash or a control character.
#[inline]
fn plain_bytes(word: [u8; 8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(word);
    let quote = (word ^ (ONES * u64::from(b'"'))).wrapping_sub(ONES);
    let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
    let control = word.wrapping_sub(ONES * 0x20);
    ((quote | backslash | control) & !word & (ONES << 7)).trailing_zeros() as usize / 8
}

/// The eight bytes at `at`. Past the end they are zero, which stops a scan.
#[inline]
fn word_at(bytes: &[u8], at: usize) -> [u8; 8] {
    let rest = bytes.get(at..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| padded(rest))
}

fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
    let mut bytes = [0; N];
    bytes[..rest.len()].copy_from_slice(rest);
    bytes
}

/// The position of the first byte from `at` on that does not stand for itself in a string.
#[inline]
pub(super) fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        let plain = plain_bytes(word_at(bytes, at));
        at += plain;
        if plain < 8 {
            return at;
        }
    }
}

/// The position after the quote that closes the string going on at `at`.
pub(super) fn skip(bytes: &[u8], mut at: usize) -> Read<usize> {
    loop {
        at = plain_end(bytes, at);
        match bytes.get(at..) {
            Some([b'"', ..]) => return Ok(at + 1),
            Some([b'\\', b'u', ..]) => at += code_unit(bytes, at).map(|_| 6)?,
            Some([b'\\', escape, ..]) if ESCAPES[usize::from(*escape)] != 0 => at += 2,
            _ => return Err(UNFINISHED),
        }
    }
}

/// The string that starts at `start` and is plain up to `at`, and the position after it.
///
/// An answer is JSON inside JSON, with an escape every few bytes. So the escapes of a block are
/// found together, and the text between them is moved by copies of one fixed size.
pub(super) fn unescape(bytes: &[u8], start: usize, mut at: usize) -> Read<(String, usize)> {
    let mut out = Vec::with_capacity(at - start + BLOCK);
    out.extend_from_slice(&bytes[start..at]);
    let mut unescaped = [0; 2 * BLOCK];
    loop {
        let (rest, tail) = (bytes.get(at..).ok_or(UNFINISHED)?, &mut None);
        let window: &[u8; 2 * BLOCK + 2] =
            rest.first_chunk().unwrap_or_else(|| tail.insert(padded(rest)));
        let mut specials = specials(&window.as_chunks().0[0]);
        let (mut read, mut written) = (0, 0);
        unescaped[..BLOCK].copy_from_slice(&window[..BLOCK]);
        while specials != 0 {
            let next = specials.trailing_zeros() as usize;
            let meaning = ESCAPES[usize::from(window[next + 1])];
            if window[next] != b'\\' || meaning == 0 {
                break;
            }
            written = (written + next - read) % BLOCK;
            read = next + 2;
            unescaped[written] = meaning;
            written += 1;
            unescaped[written..written + BLOCK].copy_from_slice(&window[read..read + BLOCK]);
            specials &= !3 << next;
        }
        let end = read.max(specials.trailing_zeros() as usize);
        out.extend_from_slice(&unescaped[..written + end - read]);
        at += end;
        match bytes.get(at..) {
            _ if specials == 0 => {}
            Some([b'\\', b'u', ..]) => {
                while let Some([b'\\', b'u', ..]) = bytes.get(at..) {
                    let (character, width) = character(bytes, at)?;
                    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                    at += width;
                }
            }
            Some([b'"', ..]) => {
                let text = String::from_utf8(out).map_err(|_| "a string is not UTF-8")?;
                return Ok((text, at + 1));
            }
            _ => return Err(UNFINISHED),
        }
    }
}

/// A bit for each quote, backslash and control character in `block`.
#[inline]
pub(super) fn specials(block: &[u8; BLOCK]) -> u64 {
    let flags: [u8; BLOCK] = std::array::from_fn(|index| {
        u8::from((block[index] == b'"') | (block[index] == b'\\') | (block[index] < 0x20))
    });
    // The multiplication gathers the lowest bit of each byte in the highest byte.
    let gathered =
        |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |bits, word| bits << 8 | gathered(word))
}

/// What the letter after a backslash stands for, or zero.
const ESCAPES: [u8; 256] = {
    let (letters, meanings) = (b"\"\\/bfnrt", b"\"\\/\x08\x0c\n\r\t");
    let mut table = [0; 256];
    let mut index = 0;
    while index < letters.len() {
        table[letters[index] as usize] = meanings[index];
        index += 1;
    }
    table
};

/// The character of the `\u` escape at `at`, and the escape's width.
fn character(bytes: &[u8], at: usize) -> Read<(char, usize)> {
    let first = code_unit(bytes, at)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Ok((character, 6));
    }
    let pair = code_unit(bytes, at + 6).ok().map(|second| [first, second]);
    let character = pair.and_then(|pair| char::decode_utf16(pair).next()?.ok());
    Ok((character.ok_or("a string holds half of a surrogate pair")?, 12))
}

fn code_unit(bytes: &[u8], at: usize) -> Read<u16> {
    let digits = bytes.get(at..at + 6).and_then(|escape| escape.strip_prefix(b"\\u"));
    let add = |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
    digits.and_then(|digits| digits.iter().try_fold(0, add)).ok_or("a `\\u` escape is not valid")
}
