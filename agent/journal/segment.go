package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"stopgate/agent/home"
)

const (
	// MaxBytes caps the journal. At 5,000 requests and 300 stops a day it holds about half a year.
	MaxBytes = 512 << 20
	// segmentBytes is the size past which a new segment is begun. A reader holds one segment in memory.
	segmentBytes = 8 << 20

	folder = "journal"
	suffix = ".jsonl"
)

func segmentPath(dir home.Dir, segment int64) string {
	return dir.Path(folder, strconv.FormatInt(segment, 10)+suffix)
}

// segments lists the segments' numbers, oldest first.
func segments(dir home.Dir) ([]int64, error) {
	file, err := os.Open(dir.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	numbers := make([]int64, 0, len(names))
	for _, name := range names {
		if digits, ok := strings.CutSuffix(name, suffix); ok {
			if number, err := strconv.ParseInt(digits, 10, 64); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Sort(numbers)
	return numbers, nil
}

// Tail returns the start of the newest segment, which is before every record
// yet to be appended, and that segment's size. Together they change with every append.
func Tail(dir home.Dir) (start Position, size int64, err error) {
	numbers, err := segments(dir)
	if len(numbers) == 0 {
		return Position{}, 0, err
	}
	start.Segment = numbers[len(numbers)-1]
	info, err := os.Stat(segmentPath(dir, start.Segment))
	if err != nil {
		return Position{}, 0, err
	}
	return start, info.Size(), nil
}

// Sync waits until the newest records would survive a power cut.
func Sync(dir home.Dir) error {
	numbers, err := segments(dir)
	// A hook may just have begun a new segment.
	for _, segment := range numbers[max(0, len(numbers)-2):] {
		file, err := os.OpenFile(segmentPath(dir, segment), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	// A new segment's name is in the folder, which not every system can be asked to sync.
	if names, err := os.Open(dir.Path(folder)); err == nil {
		_, _ = names.Sync(), names.Close()
	}
	return err
}

// Overgrown reports, from the segments' names alone, whether the journal is well past [MaxBytes].
func Overgrown(dir home.Dir) bool {
	numbers, _ := segments(dir)
	return len(numbers) > MaxBytes/segmentBytes+2
}

// Trim removes the oldest segments until the journal is within the limit. The
// newest always stays. Before each removal it calls evicting with the start of
// the next segment, so that the caller can count what it has not shipped.
func Trim(dir home.Dir, limit int64, evicting func(next Position) error) error {
	numbers, err := segments(dir)
	if err != nil {
		return fmt.Errorf("trim the journal: %w", err)
	}
	sizes, total := make([]int64, len(numbers)), int64(0)
	for i, number := range numbers {
		info, err := os.Stat(segmentPath(dir, number))
		if err != nil {
			return fmt.Errorf("trim the journal: %w", err)
		}
		sizes[i] = info.Size()
		total += sizes[i]
	}
	for i := 0; total > limit && i < len(numbers)-1; i++ {
		if err := evicting(Position{Segment: numbers[i+1]}); err != nil {
			return err
		}
		if err := os.Remove(segmentPath(dir, numbers[i])); err != nil {
			return fmt.Errorf("trim the journal: %w", err)
		}
		total -= sizes[i]
	}
	return nil
}
