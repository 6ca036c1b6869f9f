package hook

import (
	"testing"
	"time"
)

func TestAnAuditorThatNeverAnswersIsEnded(t *testing.T) {
	answer, err := askAuditor("sleep", []string{"3600"}, t.TempDir(), "the plan", time.Millisecond)
	if want := "it took more than 1ms"; answer != "" || err == nil || err.Error() != want {
		t.Errorf("got %q and %v, want the error %q", answer, err, want)
	}
}
