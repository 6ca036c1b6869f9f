package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

const (
	// maxRecordBytes is far above a stop with a long timeline. A larger record loses its detail.
	maxRecordBytes = 1 << 20
	// lockWait is far above the microseconds for which a live process holds the lock.
	lockWait = 500 * time.Millisecond
)

// Append adds the records in one write, filling in a missing id or time in the
// slice it is given. Any number of processes may call it at once.
//
// What it has appended survives the death of the process, but not a power cut
// before [Sync]. A write that is cut short damages no record but its own,
// and what it loses is counted: see [Unwritten].
func Append(dir home.Dir, records ...Record) error {
	if len(records) == 0 {
		return nil
	}
	now := time.Now()
	// The newline is written only if it is needed to end a torn line.
	data := append(make([]byte, 0, 1024), '\n')
	for i := range records {
		record := &records[i]
		if record.ID == "" {
			record.ID = event.NewID(now)
		}
		if record.Time.IsZero() {
			record.Time = now
		}
		start := len(data)
		if data = record.appendLine(data); len(data)-start > maxRecordBytes {
			short := *record
			short.Detail = Detail{Message: "the detail was too large to keep"}
			data = short.appendLine(data[:start])
		}
	}
	// A suspended holder, or a disk too full for the lock's file, must not cost the event:
	// the write is atomic without the lock, which is needed only to move to a new segment.
	unlock, err := home.Lock(dir.Path(folder, "lock"), lockWait)
	locked := err == nil
	if locked {
		defer unlock()
	}
	written, err := write(dir, data, now, locked)
	if err == nil {
		return nil
	}
	begun := 0
	for range bytes.Lines(bytes.TrimPrefix(written, []byte("\n"))) {
		begun++
	}
	_ = countUnwritten(dir, records[begun:]) // The caller needs the first cause.
	return fmt.Errorf("append to the journal: %w", err)
}

// write returns the part of data that reached the newest segment.
func write(dir home.Dir, data []byte, now time.Time, locked bool) (written []byte, err error) {
	numbers, err := segments(dir)
	if err != nil {
		return nil, err
	}
	// Numbers follow the clock, so that a journal begun again never reuses one that a cursor points into.
	segment := now.UnixMilli()
	if len(numbers) > 0 {
		segment = numbers[len(numbers)-1]
	}
	if !locked {
		return writeUnlocked(dir, segment, data)
	}
	file, size, err := openSegment(dir, segment)
	if err == nil && size >= segmentBytes {
		_ = file.Close() // Nothing was written.
		file, size, err = openSegment(dir, max(segment+1, now.UnixMilli()))
	}
	if err != nil {
		return nil, err
	}
	last := [1]byte{'\n'}
	if size > 0 {
		if _, err := file.ReadAt(last[:], size-1); err != nil {
			last[0] = 0 // A blank line is harmless, and two records on one line are not.
		}
	}
	if last[0] == '\n' {
		data = data[1:]
	}
	n, err := file.Write(data)
	return data[:n], errors.Join(err, file.Close())
}

// writeUnlocked writes again if the lock's holder began a new segment meanwhile, since
// the shipper may already have left the old one. The server stores the two copies once.
func writeUnlocked(dir home.Dir, segment int64, data []byte) (written []byte, err error) {
	file, _, err := openSegment(dir, segment)
	if err != nil {
		return nil, err
	}
	n, err := file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return data[:n], err
	}
	if newest, _, _ := Tail(dir); newest.Segment > segment {
		return writeUnlocked(dir, newest.Segment, data)
	}
	return data, nil
}

func openSegment(dir home.Dir, segment int64) (*os.File, int64, error) {
	file, err := home.Open(segmentPath(dir, segment), os.O_RDWR|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}
