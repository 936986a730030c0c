//! Bytes to text. A byte order mark decides the encoding, and without one `chardetng` does.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Decoded;

/// The detector is slow, so it sees this much, from just before the first byte that isn't UTF-8.
const DETECTED_BYTES: usize = 16 * 1024;
const CONTEXT_BYTES: usize = 16;

/// Tells the detector to expect Western European text, which is what Excel's Windows-1252 holds.
const WESTERN_DOMAIN: &[u8] = b"nl";

pub(super) fn detect(sample: &[u8]) -> &'static Encoding {
    let valid = Encoding::utf8_valid_up_to(sample);
    let context = sample[..valid].iter().rev().take(CONTEXT_BYTES).take_while(|byte| byte.is_ascii()).count();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample[valid - context..sample.len().min(valid + DETECTED_BYTES)], false);
    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)
}

/// The name of the encoding, unless it is certain.
pub(super) fn guessed(sample: &[u8]) -> Option<&'static str> {
    let guess = detect(sample);
    (guess != UTF_8 && Encoding::for_bom(sample).is_none()).then(|| guess.name())
}

pub(super) fn decode(bytes: &[u8]) -> String {
    detect(bytes).decode(bytes).0.into_owned()
}

pub(super) fn to_utf8<'a>(stream: Decoded<'a>, encoding: &'static Encoding) -> std::io::Result<Decoded<'a>> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(Some(encoding)).bom_override(true).strip_bom(true);
    Ok(Box::new(builder.build_with_buffer(stream, vec![0; 1 << 16])?))
}
