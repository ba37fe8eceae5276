// The engine-independent interface: decoding files, and streaming textures over HTTP.

export { Decoder } from "./decoder.ts";
export { Streamer, type StreamerOptions, type StreamerStats } from "./streamer.ts";
export type { TextureStream } from "./texture-stream.ts";
export type * from "./types.ts";
