//! Opening text as people save it: UTF-8, UTF-16 with a byte-order mark, or either in a `.gz`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

/// Whether the name `path` says that its file is packed with gzip.
pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The whole text of the file `path`, if it unpacks to at most `limit_mib` MiB.
///
/// No error of this module names the file; that is left to the caller.
pub fn read_text(path: &Path, limit_mib: usize) -> io::Result<String> {
    Text::open(path)?.read_whole(limit_mib)
}

/// A stream of UTF-8 without a byte-order mark. What was not text in the input is invalid UTF-8
/// at the same place, so that a reader can name the line.
pub struct Text(BufReader<Box<dyn Read + Send>>);

impl Text {
    /// Opens the file `path`, and unpacks it if [`is_gzip`].
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::of_file(path, BufReader::new(File::open(path)?))
    }

    /// Like [`Text::open`], for the `contents` of a file called `name`.
    pub fn of_file(name: &Path, contents: impl BufRead + Send + 'static) -> io::Result<Self> {
        if is_gzip(name) { Self::new(MultiGzDecoder::new(contents)) } else { Self::new(contents) }
    }

    /// Decodes `input`, such as standard input. It waits for the first byte.
    pub fn new(input: impl Read + Send + 'static) -> io::Result<Self> {
        let mut input = BufReader::new(input);
        // UTF-8 never has these bytes, and is passed through as it is.
        let is_utf16 = matches!(input.fill_buf()?, [0xfe | 0xff, ..]);
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        Ok(Self(BufReader::new(match is_utf16 {
            true => Box::new(Unrepaired { decoded, recent: [0; 3] }),
            false => Box::new(decoded),
        })))
    }

    /// All the rest, if that is text of at most `limit_mib` MiB.
    pub fn read_whole(self, limit_mib: usize) -> io::Result<String> {
        let (limit, mut bytes) = ((limit_mib as u64) << 20, Vec::new());
        if self.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            let message = format!("it is larger than the limit of {limit_mib} MiB");
            return Err(io::Error::new(ErrorKind::FileTooLarge, message));
        }
        String::from_utf8(bytes).map_err(|error| {
            let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = before.split(|&byte| byte == b'\n').count();
            let message = format!("line {line} is not UTF-8 text; save the file as UTF-8");
            io::Error::new(ErrorKind::InvalidData, message)
        })
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl BufRead for Text {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.0.consume(amount);
    }
}

/// The decoder puts U+FFFD for broken UTF-16, and cannot be told not to. This spoils it again.
struct Unrepaired<R> {
    decoded: R,
    recent: [u8; 3],
}

impl<R: Read> Read for Unrepaired<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoded.read(buffer)?;
        for byte in &mut buffer[..length] {
            self.recent = [self.recent[1], self.recent[2], *byte];
            if self.recent == "\u{fffd}".as_bytes() {
                *byte = 0xff;
            }
        }
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const TEXT: &str = "Zoë\r\nK♠ 🂡\n";

    fn read(name: &str, bytes: &[u8]) -> io::Result<String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
        read_text(&folder.path().join(name), 1)
    }

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(bytes).unwrap();
        packed.finish().unwrap()
    }

    #[test]
    fn every_form_gives_the_same_text() {
        let (little, big) = (utf16(TEXT, u16::to_le_bytes), utf16(TEXT, u16::to_be_bytes));
        for bytes in [TEXT.into(), format!("\u{feff}{TEXT}").into(), little, big] {
            assert_eq!(read("a.json", &bytes).unwrap(), TEXT);
            let two_members = [gzip(&bytes[..5]), gzip(&bytes[5..])].concat();
            assert_eq!(read("a.json.GZ", &two_members).unwrap(), TEXT);
        }
        assert_eq!(read("a", &utf16("", u16::to_le_bytes)).unwrap(), "");
        assert_eq!(read("a", "\u{fffd}".as_bytes()).unwrap(), "\u{fffd}");
    }

    #[test]
    fn what_is_not_text_is_refused_with_its_line() {
        let start = utf16("a\nb", u16::to_le_bytes);
        let (half_a_pair, half_a_unit) = (b"\x00\xd8c\x00", b"c");
        for bytes in [
            b"a\nZo\xeb\n".into(),
            b"\xef\xbb\xbfa\nZo\xeb\n".into(),
            [&start[..], half_a_pair].concat(),
            [&start[..], half_a_unit].concat(),
        ] {
            assert!(read("a", &bytes).unwrap_err().to_string().starts_with("line 2 is not UTF-8"));
        }
        assert!(read("a.gz", b"plain text, not packed").unwrap_err().to_string().contains("gzip"));
        let packed = gzip(TEXT.as_bytes());
        let cut = read("a.gz", &packed[..packed.len() - 12]).unwrap_err();
        assert_eq!(cut.kind(), ErrorKind::UnexpectedEof);
    }

    #[test]
    fn the_limit_is_on_the_unpacked_size() {
        assert_eq!(read("a.gz", &gzip(&vec![b' '; 1 << 20])).unwrap().len(), 1 << 20);
        let refusal = read("a.gz", &gzip(&vec![b' '; (1 << 20) + 1])).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::FileTooLarge);
    }
}
