package journal

import (
	"errors"
	"os"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

// unwrittenFile counts by its length. It is all hole, so it can grow on a full disk.
const unwrittenFile = "unwritten"

// Unwritten counts the enrolled records of which [Append] could write nothing.
// One that it wrote in part is found by readers, as a torn line.
func Unwritten(dir home.Dir) int64 {
	info, err := os.Stat(dir.Path(folder, unwrittenFile))
	if err != nil {
		return 0
	}
	return info.Size()
}

func countUnwritten(dir home.Dir, records []Record) error {
	var lost int64
	for i := range records {
		// A request is read from its transcript again.
		if records[i].Enrolment != "" && records[i].Type != event.TypeRequest {
			lost++
		}
	}
	if lost == 0 {
		return nil
	}
	file, err := home.Open(dir.Path(folder, unwrittenFile), os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(Unwritten(dir)+lost), file.Close())
}
