package claim

import (
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// slotCount is a power of two, over twice the words and phrase openings of the largest language.
	slotCount = 1 << 12
	// maxEntry is the length in bytes past which no word or phrase is looked up.
	maxEntry = 40
	// opening marks a slot's length when it holds the start of a phrase.
	opening = 0x80
)

// lexicon is a language's table with a hash index, built on first use.
// A slot points into the table, which keeps the index to a few pages.
type lexicon struct {
	entries []entry
	once    sync.Once
	slots   *[slotCount]slot
}

type slot struct {
	offset uint16
	entry  uint8
	length uint8
}

// meaning is what a lexicon knows of a word or phrase.
type meaning struct {
	class class
	sense sense
	known bool
	opens bool // a longer phrase starts with it
}

const hashSeed uint32 = 2166136261

func hashByte(h uint32, b byte) uint32 { return (h ^ uint32(b)) * 16777619 }

func (l *lexicon) build() {
	l.slots = new([slotCount]slot)
	for n, e := range l.entries {
		start, h := 0, hashSeed
		for i := 0; i <= len(e.words); i++ {
			if i == len(e.words) || e.words[i] == ' ' {
				l.insert(h, slot{uint16(start), uint8(n), uint8(i - start)})
				start, h = i+1, hashSeed
				continue
			}
			b := e.words[i]
			if b == '_' || i > start && b >= utf8.RuneSelf && utf8.RuneStart(b) {
				l.insert(h, slot{uint16(start), uint8(n), uint8(i-start) | opening})
			}
			h = hashByte(h, b)
		}
	}
}

func (l *lexicon) insert(h uint32, s slot) {
	for ; l.slots[h%slotCount].length != 0; h++ {
		if old := l.slots[h%slotCount]; s.length&opening != 0 && old.length == s.length && l.text(old) == l.text(s) {
			return
		}
	}
	l.slots[h%slotCount] = s
}

func (l *lexicon) text(s slot) string {
	return l.entries[s.entry].words[s.offset:][:s.length&^opening]
}

func (l *lexicon) lookup(key []byte) (m meaning) {
	l.once.Do(l.build)
	h := hashSeed
	for _, b := range key {
		h = hashByte(h, b)
	}
	for ; l.slots[h%slotCount].length != 0; h++ {
		s := l.slots[h%slotCount]
		switch {
		case int(s.length&^opening) != len(key) || l.text(s) != string(key):
		case s.length&opening != 0:
			m.opens = true
		default:
			m.class |= l.entries[s.entry].class
			m.sense |= l.entries[s.entry].sense
			m.known = true
		}
	}
	return m
}

// appendKey appends a word in the tables' spelling, or reports that the key would be too long.
func appendKey(key []byte, word string) ([]byte, bool) {
	if len(key)+len(word) > maxEntry {
		return key, false
	}
	for i := 0; i < len(word); i++ {
		b := word[i]
		switch {
		case 'A' <= b && b <= 'Z':
			b += 'a' - 'A'
		case b == '_':
			b = 0 // an identifier is no phrase
		case b >= utf8.RuneSelf && strings.HasPrefix(word[i:], "’"):
			b, i = '\'', i+len("’")-1
		}
		key = append(key, b)
	}
	return key, true
}

// word looks up a single word.
func (l *lexicon) word(w string) meaning {
	var buf [maxEntry]byte
	key, ok := appendKey(buf[:0], w)
	if !ok {
		return meaning{}
	}
	return l.lookup(key)
}
