package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/adler32"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"

	"stopgate/agent/home"
)

// Forward yields the records that keep selects, oldest first; a nil keep
// selects all. It leaves out damaged records, and ends after an error.
func Forward(dir home.Dir, keep func(Line) bool) iter.Seq2[Record, error] {
	return records(Lines(dir, Position{}), keep)
}

// Backward is [Forward], newest first.
func Backward(dir home.Dir, keep func(Line) bool) iter.Seq2[Record, error] {
	return records(linesBackward(dir), keep)
}

func records(lines iter.Seq2[Line, error], keep func(Line) bool) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for line, err := range lines {
			if err != nil {
				yield(Record{}, err)
				return
			}
			if line.Torn || keep != nil && !keep(line) {
				continue
			}
			if record, err := line.Record(); err == nil && !yield(record, nil) {
				return
			}
		}
	}
}

// Lines yields the lines after a position, oldest first, and ends after an
// error. It takes no lock, and leaves out a last line that may still be growing.
// When the position no longer fits the journal, it goes back rather than skip anything.
func Lines(dir home.Dir, after Position) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		numbers, err := segments(dir)
		if err != nil {
			yield(Line{}, fmt.Errorf("read the journal: %w", err))
			return
		}
		for i := max(0, slices.Index(numbers, after.Segment)); i < len(numbers); i++ {
			from := Position{Segment: numbers[i]}
			if from.Segment == after.Segment {
				from = after
			}
			data, offset, err := load(dir, from, i < len(numbers)-1)
			if err != nil {
				yield(Line{}, err)
				return
			}
			for text := range bytes.Lines(data) {
				offset += int64(len(text))
				if !blank(text) && !yield(parseLine(text, from.Segment, offset), nil) {
					return
				}
			}
		}
	}
}

// End returns the position after the last whole line, which is before every record yet to be appended.
func End(dir home.Dir) (Position, error) {
	for line, err := range linesBackward(dir) {
		return line.Next, err
	}
	return Position{}, nil
}

func linesBackward(dir home.Dir) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		numbers, err := segments(dir)
		if err != nil {
			yield(Line{}, fmt.Errorf("read the journal: %w", err))
			return
		}
		for i, segment := range slices.Backward(numbers) {
			data, _, err := load(dir, Position{Segment: segment}, i < len(numbers)-1)
			if err != nil {
				yield(Line{}, err)
				return
			}
			for end := len(data); end > 0; {
				start := bytes.LastIndexByte(data[:end-1], '\n') + 1
				if text := data[start:end]; !blank(text) && !yield(parseLine(text, segment, int64(end)), nil) {
					return
				}
				end = start
			}
		}
	}
}

func blank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// load returns a segment's lines after a position, and the offset of the first.
// Only in a sealed segment, which has a successor, is an unended line final.
func load(dir home.Dir, after Position, sealed bool) (data []byte, offset int64, err error) {
	if after.Length < 0 || after.Length > after.Offset {
		after = Position{Segment: after.Segment}
	}
	data, err = readFrom(segmentPath(dir, after.Segment), after.Offset-after.Length)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, nil // evicted since the listing
	case err != nil:
		return nil, 0, fmt.Errorf("read the journal: %w", err)
	case after.Offset > 0 && (int64(len(data)) < after.Length || adler32.Checksum(data[:after.Length]) != after.Sum):
		return load(dir, Position{Segment: after.Segment}, sealed)
	}
	if data = data[after.Length:]; !sealed {
		data = data[:bytes.LastIndexByte(data, '\n')+1]
	}
	return data, after.Offset, nil
}

func readFrom(path string, offset int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, max(0, info.Size()-offset))
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}
