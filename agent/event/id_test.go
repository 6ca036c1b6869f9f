package event

import (
	"strings"
	"testing"
	"time"
)

func TestIDsAreDistinctAndInTimeOrder(t *testing.T) {
	now, seen := time.Unix(1.8e9, 0), map[string]bool{}
	later := NewID(now.Add(time.Millisecond))
	for range 10000 {
		id := NewID(now)
		if len(id) != 32 || seen[id] || id >= later {
			t.Fatalf("%s is not a new id of 32 digits before %s", id, later)
		}
		seen[id] = true
	}
}

func TestFreeTextAndPathsNeverPassAsWords(t *testing.T) {
	for _, text := range []string{"../../x", "/home/dev/app", `C:\app`, "two words", "模型", strings.Repeat("a", maxWord+1)} {
		if word, id := Word(text), SessionID(text); word != "other" || id != HashID(text) {
			t.Errorf("%q: got the word %q and the session %q", text, word, id)
		}
	}
	if model := "us.anthropic.claude-opus-4-1@20250805-v1:0"; Word(model) != model {
		t.Errorf("Word(%q) = %q", model, Word(model))
	}
}
