package worktree

import (
	"os"
	"time"
)

// changeTime has to make do with the time of the last write.
func changeTime(path string) (time.Time, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
