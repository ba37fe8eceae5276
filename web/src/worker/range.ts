// Fetches one range of a file, whatever the server's support for ranges, and resumes after errors.

const MAX_ATTEMPTS = 6;
const FIRST_RETRY_DELAY_MS = 125;
/** A body that delivers no byte for this long counts as a dropped connection. */
const STALL_TIMEOUT_MS = 20_000;

export interface RangeRequest {
  url: string;
  init: RequestInit & { signal: AbortSignal; headers?: Record<string, string> };
  start: number;
  /** The offset after the last byte. */
  end: number;
  /** Receives bytes in file order, possibly outside the range. Returning `false` ends the fetch. */
  onBytes(offset: number, bytes: Uint8Array): boolean;
}

/** The totals of all fetches. */
export const traffic = { loadedBytes: 0, requestCount: 0 };

/** An error that another attempt would repeat. */
class PermanentError extends Error {}

/** Fetches at least one byte from `start` on, or finds the end. Returns whether the file ended. */
export async function fetchRange(request: RangeRequest): Promise<boolean> {
  let { start } = request;
  let attemptCount = 0;
  const onBytes = (offset: number, bytes: Uint8Array): boolean => {
    if (offset + bytes.length > start) {
      start = offset + bytes.length;
      attemptCount = 0;
    }
    return request.onBytes(offset, bytes);
  };
  for (;;) {
    try {
      return await fetchOnce({ ...request, start, onBytes });
    } catch (error) {
      const isFinal = error instanceof PermanentError || request.init.signal.aborted;
      if (isFinal || ++attemptCount >= MAX_ATTEMPTS) throw error;
      if (start >= request.end) return false;
      await new Promise((resolve) => setTimeout(resolve, FIRST_RETRY_DELAY_MS << attemptCount));
    }
  }
}

async function fetchOnce({ url, init, start, end, onBytes }: RangeRequest): Promise<boolean> {
  const controller = new AbortController();
  const signal = AbortSignal.any([init.signal, controller.signal]);
  // A single range needs no CORS preflight, which `If-Range` would.
  const headers = { ...init.headers, Range: `bytes=${start}-${end - 1}` };
  traffic.requestCount++;
  const response = await fetch(url, { ...init, headers, signal });
  let stallTimer: number | undefined;
  try {
    if (response.status === 416) return true;
    let offset = findBodyOffset(response, start);
    const reader = response.body?.getReader();
    while (reader) {
      clearTimeout(stallTimer);
      stallTimer = setTimeout(() => controller.abort(new Error("timed out")), STALL_TIMEOUT_MS);
      const { value: bytes } = await reader.read();
      if (!bytes) break;
      traffic.loadedBytes += bytes.length;
      if (!onBytes(offset, bytes)) return false;
      offset += bytes.length;
    }
    if (response.status === 206 && offset <= start) throw new Error("the range came back empty");
    return response.status !== 206;
  } finally {
    clearTimeout(stallTimer);
    controller.abort();
  }
}

/** The file offset of the body's first byte. */
function findBodyOffset({ status, ok, headers }: Response, start: number): number {
  if (!ok) {
    const isTransient = status >= 500 || status === 408 || status === 429;
    throw new (isTransient ? Error : PermanentError)(`HTTP status ${status}`);
  }
  // A server that ignores `Range` sends the whole file.
  if (status !== 206) return 0;
  // Another origin may not expose `Content-Range`. The file's checksums then verify the offset.
  const offset = Number(headers.get("Content-Range")?.match(/^bytes (\d+)-/i)?.[1] ?? start);
  if (offset > start) throw new PermanentError(`asked for byte ${start}, but got byte ${offset}`);
  return offset;
}
