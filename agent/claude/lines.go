package claude

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

const (
	// maxLineBytes is 25 times the longest line seen in a real transcript.
	maxLineBytes = 64 << 20
	// maxReadBytes keeps what was just read in the processor's cache.
	maxReadBytes = 256 << 10
	// minReadBytes is one page.
	minReadBytes = 4 << 10
	// maxPooledBytes keeps a freak line from holding its memory for good.
	maxPooledBytes = 8 << 20
)

var lineBuffers sync.Pool // of *[]byte

// eachLine calls fn for each complete line that starts in [from, to), where from
// is the start of a line. The line has no surrounding space or byte order mark,
// offset is where its first byte lies, and it is valid only during the call.
// Blank lines and those of [maxLineBytes] or more are passed over.
//
// It returns where to go on from: after the last line that fn accepted, and so
// never past a last line that is still being written.
func eachLine(r io.ReaderAt, from, to int64, fn func(offset int64, line []byte) error) (end int64, err error) {
	if from >= to {
		return from, nil
	}
	pooled := lineBuffer(int(min(max(to-from, minReadBytes), maxReadBytes)))
	defer func() {
		if len(*pooled) <= maxPooledBytes {
			lineBuffers.Put(pooled)
		}
	}()

	// The buffer starts with the held bytes of the line at end, or with none if that line is too long.
	end = from
	for next, held := from, 0; end < to; {
		buf := *pooled
		if held == maxLineBytes {
			held = 0
		} else if held == len(buf) {
			buf = make([]byte, min(2*held, maxLineBytes))
			copy(buf, *pooled)
			*pooled = buf
		}
		want := int64(min(len(buf)-held, maxReadBytes))
		if next < to {
			want = min(want, to-next)
		}
		n, readErr := r.ReadAt(buf[held:held+int(want)], next)
		base, start, filled := next-int64(held), 0, held+n
		next += int64(n)

		for searched := held; end < to; searched = start {
			i := bytes.IndexByte(buf[searched:filled], '\n')
			if i < 0 {
				break
			}
			if whole := end == base+int64(start); whole {
				if lead, line := trimLine(buf[start : searched+i]); len(line) > 0 {
					if err := fn(end+int64(lead), line); err != nil {
						return end, err
					}
				}
			}
			start = searched + i + 1
			end = base + int64(start)
		}
		if errors.Is(readErr, io.EOF) {
			break
		} else if readErr != nil {
			return end, readErr
		}
		if held = filled - start; start > 0 {
			copy(buf, buf[start:filled])
		}
	}
	return end, nil
}

// lineBuffer returns a buffer of at least the given size.
func lineBuffer(size int) *[]byte {
	if pooled, ok := lineBuffers.Get().(*[]byte); ok && len(*pooled) >= size {
		return pooled
	}
	return new(make([]byte, size))
}

// trimLine returns what a line holds, and how many bytes came before that.
func trimLine(raw []byte) (lead int, line []byte) {
	if n := len(raw); n > 0 && raw[0] == '{' && raw[n-1] == '}' {
		return 0, raw
	}
	line = bytes.TrimLeft(bytes.TrimPrefix(raw, []byte("\ufeff")), " \t\r\x00")
	return len(raw) - len(line), bytes.TrimRight(line, " \t\r")
}
