//! Undoes a response's `Content-Encoding` under the size cap, for the network and archives alike.

use std::io::Write;

use flate2::write::MultiGzDecoder;

use super::{BODY_LIMIT, Body, Extent, Failure};

/// Compressed bytes that are read. A body that needs more to fill the cap is mostly padding.
const WIRE_LIMIT: usize = 2 * BODY_LIMIT;

/// Collects a body piece by piece.
pub struct BodyDecoder {
    sink: Sink,
    wire_bytes: usize,
}

enum Sink {
    Plain(Vec<u8>),
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Failed(Failure),
}

impl BodyDecoder {
    pub fn new(content_encoding: Option<&str>) -> Self {
        let sink = match content_encoding.unwrap_or("").trim().to_ascii_lowercase().as_str() {
            "gzip" | "x-gzip" => Sink::Gzip(Box::new(MultiGzDecoder::new(Vec::new()))),
            "br" | "compress" | "deflate" | "zstd" => Sink::Failed(Failure::BadEncoding),
            // Servers also put "identity", "none" or a character set here, and browsers read on.
            _ => Sink::Plain(Vec::new()),
        };
        Self { sink, wire_bytes: 0 }
    }

    /// Takes the next piece, and says whether more is wanted.
    pub fn push(&mut self, mut piece: &[u8]) -> bool {
        self.wire_bytes += piece.len();
        // One write inflates at most 32 KiB, so a bomb stops right after the cap.
        while !piece.is_empty() && self.has_room() {
            let written = match &mut self.sink {
                Sink::Plain(kept) => kept.write(piece),
                Sink::Gzip(gzip) => gzip.write(piece),
                Sink::Failed(_) => break,
            };
            match written {
                Ok(count @ 1..) => piece = piece.get(count..).unwrap_or_default(),
                _ => self.sink = Sink::Failed(Failure::BadGzip),
            }
        }
        self.has_room() && self.wire_bytes <= WIRE_LIMIT
    }

    pub fn finish(self) -> Result<Body, Failure> {
        let stopped_early = !self.has_room() || self.wire_bytes > WIRE_LIMIT;
        match self.sink {
            _ if self.wire_bytes == 0 => Ok(Body::capped(Vec::new())),
            Sink::Plain(kept) => Ok(Body::capped(kept)),
            Sink::Gzip(mut gzip) => {
                let ended = if stopped_early { gzip.flush() } else { gzip.try_finish() };
                let body = Body::capped(std::mem::take(gzip.get_mut()));
                match ended {
                    _ if body.extent == Extent::Truncated => Ok(body),
                    Ok(()) if !stopped_early => Ok(body),
                    _ => Err(Failure::BadGzip),
                }
            }
            Sink::Failed(failure) => Err(failure),
        }
    }

    fn has_room(&self) -> bool {
        match &self.sink {
            Sink::Plain(kept) => kept.len() <= BODY_LIMIT,
            Sink::Gzip(gzip) => gzip.get_ref().len() <= BODY_LIMIT,
            Sink::Failed(_) => false,
        }
    }
}
