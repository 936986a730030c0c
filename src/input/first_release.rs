//! The first release's decoding, which only the keys and reports of its own runs get.
//!
//! It knew UTF-16 without a byte order mark, the encoding that XML declares, and Windows-1252 amid UTF-8.

use std::io::{self, Cursor, Read};

use camino::Utf8Path;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits::Limits;
use super::{Input, encoding, peek, read_failure};
use crate::error::Result;

const CHUNK: u64 = 64 * 1024;

/// The file in UTF-8, which any reader then takes as it is. Only a file in another encoding is copied.
pub(crate) fn open(path: &Utf8Path) -> Result<Input> {
    let input = Input::open(path)?;
    Ok(copy_in_utf8(&input)?.unwrap_or(input))
}

/// `None` for an archive, and for text that is UTF-8 already.
fn copy_in_utf8(input: &Input) -> Result<Option<Input>> {
    if input.archive()?.is_some() {
        return Ok(None);
    }
    let (head, stream) = peek(input.unpacked(Limits::check_size)?)?;
    if let Some(known) = utf16(&head).or_else(|| declared(&head)) {
        return Input::spool(encoding::to_utf8(stream, known).map_err(read_failure)?).map(Some);
    }
    let mut text = Mixed::new(stream);
    io::copy(&mut text, &mut io::sink()).map_err(read_failure)?;
    if text.is_all_utf8 {
        return Ok(None);
    }
    let stream = input.unpacked(Limits::check_size)?;
    let stream = DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(stream);
    Input::spool(Mixed::new(stream)).map(Some)
}

/// Without a byte order mark, UTF-16 shows by the zero in each of its ASCII characters.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(head) {
        return [UTF_16LE, UTF_16BE].contains(&encoding).then_some(encoding);
    }
    let (pairs, _) = head.as_chunks::<2>();
    let ascii = |zero: usize| pairs.iter().filter(|pair| pair[zero] == 0 && pair[1 - zero] != 0).count();
    let (count, encoding) = if ascii(1) >= ascii(0) { (ascii(1), UTF_16LE) } else { (ascii(0), UTF_16BE) };
    (8 * count > pairs.len()).then_some(encoding)
}

/// The encoding that an XML declaration names, unless it is one that the bytes show.
fn declared(head: &[u8]) -> Option<&'static Encoding> {
    let declaration = head.strip_prefix(b"<?xml")?.split(|byte| *byte == b'>').next()?;
    let after_key = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    let encoding = Encoding::for_label_no_replacement(after_key.split(|byte| b"\"'".contains(byte)).nth(1)?)?;
    (![UTF_8, UTF_16LE, UTF_16BE, WINDOWS_1252].contains(&encoding)).then_some(encoding)
}

/// Passes UTF-8 through, and reads any other byte as Windows-1252.
struct Mixed<R> {
    stream: R,
    ready: Cursor<String>,
    /// The start of a character that the last chunk cut in two.
    carried: Vec<u8>,
    /// No other byte has come so far.
    is_all_utf8: bool,
}

impl<R: Read> Mixed<R> {
    fn new(stream: R) -> Self {
        Self { stream, ready: Cursor::default(), carried: Vec::new(), is_all_utf8: true }
    }

    fn refill(&mut self) -> io::Result<()> {
        let mut chunk = std::mem::take(&mut self.carried);
        let is_last = (self.stream.by_ref().take(CHUNK).read_to_end(&mut chunk)? as u64) < CHUNK;
        if !is_last {
            let last_start = chunk.iter().rev().take(3).position(|byte| *byte >= 0xc0);
            self.carried = chunk.split_off(chunk.len() - last_start.map_or(0, |back| back + 1));
        }
        let mut text = String::with_capacity(chunk.len());
        for piece in chunk.utf8_chunks() {
            self.is_all_utf8 &= piece.invalid().is_empty();
            text.push_str(piece.valid());
            text.push_str(&WINDOWS_1252.decode_without_bom_handling(piece.invalid()).0);
        }
        self.ready = Cursor::new(text);
        Ok(())
    }
}

impl<R: Read> Read for Mixed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            self.refill()?;
        }
        self.ready.read(buffer)
    }
}
