package price

import (
	"math"
	"slices"
	"testing"
)

func TestCanonical(t *testing.T) {
	for given, want := range map[string]string{
		"claude-haiku-4-5-20251001":                    "claude-haiku-4-5",
		"us.anthropic.claude-sonnet-4-5-20250929-v1:0": "claude-sonnet-4-5",
		"claude-opus-4-1@20250805":                     "claude-opus-4-1",
		"anthropic/Claude-Opus-4.6":                    "claude-opus-4-6",
		"claude-opus-5-5[1m]":                          "claude-opus-5-5",
		"/models/private/qwen3.5":                      "qwen3.5",
	} {
		if got := Canonical(given); got != want {
			t.Errorf("Canonical(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestCost(t *testing.T) {
	million := Tokens{1e6, 1e6, 1e6, 1e6, 1e6}
	for _, c := range []struct {
		key    Key
		want   float64
		priced bool
	}{
		{KeyOf("claude-opus-5", 10, false, false), 46.75, true},
		{KeyOf("claude-opus-5", 900_000, true, true), 46.75 * 2 * 1.1, true},
		{KeyOf("claude-opus-4-1", 10, true, true), 140.25, true},
		{KeyOf("claude-sonnet-4-5", 200_000, false, false), 28.05, true},
		{KeyOf("claude-sonnet-4-5", 200_001, false, false), 48.6, true},
		{KeyOf("claude-haiku-5-5", 100_001, false, false), 4.675, true},
		{KeyOf("claude-opus-5-6", 10, false, false), 0, false},
	} {
		got, priced := Builtin().Cost(c.key, million)
		if math.Abs(got-c.want) > 1e-9 || priced != c.priced {
			t.Errorf("Cost(%+v) = %v, %v, want %v, %v", c.key, got, priced, c.want, c.priced)
		}
	}
}

func TestOverridesLeaveTheBuiltinTableAlone(t *testing.T) {
	key := KeyOf("claude-next", 0, false, false)
	got, _ := Builtin().With(map[string]Model{"Claude-Next-20270101": {Rates: Rates{Output: 7}}}).Cost(key, Tokens{Output: 2e6})
	if _, priced := Builtin().Cost(key, Tokens{}); got != 14 || priced {
		t.Errorf("overridden cost = %v, built-in priced = %v, want 14, false", got, priced)
	}
}

func TestEveryLongTierHasAKnownThreshold(t *testing.T) {
	for name, model := range Builtin().Models {
		if model.Long != nil && !slices.Contains(Thresholds[:], model.LongAbove) {
			t.Errorf("%s changes price above %d tokens, want one of %v", name, model.LongAbove, Thresholds)
		}
	}
}
