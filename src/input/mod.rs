//! Opens files as people save them: compressed or not, in any common encoding, or through a pipe.

pub(crate) mod archive;
pub(crate) mod bounded_parse;
pub(crate) mod cells;
pub(crate) mod counted;
mod encoding;
pub(crate) mod first_release;
pub(crate) mod limits;
pub(crate) mod position;
pub(crate) mod table;
pub(crate) mod versioned;

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};

use camino::{Utf8Path, Utf8PathBuf};
use flate2::read::MultiGzDecoder;
use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use self::limits::Limits;
use crate::error::{Error, Result};

const SMALL: u64 = 64 * 1024;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// How much of a stream shows its encoding.
const ENCODING_SAMPLE: u64 = 256 * 1024;

/// Binary files that a key or a report often travels in, by their first bytes.
const ARCHIVES: [(&[u8], &str); 4] =
    [(b"PK\x03\x04", "zip"), (b"\xfd7zXZ\0", "xz"), (b"\x28\xb5\x2f\xfd", "zstd"), (b"BZh91AY", "bzip2")];
const OLD_OFFICE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

/// A stream of UTF-8 without a byte order mark.
pub(crate) type Decoded<'a> = Box<dyn Read + Send + 'a>;

/// Reads a whole text file. An empty one is refused.
pub(crate) fn read_text(path: &Utf8Path) -> Result<String> {
    Input::open(path).and_then(|input| input.text()).map_err(|error| error.file(path))
}

/// Saves what comes through a pipe, so that it can be read more than once and kept with a run.
pub(crate) fn spool(pipe: impl Read) -> Result<NamedTempFile> {
    let mut spool = spool_file().map_err(spool_failure)?;
    io::copy(&mut Limited::new(pipe, Limits::check_size), &mut spool).map_err(read_failure)?;
    Ok(spool)
}

/// Where `/proc` can open a file again that has no name, the file has none, so that not even a kill leaves it behind.
fn spool_file() -> io::Result<NamedTempFile> {
    let file = tempfile::tempfile()?;
    let path = std::path::PathBuf::from(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file)));
    if !path.exists() {
        return NamedTempFile::new();
    }
    let mut path = tempfile::TempPath::try_from_path(path)?;
    path.disable_cleanup(true);
    Ok(NamedTempFile::from_parts(file, path))
}

/// Whether sastmark wrote the folder: a run folder, or one of `report --out` or `--paper`. All give the answers away.
pub(crate) fn holds_results(folder: &std::path::Path) -> bool {
    let is_our_result = |file: File| {
        let mut start = Vec::new();
        let _ = file.take(200).read_to_end(&mut start);
        let start = String::from_utf8_lossy(&start);
        start.contains("\"protocol\"") && start.contains("\"sastmark\"")
    };
    let result = folder.join("result.json");
    let has = |name: &str| folder.join(name).is_file();
    has("sastmark-run.json")
        || has("cases.csv") && has("scores.tex")
        || result.is_file() && File::open(result).is_ok_and(is_our_result)
}

/// The path itself, or for a folder the reports below it in the order of their names.
pub(crate) fn report_files(path: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    const NO_REPORTS: [&str; 3] = [".md", ".log", ".metrics.json"];
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && !NO_REPORTS.iter().any(|ending| name.ends_with(ending))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(|cause| Error::io("read", path, cause))?;
        if entry.file_type().is_file() {
            files.push(Utf8PathBuf::try_from(entry.into_path()).map_err(|cause| Error::io("read", path, cause))?);
        }
    }
    if files.is_empty() { Err(Error::new("this folder holds no report").file(path)) } else { Ok(files) }
}

/// A file that can be read from its start again and again.
pub(crate) enum Input {
    /// A run may have thousands of these.
    Small(Vec<u8>),
    Large(File),
}

impl Input {
    pub(crate) fn open(path: &Utf8Path) -> Result<Self> {
        let file = File::open(path).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Error::new("there is no such file"),
            _ => Error::io("open", path, cause),
        })?;
        let metadata = file.metadata().map_err(read_failure)?;
        if metadata.is_dir() {
            return Err(Error::new("it is a folder, not a file"));
        }
        match metadata.len() {
            _ if !metadata.is_file() => Self::spool(file),
            length @ 1..=SMALL => {
                let mut bytes = Vec::with_capacity(length as usize);
                file.take(length).read_to_end(&mut bytes).map_err(read_failure)?;
                Ok(Self::Small(bytes))
            }
            _ => Ok(Self::Large(file)),
        }
    }

    pub(crate) fn spool(pipe: impl Read) -> Result<Self> {
        spool(pipe).map(|saved| Self::Large(saved.into_file()))
    }

    /// The whole content. An empty file is refused.
    pub(crate) fn text(&self) -> Result<String> {
        let length = match self {
            Self::Small(bytes) if !bytes.starts_with(GZIP_MAGIC) => bytes.len() as u64,
            // A first pass that keeps nothing, so that a gzip bomb is refused before it fills the memory.
            _ => io::copy(&mut self.unpacked(Limits::check_text_size)?, &mut io::sink()).map_err(read_failure)?,
        };
        let mut bytes = Vec::new();
        bytes
            .try_reserve_exact(usize::try_from(length).unwrap_or(usize::MAX))
            .map_err(|_| Error::new("it is too large to hold in memory"))?;
        self.unpacked(Limits::check_text_size)?.read_to_end(&mut bytes).map_err(read_failure)?;
        let text = encoding::decode(&bytes);
        if text.trim().is_empty() { Err(empty_file()) } else { Ok(text) }
    }

    /// The content from its start. An earlier stream must not be read any more.
    pub(crate) fn decoded(&self) -> Result<Decoded<'_>> {
        let (sample, stream) = self.encoding_sample()?;
        let encoding = encoding::detect(&sample);
        encoding::to_utf8(Box::new(Cursor::new(sample).chain(stream)), encoding).map_err(read_failure)
    }

    /// A message, if the encoding was a guess and one of the `paths` that were read depends on it.
    pub(crate) fn doubt_of_encoding<'a>(&self, mut paths: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
        let Some(path) = paths.find(|path| !path.is_ascii()) else { return Ok(None) };
        if self.archive()?.is_some() {
            return Ok(None);
        }
        let (sample, _) = self.encoding_sample()?;
        Ok(encoding::guessed(&sample).map(|guess| {
            format!("it is not valid UTF-8, and was read as {guess}. If `{path:.200}` is misspelt, save it as UTF-8")
        }))
    }

    /// The first bytes, by which a stream's encoding is told, and the rest of the stream.
    fn encoding_sample(&self) -> Result<(Vec<u8>, Decoded<'_>)> {
        let (mut stream, mut sample) = (self.unpacked(Limits::check_size)?, Vec::new());
        stream.by_ref().take(ENCODING_SAMPLE).read_to_end(&mut sample).map_err(read_failure)?;
        Ok((sample, stream))
    }

    /// The bytes from the start, without gzip's compression.
    fn unpacked(&self, check: SizeCheck) -> Result<Box<dyn Read + Send + '_>> {
        let (mut head, mut stream) = peek(match self {
            Self::Small(bytes) => Box::new(bytes.as_slice()),
            Self::Large(file) => Box::new({ file }.rewind().map(|()| file).map_err(read_failure)?),
        })?;
        // Twice, since a download or an artifact store may compress a `.gz` file again.
        for _ in 0..2 {
            if head.starts_with(GZIP_MAGIC) {
                (head, stream) = peek(Box::new(Gunzip(MultiGzDecoder::new(stream))))?;
            }
        }
        if let Some((_, kind)) = ARCHIVES.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Error::new(format!("it is a {kind} archive"))
                .hint("unpack it first; only gzip, .xlsx and .fpr are read as they are"));
        }
        if head.starts_with(OLD_OFFICE_MAGIC) {
            return Err(
                Error::new("it is in an old or encrypted format of Microsoft Office").hint("save it as .xlsx or CSV")
            );
        }
        Ok(Box::new(Limited::new(stream, check)))
    }
}

/// The first bytes of a stream, and the whole stream again.
fn peek(mut stream: Decoded<'_>) -> Result<(Vec<u8>, Decoded<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(64).read_to_end(&mut head).map_err(read_failure)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

pub(crate) fn empty_file() -> Error {
    Error::new("the file is empty")
}

pub(crate) fn truncated(inside: &str) -> Error {
    Error::new(format!("the report is truncated: it ends in the middle of {inside}"))
        .hint("the scanner may have been stopped, or the disk full; scan or copy it again")
}

/// Unwraps an error of ours that had to pass through `Read`.
pub(crate) fn read_failure(cause: io::Error) -> Error {
    cause.downcast::<Error>().unwrap_or_else(|cause| Error::new(format!("cannot read it: {cause}")))
}

fn spool_failure(cause: io::Error) -> Error {
    Error::new(format!("cannot make a temporary file for it: {cause}"))
        .hint("set TMPDIR to a folder that you can write to")
}

struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other(Error::new("the gzip data is truncated")),
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                io::Error::other(Error::new(format!("the gzip data is damaged: {cause}")))
            }
            _ => cause,
        })
    }
}

pub(crate) type SizeCheck = fn(&Limits, u64) -> Result<()>;

/// Fails once more than the size limit has come through.
struct Limited<R> {
    stream: R,
    limits: Limits,
    check: SizeCheck,
    bytes: u64,
}

impl<R> Limited<R> {
    fn new(stream: R, check: SizeCheck) -> Self {
        Self { stream, limits: Limits::in_force(), check, bytes: 0 }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.bytes += length as u64;
        (self.check)(&self.limits, self.bytes).map_err(io::Error::other)?;
        Ok(length)
    }
}
