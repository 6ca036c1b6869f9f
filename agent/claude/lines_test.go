package claude

import (
	"errors"
	"flag"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEachLineAgreesWithSplitting(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	sizes := rapid.SampledFrom([]int{0, 1, 40, minReadBytes - 1, minReadBytes, maxReadBytes - 1, maxReadBytes + 1})
	rapid.Check(t, func(t *rapid.T) {
		var text string
		var want []string
		for i, size := range rapid.SliceOfN(sizes, 0, 6).Draw(t, "sizes") {
			line := strings.Repeat(string(rune('a'+i)), size)
			text += rapid.SampledFrom([]string{"", "\ufeff", " "}).Draw(t, "lead") + line
			text += rapid.SampledFrom([]string{"\n", "\r\n", "\n\n"}).Draw(t, "ending")
			if size > 0 {
				want = append(want, line)
			}
		}
		whole := int64(len(text))
		text += strings.Repeat("z", sizes.Draw(t, "torn"))

		var got []string
		var end int64
		for _, to := range []int64{rapid.Int64Range(0, int64(len(text))).Draw(t, "split"), math.MaxInt64} {
			var err error
			end, err = eachLine(strings.NewReader(text), end, to, func(offset int64, line []byte) error {
				if start := strings.LastIndexByte(text[:offset], '\n') + 1; int64(start) >= to || !strings.HasPrefix(text[offset:], string(line)) {
					t.Fatalf("line %d is not at offset %d, before %d", len(got), offset, to)
				}
				got = append(got, string(line))
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, want) || end != whole {
			t.Fatalf("got %d lines ending at %d, want %d ending at %d", len(got), end, len(want), whole)
		}
	})
}

// hugeLine reads as a line of that many bytes, and then the line "next".
type hugeLine int64

func (h hugeLine) ReadAt(p []byte, offset int64) (int, error) {
	n := int(min(int64(len(p)), max(0, int64(h)-offset)))
	if n > 0 {
		p[0] = 'x'
		for filled := 1; filled < n; filled *= 2 {
			copy(p[filled:n], p[:filled])
		}
	}
	n += copy(p[n:], "\nnext\n"[min(6, max(0, offset-int64(h))):])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func TestEachLinePassesOverAHugeLine(t *testing.T) {
	const size = maxLineBytes + 10
	var got []string
	end, err := eachLine(hugeLine(size), 0, math.MaxInt64, func(_ int64, line []byte) error {
		got = append(got, string(line[:min(len(line), 20)]))
		return nil
	})
	if err != nil || end != size+6 || !slices.Equal(got, []string{"next"}) {
		t.Errorf("got %q up to %d (%v), want only the next line, up to %d", got, end, err, size+6)
	}
}

func TestEachLineStopsBeforeARefusedLine(t *testing.T) {
	refusal := errors.New("refused")
	end, err := eachLine(strings.NewReader("a\nb\nc\n"), 0, 6, func(_ int64, line []byte) error {
		if string(line) == "b" {
			return refusal
		}
		return nil
	})
	if end != 2 || !errors.Is(err, refusal) {
		t.Errorf("got %d, %v; want 2 and the refusal", end, err)
	}
}
