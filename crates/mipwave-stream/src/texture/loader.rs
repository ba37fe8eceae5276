//! One texture's header and GPU images, behind the scheduler's [`Loader`] interface.

use std::mem;

use super::chain::MipChain;
use super::decoder::{ImageDecoder, ImageSettings};
use super::images::ResidentImages;
use super::plan::{plan_header_job, plan_image_job};
use crate::scheduler::{EventSink, HeaderStatus, LevelGroup, Levels, Loader, Plan, PlanContext};
use crate::{Config, Error, Event, Footprint, MipLevel, Options, Residency, Texture};

/// The size of the first read, which covers the header and the mip tail of most files.
const INITIAL_PREFIX_BYTES: usize = 2048;
/// The bytes to read after a longer header, which usually cover the mip tail.
const MIP_TAIL_READ_AHEAD_BYTES: usize = 1024;

/// `header` is first, as a footprint request reads it together with the entry's first fields.
#[derive(Debug)]
#[repr(C)]
pub struct TextureLoader {
    header: Header,
    resident: Option<ResidentImages>,
    /// Whether the engine has received an [`Event::Begin`] for the current job.
    has_hidden_image: bool,
}

#[derive(Debug)]
enum Header {
    Unread(Box<UnreadHeader>),
    Parsed(MipChain),
}

#[derive(Debug)]
struct UnreadHeader {
    options: Options,
    config: Config,
    /// The number of bytes that the next header job reads.
    prefix_bytes: usize,
    /// The finest footprint requested so far. Its level depends on the texture's size.
    finest_footprint: Option<Footprint>,
}

impl TextureLoader {
    pub fn new(options: Options, config: Config) -> Self {
        let prefix_bytes = INITIAL_PREFIX_BYTES;
        let header = UnreadHeader { options, config, prefix_bytes, finest_footprint: None };
        Self { header: Header::Unread(Box::new(header)), resident: None, has_hidden_image: false }
    }

    pub fn texture(&self) -> Option<&Texture> {
        self.chain().map(|chain| &*chain.texture)
    }

    pub fn shown_image(&self) -> Option<Residency> {
        self.resident.as_ref().map(|resident| resident.shown)
    }

    /// The level to request for `footprint`. Until the header is parsed, that is the coarsest, and
    /// the footprint is stored for [`HeaderStatus::Parsed`].
    #[inline]
    pub fn resolve_footprint(&mut self, footprint: Footprint) -> MipLevel {
        match &mut self.header {
            Header::Parsed(chain) => footprint.mip(chain.base_extent),
            Header::Unread(header) => {
                let finer_footprint = header.finest_footprint.filter(|&finest| finest < footprint);
                header.finest_footprint = finer_footprint.or(Some(footprint));
                Levels::UNKNOWN.coarsest
            }
        }
    }

    fn chain(&self) -> Option<&MipChain> {
        match &self.header {
            Header::Unread(_) => None,
            Header::Parsed(chain) => Some(chain),
        }
    }
}

impl Loader for TextureLoader {
    type Event<'a> = Event<'a>;
    type DecoderSettings = ImageSettings;
    type Decoder = ImageDecoder;

    fn levels(&self) -> Levels {
        self.chain().map_or(Levels::UNKNOWN, |chain| Levels {
            coarsest: chain.texture.header().coarsest(),
            finest: chain.finest_level,
            resident: self.shown_image().map(|image| image.first_level),
        })
    }

    fn resident_bytes(&self) -> usize {
        self.shown_image().map_or(0, Residency::bytes)
    }

    fn heap_bytes(&self) -> usize {
        let header_bytes = match &self.header {
            Header::Unread(_) => size_of::<UnreadHeader>(),
            Header::Parsed(chain) => size_of::<Texture>() + chain.texture.heap_bytes(),
        };
        header_bytes + self.resident.as_ref().map_or(0, ResidentImages::heap_bytes)
    }

    fn plan_job(&self, context: &PlanContext<ImageDecoder>) -> Plan<ImageSettings> {
        match (&self.header, &self.resident) {
            (Header::Unread(header), _) => plan_header_job(header.prefix_bytes),
            (Header::Parsed(chain), None) => {
                let image = chain.mip_tail(context.finest_level);
                plan_image_job(chain, None, image, image.first_level, context)
            }
            (Header::Parsed(chain), Some(resident)) => {
                let &PlanContext { target_level, skip_small_levels, .. } = context;
                let resident_level = resident.shown.first_level;
                let image = chain.next_image(resident_level, target_level, skip_small_levels);
                plan_image_job(chain, Some(resident), image, target_level, context)
            }
        }
    }

    fn parse_header(&mut self, prefix: &[u8]) -> Result<HeaderStatus, Error> {
        let Header::Unread(header) = &mut self.header else {
            return Ok(HeaderStatus::Parsed { requested_level: None });
        };
        match Texture::parse(prefix, &header.config.limits) {
            Ok(texture) => {
                let footprint = header.finest_footprint;
                let requested_level = footprint.map(|footprint| footprint.mip(texture.extent()));
                self.header =
                    Header::Parsed(MipChain::new(texture, header.options, &header.config));
                Ok(HeaderStatus::Parsed { requested_level })
            }
            Err(error) => {
                let required_bytes = prefix.len() as u64 + error.missing_bytes().ok_or(error)?;
                if required_bytes > header.prefix_bytes as u64 {
                    let prefix_bytes = usize::try_from(required_bytes).unwrap_or(usize::MAX);
                    header.prefix_bytes = prefix_bytes.saturating_add(MIP_TAIL_READ_AHEAD_BYTES);
                }
                Ok(HeaderStatus::Incomplete { required_bytes })
            }
        }
    }

    fn create_decoder(settings: ImageSettings, previous: Option<ImageDecoder>) -> ImageDecoder {
        ImageDecoder::new(settings, previous)
    }

    fn upload(
        &mut self,
        decoder: &mut ImageDecoder,
        max_bytes: usize,
        emit: &mut EventSink<Self>,
    ) -> usize {
        // Creating a GPU image can be slow, so it is a step of its own.
        if !mem::replace(&mut self.has_hidden_image, true) {
            emit(Event::Begin(decoder.image));
            return 0;
        }
        let upload = decoder.take_upload(max_bytes);
        let uploaded_bytes = upload.bytes.len();
        emit(Event::Upload(upload));
        uploaded_bytes
    }

    fn commit(&mut self, decoder: &mut ImageDecoder, emit: &mut EventSink<Self>) {
        let image = decoder.image;
        let texel_copy = decoder.finish_uploads();
        match &mut self.resident {
            Some(resident) => resident.shown = image,
            None => self.resident = Some(ResidentImages::new(image, texel_copy)),
        }
        self.has_hidden_image = false;
        emit(Event::Show { image, kept: decoder.kept_level });
    }

    fn roll_back(&mut self, emit: &mut EventSink<Self>) {
        if mem::take(&mut self.has_hidden_image) {
            emit(Event::Cancel);
        }
    }

    fn evictable_groups(&self) -> impl Iterator<Item = LevelGroup> {
        self.resident.iter().flat_map(ResidentImages::evictable_groups)
    }

    fn shrink(&mut self, emit: &mut EventSink<Self>) {
        if let Some(resident) = &mut self.resident {
            resident.shrink(emit);
        }
    }

    fn shrink_upload_bytes(&self) -> usize {
        self.resident.as_ref().map_or(0, ResidentImages::shrink_upload_bytes)
    }

    fn plan_shrink_job(&self, context: &PlanContext<ImageDecoder>) -> Option<Plan<ImageSettings>> {
        let chain = self.chain()?;
        let resident = self.resident.as_ref()?;
        let image = resident.smaller_image_to_decode()?;
        (image.first_level >= context.finest_level)
            .then(|| plan_image_job(chain, Some(resident), image, image.first_level, context))
    }

    fn unload(&mut self, emit: &mut EventSink<Self>) {
        if self.resident.take().is_some() {
            emit(Event::Free);
        }
    }

    fn report_error(error: Error, emit: &mut EventSink<Self>) {
        emit(Event::Failed(error));
    }
}
