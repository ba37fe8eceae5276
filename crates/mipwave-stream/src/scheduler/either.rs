//! A loader that is one of two kinds, which puts both under one scheduler's budgets.

use super::loader::{
    Chunk, ChunkDecoder, EventSink, Goal, HeaderStatus, LevelGroup, Levels, Loader, Plan,
    PlanContext,
};
use crate::Error;

/// A loader, decoder or set of decoder settings of either kind.
pub enum Either<A, B> {
    First(A),
    Second(B),
}

use Either::{First, Second};

/// The event of an [`Either`] loader. An error has no kind, as it is reported without the loader.
pub enum EitherEvent<A, B> {
    First(A),
    Second(B),
    Failed(Error),
}

/// Evaluates `$body` for whichever kind `$either` holds.
macro_rules! with_either {
    ($either:expr, $inner:ident => $body:expr) => {
        match $either {
            First($inner) => $body,
            Second($inner) => $body,
        }
    };
}

/// Like `with_either`, with `$emit` rebound to the loader's own event type.
macro_rules! with_events {
    ($either:expr, $emit:ident, $inner:ident $(, $decoder:ident)? => $body:expr) => {
        match ($either, $($decoder)?) {
            (First($inner), $(First($decoder))?) => {
                let $emit: &mut EventSink<A> = &mut |event| $emit(EitherEvent::First(event));
                $body
            }
            (Second($inner), $(Second($decoder))?) => {
                let $emit: &mut EventSink<B> = &mut |event| $emit(EitherEvent::Second(event));
                $body
            }
            #[allow(unreachable_patterns, reason = "it is reachable only with a decoder")]
            _ => unreachable!("a decoder has the kind of its loader"),
        }
    };
}

impl<A, B> Either<A, B> {
    pub fn as_first(&self) -> Option<&A> {
        if let First(first) = self { Some(first) } else { None }
    }

    fn as_second(&self) -> Option<&B> {
        if let Second(second) = self { Some(second) } else { None }
    }
}

/// The second kind uses no scratch, so the first kind's is all that the scheduler holds.
impl<A, B> Loader for Either<A, B>
where
    A: Loader,
    B: Loader<Decoder: ChunkDecoder<Scratch = ()>>,
{
    type Event<'a> = EitherEvent<A::Event<'a>, B::Event<'a>>;
    type DecoderSettings = Either<A::DecoderSettings, B::DecoderSettings>;
    type Decoder = Either<A::Decoder, B::Decoder>;

    fn levels(&self) -> Levels {
        with_either!(self, loader => loader.levels())
    }

    fn resident_bytes(&self) -> usize {
        with_either!(self, loader => loader.resident_bytes())
    }

    fn heap_bytes(&self) -> usize {
        with_either!(self, loader => loader.heap_bytes())
    }

    fn plan_job(&self, context: &PlanContext<Self::Decoder>) -> Plan<Self::DecoderSettings> {
        match self {
            First(loader) => {
                map_plan(loader.plan_job(&map_context(context, Either::as_first)), First)
            }
            Second(loader) => {
                map_plan(loader.plan_job(&map_context(context, Either::as_second)), Second)
            }
        }
    }

    fn plan_shrink_job(
        &self,
        context: &PlanContext<Self::Decoder>,
    ) -> Option<Plan<Self::DecoderSettings>> {
        Some(match self {
            First(loader) => {
                map_plan(loader.plan_shrink_job(&map_context(context, Either::as_first))?, First)
            }
            Second(loader) => {
                map_plan(loader.plan_shrink_job(&map_context(context, Either::as_second))?, Second)
            }
        })
    }

    fn parse_header(&mut self, prefix: &[u8]) -> Result<HeaderStatus, Error> {
        with_either!(self, loader => loader.parse_header(prefix))
    }

    fn create_decoder(
        settings: Self::DecoderSettings,
        previous: Option<Self::Decoder>,
    ) -> Self::Decoder {
        match (settings, previous) {
            (First(settings), Some(First(previous))) => {
                First(A::create_decoder(settings, Some(previous)))
            }
            (First(settings), _) => First(A::create_decoder(settings, None)),
            (Second(settings), Some(Second(previous))) => {
                Second(B::create_decoder(settings, Some(previous)))
            }
            (Second(settings), _) => Second(B::create_decoder(settings, None)),
        }
    }

    fn upload(
        &mut self,
        decoder: &mut Self::Decoder,
        max_bytes: usize,
        emit: &mut EventSink<Self>,
    ) -> usize {
        with_events!(self, emit, loader, decoder => loader.upload(decoder, max_bytes, emit))
    }

    fn commit(&mut self, decoder: &mut Self::Decoder, emit: &mut EventSink<Self>) {
        with_events!(self, emit, loader, decoder => loader.commit(decoder, emit));
    }

    fn roll_back(&mut self, emit: &mut EventSink<Self>) {
        with_events!(self, emit, loader => loader.roll_back(emit));
    }

    fn evictable_groups(&self) -> impl Iterator<Item = LevelGroup> {
        let first = self.as_first().into_iter().flat_map(A::evictable_groups);
        first.chain(self.as_second().into_iter().flat_map(B::evictable_groups))
    }

    fn shrink(&mut self, emit: &mut EventSink<Self>) {
        with_events!(self, emit, loader => loader.shrink(emit));
    }

    fn shrink_upload_bytes(&self) -> usize {
        with_either!(self, loader => loader.shrink_upload_bytes())
    }

    fn unload(&mut self, emit: &mut EventSink<Self>) {
        with_events!(self, emit, loader => loader.unload(emit));
    }

    fn report_error(error: Error, emit: &mut EventSink<Self>) {
        emit(EitherEvent::Failed(error));
    }
}

impl<A: ChunkDecoder, B: ChunkDecoder<Scratch = ()>> ChunkDecoder for Either<A, B> {
    type Scratch = A::Scratch;

    fn next_chunk(&self) -> Option<Chunk> {
        with_either!(self, decoder => decoder.next_chunk())
    }

    fn has_output_space(&self) -> bool {
        with_either!(self, decoder => decoder.has_output_space())
    }

    fn decode_chunk(
        &mut self,
        input: &[u8],
        scratch: &mut A::Scratch,
        max_scratch_bytes: usize,
    ) -> Result<u64, Error> {
        match self {
            First(decoder) => decoder.decode_chunk(input, scratch, max_scratch_bytes),
            Second(decoder) => decoder.decode_chunk(input, &mut (), 0),
        }
    }

    fn min_upload_bytes(&self) -> Option<usize> {
        with_either!(self, decoder => decoder.min_upload_bytes())
    }

    fn heap_bytes(&self) -> usize {
        with_either!(self, decoder => decoder.heap_bytes())
    }

    fn free_incrementally(&mut self, max_bytes: usize) -> bool {
        with_either!(self, decoder => decoder.free_incrementally(max_bytes))
    }

    fn cancel(&mut self) {
        with_either!(self, decoder => decoder.cancel());
    }
}

fn map_context<'a, D, E>(
    context: &PlanContext<'a, D>,
    select: fn(&D) -> Option<&E>,
) -> PlanContext<'a, E> {
    let &PlanContext { target_level, finest_level, skip_small_levels, has_workers, .. } = context;
    let previous_decoder = context.previous_decoder.and_then(select);
    PlanContext { target_level, finest_level, skip_small_levels, has_workers, previous_decoder }
}

fn map_plan<S, T>(plan: Plan<S>, wrap: fn(S) -> T) -> Plan<T> {
    Plan {
        goal: match plan.goal {
            Goal::Header => Goal::Header,
            Goal::Levels { group, settings } => Goal::Levels { group, settings: wrap(settings) },
        },
        input_range: plan.input_range,
        max_chunk_bytes: plan.max_chunk_bytes,
        heap_bytes: plan.heap_bytes,
        scratch_bytes: plan.scratch_bytes,
        uses_worker: plan.uses_worker,
        resumes_decoder: plan.resumes_decoder,
    }
}
