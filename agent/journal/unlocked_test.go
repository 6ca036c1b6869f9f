package journal

import (
	"os"
	"testing"

	"stopgate/agent/home"
)

func TestAnUnlockedWriteIsNotLeftBehindTheReader(t *testing.T) {
	dir := home.Dir(t.TempDir())
	add(t, dir, "a")
	chosen, _, err := Tail(dir)
	must(t, err)
	// After the writer chose its segment, the lock's holder begins another and the reader follows.
	must(t, os.WriteFile(segmentPath(dir, chosen.Segment+1), nil, home.FileMode))
	add(t, dir, "b")
	_, cursor := after(t, dir, Position{})

	late := stop("late")
	late.ID = "id"
	_, err = writeUnlocked(dir, chosen.Segment, late.appendLine([]byte("\n")))
	must(t, err)
	expect(t, dir, cursor, "late")
}

func TestALockThatCannotBeMadeCostsNoRecord(t *testing.T) {
	dir := home.Dir(t.TempDir())
	must(t, os.MkdirAll(dir.Path(folder, "lock"), home.DirMode))
	add(t, dir, "a", "b")
	expect(t, dir, Position{}, "a", "b")
}
